package learnt

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomAlignment(random *rand.Rand) alignment {
	words := func() (words []string) {
		for range random.IntN(7) {
			words = append(words, fmt.Sprint("w", random.IntN(5)))
		}
		return words
	}
	e := newEvidence(words(), words())
	for i := range e.values {
		e.values[i] = max(2*random.Float32()-1, 0)
	}
	l := newLinker(e)
	for l.linkBest() {
	}
	return l.alignment
}

func TestPlacesAreThoseThatAScanFinds(t *testing.T) {
	random, x := rand.New(rand.NewPCG(1, 2)), newIndex()
	for pair := range uint32(300) {
		x.add(0, uint64(pair), randomAlignment(random))
		if random.IntN(3) == 0 {
			x.retire(1 + random.Uint32N(pair+1))
		}
		ngram := []uint32{1 + random.Uint32N(5), 1 + random.Uint32N(5), 1 + random.Uint32N(5)}[random.IntN(orders):]
		var want []uint32
		for at := len(x.source.words) - len(ngram); at > 0 && len(want) < 4; at-- {
			if slices.Equal(x.source.words[at:at+len(ngram)], ngram) && x.pairAt[at] != 0 {
				want = append(want, uint32(at))
			}
		}
		if got := x.appendPlaces(nil, ngram, 4); !slices.Equal(got, want) {
			t.Fatalf("%v is at %v, not %v", ngram, want, got)
		}
	}
}

// The definition of a phrase pair: it holds a link, and no link has just one end in it.
func isConsistent(all [][2]int, source, target span) bool {
	return slices.ContainsFunc(all, func(l [2]int) bool { return source.holds(l[0]) }) &&
		!slices.ContainsFunc(all, func(l [2]int) bool { return source.holds(l[0]) != target.holds(l[1]) })
}

func TestProjectFindsAPhrasePairWhereverThereIsOne(t *testing.T) {
	random, x := rand.New(rand.NewPCG(3, 4)), newIndex()
	for range 300 {
		x.add(0, 0, randomAlignment(random))
		from, to := x.source.of(x.pairs()), x.target.of(x.pairs())
		var all [][2]int
		for _, l := range x.recalled(x.pairs(), "").Links {
			all = append(all, [2]int{l.Source, l.Target})
		}
		for _, source := range spansOf(len(from.words)) {
			exists := slices.ContainsFunc(spansOf(len(to.words)), func(target span) bool { return isConsistent(all, source, target) })
			if target, ok := project(from, to, source); ok != exists || ok && !isConsistent(all, source, target) {
				t.Fatalf("with the links %v, %v gives %v, %v", all, source, target, ok)
			}
		}
	}
}

func spansOf(length int) (spans []span) {
	for end := 1; end <= length; end++ {
		for start := range end {
			spans = append(spans, span{start, end})
		}
	}
	return spans
}
