package grammar

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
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
	// Feature 0 has more values than the codebook has codes.
	rule.Features = []Feature{{0, 1 + r.Float32()}, {1 + r.Int32N(100), float32(r.IntN(3)) - 0.5}}[:min(r.IntN(20), 2)]
	if r.IntN(5) == 0 {
		rule.Counts = Counts{r.Float32(), 2, 3}
	}
	for range r.IntN(8) - 5 {
		rule.Labelings = append(rule.Labelings, Labeling{labels(1)[0], labels(gaps), r.Float32()})
	}
	return rule
}

func TestCompiledRulesReadBackExactly(t *testing.T) {
	r, names := rand.New(rand.NewPCG(1, 1)), NewNames()
	for i := range 300 {
		for _, vocabulary := range []*Vocabulary{names.Source, names.Target, names.Labels, names.Features} {
			vocabulary.Add(fmt.Sprint(i))
		}
	}
	rules := make([]*Rule, 20_000)
	for i := range rules {
		rules[i] = drawRule(r)
	}
	slices.SortFunc(rules, func(a, b *Rule) int {
		return cmp.Or(slices.Compare(a.AppendKey(nil), b.AppendKey(nil)), slices.Compare(a.Gaps, b.Gaps))
	})
	var out bytes.Buffer
	w, err := NewWriter(&out, t.TempDir())
	check.OK(t, err)
	defer w.Discard()
	for _, rule := range rules {
		check.OK(t, w.Add(rule))
	}
	identity, err := w.Finish(names)
	check.OK(t, err)
	g, err := Open(testdir.Write(t, "grammar", out.String()))
	check.OK(t, err)
	defer func() { check.OK(t, g.Close()) }()
	check.OK(t, g.Check())
	read, reader := 0, g.Reader()
	check.OK(t, g.EachSide(func(side Side, key []trie.Symbol) error {
		return reader.Each(side, key, func(rule *Rule) error {
			if got, want := fmt.Sprint(rule), fmt.Sprint(rules[read]); got != want {
				return fmt.Errorf("got %s, want %s", got, want)
			}
			read++
			return nil
		})
	}))
	if read != len(rules) || g.Identity() != identity || !g.Labeled || !g.Preferences || g.MaxGaps != 5 || len(w.book.values[0]) != maxCodes {
		t.Errorf("read %d rules, with the summary %+v", read, g.Summary)
	}
}

func FuzzRecord(f *testing.F) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 10 {
		f.Add(drawRule(r).AppendRecord(nil, nil))
	}
	f.Fuzz(func(t *testing.T, record []byte) {
		var rule Rule
		if rule.ReadRecord(record, nil) && slices.ContainsFunc(rule.Target, func(s Symbol) bool { return s.IsGap() && s.GapIndex() >= len(rule.Gaps) }) {
			t.Errorf("%+v uses a gap that it does not have", rule)
		}
	})
}

// covers is the slow twin of Filter: it tries every width for every gap.
func covers(source []Symbol, span []string) bool {
	if len(source) == 0 || len(span) == 0 {
		return len(source) == len(span)
	}
	if source[0] >= 0 {
		return span[0] == fmt.Sprint(source[0]) && covers(source[1:], span[1:])
	}
	return covers(source[1:], span[1:]) || covers(source, span[1:])
}

func TestFilterKeepsExactlyWhatMatches(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	var vocabulary Vocabulary
	for _, word := range strings.Fields("0 1 2 3") {
		vocabulary.Add(word)
	}
	for range 100 {
		sentences, maxSpan := make([][]string, r.IntN(5)), r.IntN(8)
		var spans [][]string
		for i := range sentences {
			for range r.IntN(12) {
				sentences[i] = append(sentences[i], fmt.Sprint(r.IntN(5)))
				for width := 1; width <= min(len(sentences[i]), cmp.Or(maxSpan, 99)); width++ {
					spans = append(spans, sentences[i][len(sentences[i])-width:])
				}
			}
		}
		filter := NewFilter(sentences, &vocabulary, maxSpan).Fork()
		for range 100 {
			source, gaps := drawSource(r, 4, 1+r.IntN(5))
			want := gaps == len(source) || slices.ContainsFunc(spans, func(span []string) bool { return covers(source, span) })
			if filter.Keeps(source) != want {
				t.Fatalf("%v in %v within %d words: want %v", source, sentences, maxSpan, want)
			}
		}
	}
}
