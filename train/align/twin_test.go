package align

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stele-mt/stele/train/corpus"
)

func randomDirection(random *rand.Rand, emitted, given int) *direction {
	numbers := func(n int) []float32 {
		s := make([]float32, n)
		for i := range s {
			s[i] = 0.01 + random.Float32()
		}
		return s
	}
	return &direction{cells: numbers(emitted * given), scale: numbers(given), null: numbers(emitted)}
}

func wantClose(t *testing.T, what string, got []float32, want []float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i])-want[i]) < 1e-4) {
			t.Fatalf("%s %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

func TestDiagonalAgreesWithItsFormula(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		emitted, given := 1+random.IntN(20), 1+random.IntN(20)
		d := randomDirection(random, emitted, given)
		var want []float64
		for j := range emitted {
			prior := func(i int) float64 {
				return math.Exp(-tension * math.Abs((float64(i)+0.5)/float64(given)-(float64(j)+0.5)/float64(emitted)))
			}
			priors, total := 0.0, float64(model2Null*d.null[j])
			for i := range given {
				priors += prior(i)
			}
			for i := range given {
				want = append(want, (1-model2Null)*prior(i)/priors*float64(d.row(j)[i]*d.scale[i]))
				total += want[j*given+i]
			}
			for i := range given {
				want[j*given+i] /= total
			}
		}
		d.diagonal.infer(d)
		wantClose(t, "posterior", d.cells, want)
	}
}

// enumerate sums over every path of the HMM.
func enumerate(d *direction, jumps []float32) (links, expectedJumps []float64) {
	given, total := len(d.scale), 0.0
	links, expectedJumps = make([]float64, len(d.cells)), make([]float64, jumpPlaces)
	move := func(from, to int) float64 {
		sum := 0.0
		for place := 1; place <= given+1; place++ {
			sum += float64(jumps[zeroJump+place-from])
		}
		return float64(jumps[zeroJump+to-from]) / sum
	}
	var walk func(j, place int, p float64, cells, moves []int)
	walk = func(j, place int, p float64, cells, moves []int) {
		if j == len(d.null) {
			p *= move(place, given+1)
			total += p
			for _, cell := range cells {
				links[cell] += p
			}
			for _, distance := range append(moves, given+1-place) {
				expectedJumps[zeroJump+distance] += p
			}
			return
		}
		walk(j+1, place, p*float64(hmmNull*d.null[j]), cells, moves)
		for i := range given {
			emission := (1 - hmmNull) * float64(d.row(j)[i]*d.scale[i])
			walk(j+1, i+1, p*move(place, i+1)*emission, append(cells, j*given+i), append(moves, i+1-place))
		}
	}
	walk(0, 0, 1, nil, nil)
	for _, sums := range [][]float64{links, expectedJumps} {
		for i := range sums {
			sums[i] /= total
		}
	}
	return links, expectedJumps
}

func TestHMMAgreesWithEnumeration(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var h hmm
	for range 100 {
		d, jumps := randomDirection(random, 1+random.IntN(5), 1+random.IntN(5)), randomDirection(random, 1, jumpPlaces).cells
		links, expectedJumps := enumerate(d, jumps)
		h.jumps = new(jumpCounts)
		h.infer(d, jumps, 0)
		wantClose(t, "posterior", d.cells, links)
		counted := make([]float32, jumpPlaces)
		for place, count := range h.jumps {
			counted[place] = float32(count) / oneJump
		}
		wantClose(t, "jump", counted, expectedJumps)
	}
}

// With each cell set to 1, collect must count co-occurrences and fill must return them.
func TestBlocksAgreeWithAMap(t *testing.T) {
	text, _ := cipher(3, 40, 30)
	m := newModel(text)
	source, target := classify(text.Source, &m.source), classify(text.Target, &m.target)
	want := map[[2]int32]float32{}
	pairs := newSweeper(newModel(text), text, 1, maxBlockCells).pairs
	for _, pair := range pairs {
		for _, from := range source.Sentence(pair) {
			for _, to := range target.Sentence(pair) {
				want[[2]int32{source.class[from], target.class[to]}]++
			}
		}
	}
	var b block
	weights, sums := make([]float32, target.classCount()), make([]int64, target.classCount())
	rows := make([]row, source.classCount())
	for rest := pairs; len(rest) > 0; rest = rest[len(b.pairs):] {
		b.load(source, target, rest, 300)
		for class := range rows {
			b.fill(class, nil, -1, 1, weights)
			rows[class] = b.collect(class, rows[class], sums)
		}
	}
	b.load(source, target, pairs, maxBlockCells)
	for class, counts := range rows {
		b.fill(class, counts, -1, 0, weights)
	}
	var w worker
	for _, pair := range b.pairs {
		w.load(&b, pair, source, target)
		for i, from := range source.Sentence(pair.index) {
			for j, to := range target.Sentence(pair.index) {
				if count := want[[2]int32{source.class[from], target.class[to]}]; w.forward.row(j)[i] != count || w.reverse.row(i)[j] != count {
					t.Fatalf("pair %d, cell %d-%d is %v, want %v", pair.index, i, j, w.forward.row(j)[i], count)
				}
			}
		}
	}
}

func TestSymmetrizations(t *testing.T) {
	forward, reverse := []int{0, 0, -1, 3, -1, 0, -1}, []int{0, 1, -1, 3, -1, 6}
	for how, want := range map[Symmetrization][][2]uint16{
		Forward:          {{0, 0}, {0, 1}, {0, 5}, {3, 3}},
		Reverse:          {{0, 0}, {1, 1}, {3, 3}, {5, 6}},
		Intersect:        {{0, 0}, {3, 3}},
		GrowDiag:         {{0, 0}, {0, 1}, {1, 1}, {3, 3}},
		GrowDiagFinalAnd: {{0, 0}, {0, 1}, {1, 1}, {3, 3}, {5, 6}},
		GrowDiagFinal:    {{0, 0}, {0, 1}, {0, 5}, {1, 1}, {3, 3}, {5, 6}},
		Union:            {{0, 0}, {0, 1}, {0, 5}, {1, 1}, {3, 3}, {5, 6}},
	} {
		got := new(grid).symmetrize(how, forward, reverse)
		if !slices.EqualFunc(got, want, func(l corpus.Link, w [2]uint16) bool { return [2]uint16{l.Source, l.Target} == w }) {
			t.Errorf("%s gave %v, want %v", how, got, want)
		}
	}
}

func TestHMMKeepsAPathWhenAllPlacesAreAlike(t *testing.T) {
	ones := slices.Repeat([]float32{1}, 2*corpus.MaxWords)
	d := &direction{cells: slices.Clone(ones), scale: ones[:corpus.MaxWords], null: []float32{0, 0}}
	d.infer(new(jumpCounts).weights())
	for j := range d.null {
		wantClose(t, "sum of posteriors", []float32{weigh(d.row(j), ones, ones)}, []float64{1})
	}
	if len(d.hmm.states) > 1+len(d.null)*maxStates(corpus.MaxWords) {
		t.Errorf("followed %d states", len(d.hmm.states))
	}
}

func TestTheLikeliestStatesSurvive(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 100 {
		h := hmm{here: randomDirection(random, 1, 1+random.IntN(400)).cells}
		h.leave = h.here
		want := slices.DeleteFunc(slices.Sorted(slices.Values(h.here)), func(mass float32) bool { return mass <= 0.3 })
		var got []float32
		for _, s := range h.appendStates([]state{{}}, 0.3, 1)[1:] {
			got = append(got, s.forward)
		}
		slices.Sort(got)
		if !slices.Equal(got, want[max(len(want)-maxStates(len(h.here)), 0):]) {
			t.Fatalf("kept %v of %v", got, want)
		}
	}
}
