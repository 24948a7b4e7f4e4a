package grammar

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/trie"
)

func drawSource(r *rand.Rand, words, length int) (source []Symbol, gaps int) {
	for range length {
		if source = append(source, Symbol(r.IntN(words))); r.IntN(3) == 0 {
			source[len(source)-1], gaps = Gap(gaps), gaps+1
		}
	}
	return source, gaps
}

func drawRule(r *rand.Rand) *Rule {
	labels := func(n int) (list []Label) {
		for range n {
			list = append(list, X+Label(r.IntN(2)*r.IntN(200)))
		}
		return list
	}
	source, gaps := drawSource(r, 5, 1+r.IntN(5))
	rule := &Rule{LHS: labels(1)[0], Source: source, Gaps: labels(gaps)}
	for _, k := range r.Perm(gaps + r.IntN(3) + r.IntN(100)/99*300) {
		if rule.Target = append(rule.Target, Gap(k)); k >= gaps {
			at := len(rule.Target) - 1
			if rule.Target[at] = Symbol(r.IntN(300)); source[0] >= 0 {
				rule.Links = append(rule.Links, Link{Target: uint16(at)})
			}
		}
	}
	for range r.IntN(3) {
		if link := (Link{uint16(r.IntN(len(source))), uint16(r.IntN(len(rule.Target) + 1))}); int(link.Target) < len(rule.Target) && source[link.Source] >= 0 && rule.Target[link.Target] >= 0 {
			rule.Links = slices.Insert(rule.Links, r.IntN(len(rule.Links)+1), link)
		}
	}
	// The values of feature 0 never recur.
	rule.Features = []Feature{{0, 1 + r.Float32()}, {1 + r.Int32N(100), []float32{-0.5, 1, 2}[r.IntN(3)]}}[:min(r.IntN(20), 2)]
	if r.IntN(5) == 0 {
		rule.Counts = Counts{r.Float32(), 2, 3}
	}
	for range r.IntN(8) - 5 {
		rule.Labelings = append(rule.Labelings, Labeling{labels(1)[0], labels(gaps), r.Float32()})
	}
	return rule
}

func drawNames() *Names {
	names := NewNames()
	for i := range 300 {
		for _, vocabulary := range []*Vocabulary{names.Source, names.Target, names.Labels, names.Features} {
			vocabulary.Add(fmt.Sprint(i))
		}
	}
	return names
}

func drawRules(count int) []*Rule {
	r, rules := rand.New(rand.NewPCG(1, 1)), make([]*Rule, count)
	for i := range rules {
		rules[i] = drawRule(r)
	}
	slices.SortStableFunc(rules, func(a, b *Rule) int {
		return cmp.Or(slices.Compare(a.AppendKey(nil), b.AppendKey(nil)), slices.Compare(a.Gaps, b.Gaps))
	})
	return rules
}

// compiled returns the bytes of a grammar. set may change the Writer's options.
func compiled(t testing.TB, rules []*Rule, names *Names, set func(*Writer)) []byte {
	var out bytes.Buffer
	scratch := t.TempDir()
	w := check.Must(NewWriter(&out, scratch))
	set(w)
	for _, rule := range rules {
		check.OK(t, w.Add(rule))
	}
	_, err := w.Finish(t.Context(), names)
	check.OK(t, err)
	w.Discard()
	if left := check.Must(os.ReadDir(scratch)); len(left) > 0 {
		t.Errorf("the writer leaves %v", left)
	}
	return out.Bytes()
}

func lossless(*Writer) {}

func openBytes(t testing.TB, data []byte) *Grammar {
	g := check.Must(Open(testdir.Write(t, "grammar", string(data))))
	t.Cleanup(func() { check.OK(t, g.Close()) })
	return g
}

func readAll(g *Grammar) (rules []*Rule, err error) {
	reader := g.Reader()
	err = g.EachSide(func(side Side, key []trie.Symbol) error {
		return reader.Each(side, key, func(rule *Rule) error {
			rules = append(rules, rule.Clone())
			return nil
		})
	})
	return rules, err
}

func sameRules(t *testing.T, g *Grammar, want []*Rule) {
	t.Helper()
	check.OK(t, g.Check())
	got := check.Must(readAll(g))
	if len(got) != len(want) {
		t.Fatalf("got %d rules, want %d", len(got), len(want))
	}
	for i := range got {
		if fmt.Sprint(got[i]) != fmt.Sprint(want[i]) {
			t.Fatalf("got %v, want %v", got[i], want[i])
		}
	}
}

func TestCompiledRulesReadBackExactly(t *testing.T) {
	for _, count := range []int{0, 1, 30, 10_000} {
		rules := drawRules(count)
		g := openBytes(t, compiled(t, rules, drawNames(), lossless))
		sameRules(t, g, rules)
		if count > 1000 && (!g.Labeled || !g.Preferences || g.MaxGaps != 5) {
			t.Errorf("the summary is %+v", g.Summary)
		}
	}
}

func TestPartsOfARuleAgreeWithTheWhole(t *testing.T) {
	g := openBytes(t, compiled(t, drawRules(2000), drawNames(), lossless))
	reader, sides := g.Reader(), Side(0)
	count, each := g.Batches()
	for batch := range count {
		check.OK(t, each(batch, func(side Side, key []trie.Symbol) error {
			if side != sides {
				t.Fatalf("side %d comes in place of %d", side, sides)
			}
			sides++
			for at, end := reader.Rules(side); at < end; {
				want := reader.Whole(at, key).Clone()
				shape := g.Reader().Shape(at, key)
				scored, next := g.Reader().Next(at, key)
				want.Source, want.Links = nil, nil
				if fmt.Sprint(scored) != fmt.Sprint(want) || fmt.Sprint(shape.LHS, shape.Gaps, shape.Target) != fmt.Sprint(want.LHS, want.Gaps, want.Target) {
					t.Fatalf("got %v and %v of %v", shape, scored, want)
				}
				at = next
			}
			return nil
		}))
	}
	if int64(sides) != g.Sides {
		t.Errorf("the batches hold %d sides of %d", sides, g.Sides)
	}
}

// regular returns rules like a trained model's: words follow from their links, and labels from the words.
func regular(count int) []*Rule {
	rules := make([]*Rule, count)
	for i := range rules {
		source := []Symbol{Symbol(i / 300 / 300), Symbol(i / 300 % 300), Symbol(i % 300)}
		rule := &Rule{Source: source, Target: []Symbol{299 - source[1], source[2]}, Links: []Link{{1, 0}, {2, 1}}}
		if i%300 == i/300%300 {
			rule.Target, rule.Links = rule.Target[1:], []Link{{2, 0}}
		}
		rule.LHS = 2 + Label(rule.Target[0]%12*12+rule.Target[len(rule.Target)-1]%12)
		rule.Features = []Feature{{0, -float32(i%1009+1) / 100}, {1, 1}}
		rules[i] = rule
	}
	return rules
}

func TestSampledGrammarIsWholeAndTheSameOnAnyThreads(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles more rules than a sample holds")
	}
	rules := regular(codeSample + 5000)
	one := compiled(t, rules, drawNames(), func(w *Writer) { w.Threads = 1 })
	if !bytes.Equal(one, compiled(t, rules, drawNames(), func(w *Writer) { w.Threads = 3 })) {
		t.Error("the bytes depend on the threads")
	}
	sameRules(t, openBytes(t, one), rules)
}

func TestWhatFollowsFromTheSourceTakesLittleRoom(t *testing.T) {
	rules := regular(90_000)
	g := openBytes(t, compiled(t, rules, drawNames(), func(w *Writer) { w.Quantize = true }))
	// A side takes 11 bits to find, the one real value 6, and each other field 1. In full, the words and the label would take 23.
	if bits := float64(8*g.Section("rules").Size()) / float64(len(rules)); bits > 24 {
		t.Errorf("a rule takes %.1f bits", bits)
	}
}

func TestQuantizingRoundsEachFeatureToItsScale(t *testing.T) {
	r, rules := rand.New(rand.NewPCG(4, 4)), regular(1000)
	for _, rule := range rules {
		rule.Features = []Feature{{0, -30 * r.Float32()}, {1, r.Float32() / 1000}, {2, 1}, {3, -float32(1 + r.IntN(500))}, {70, r.Float32()}}
	}
	g := openBytes(t, compiled(t, rules, drawNames(), func(w *Writer) { w.Quantize = true }))
	tolerances, distinct := map[int32]float64{0: 4 * LogStep, 1: 0.001 / 32}, map[Feature]bool{}
	for i, got := range check.Must(readAll(g)) {
		values := map[int32]float32{}
		for _, f := range got.Features {
			values[f.ID], distinct[f] = f.Value, true
			if f.ID < DenseFeatures && (f.Value < g.Ranges[f.ID][0] || f.Value > g.Ranges[f.ID][1]) {
				t.Fatalf("%v lies outside %v", f, g.Ranges[f.ID])
			}
		}
		for _, want := range rules[i].Features {
			tolerance := tolerances[want.ID]
			if want.ID == 0 && want.Value > -4 {
				tolerance = LogStep / 2
			}
			if math.Abs(float64(values[want.ID]-want.Value)) > tolerance {
				t.Fatalf("%v becomes %v", want, values[want.ID])
			}
		}
	}
	if maps.DeleteFunc(distinct, func(f Feature, _ bool) bool { return f.ID > 1 }); len(distinct) > 2*80 {
		t.Errorf("the rounded features have %d values", len(distinct))
	}
}
