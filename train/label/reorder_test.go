package label

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/train/corpus"
)

func addPair(text *corpus.Parallel, sourceLen, targetLen int, links []corpus.Link) {
	text.Source.Add(slices.Repeat([]string{"w"}, sourceLen))
	text.Target.Add(slices.Repeat([]string{"w"}, targetLen))
	slices.SortFunc(links, corpus.Link.Compare)
	text.Links = append(text.Links, slices.Compact(links))
}

// randomCorpus returns sentence pairs that are near permutations, and target trees.
func randomCorpus(size int) (*corpus.Parallel, string) {
	random := rand.New(rand.NewPCG(4, 4))
	var parse func(words int) string
	parse = func(words int) string {
		node := fmt.Sprintf("(%c", 'A'+random.IntN(4))
		if words == 1 && random.IntN(4) > 0 {
			return node + " w)"
		}
		for left := words; left > 0; {
			child := 1 + random.IntN(min(left, max(words-1, 1)))
			node += " " + parse(child)
			left -= child
		}
		return node + ")"
	}
	text := monotone()
	var trees strings.Builder
	for range size {
		words := 1 + random.IntN(8)
		var links []corpus.Link
		for source, target := range random.Perm(words) {
			if random.IntN(8) > 0 {
				links = append(links, corpus.Link{Source: uint16(source), Target: uint16(target)})
			}
			if random.IntN(8) == 0 {
				links = append(links, corpus.Link{Source: uint16(source), Target: uint16(random.IntN(words))})
			}
		}
		addPair(text, words, words, links)
		trees.WriteString(parse(words) + "\n")
	}
	return text, trees.String()
}

func (s Span) has(position uint16) bool { return s.Start <= int(position) && int(position) < s.End }

func (s Span) holds(inner Span) bool { return s.Start <= inner.Start && inner.End <= s.End }

// slowPairs tries every two spans against the definition of a phrase pair.
func slowPairs(text *corpus.Parallel, n int, tightOnly bool) []tightPair {
	spans := func(words int) (all []Span) {
		for start := range words {
			for end := start + 1; end <= words; end++ {
				all = append(all, Span{start, end})
			}
		}
		return all
	}
	var pairs []tightPair
	for _, source := range spans(len(text.Source.Sentence(n))) {
		for _, target := range spans(len(text.Target.Sentence(n))) {
			p := tightPair{source, target}
			crosses := func(l corpus.Link) bool { return source.has(l.Source) != target.has(l.Target) }
			if core, linked := slowCore(text.Links[n], p); linked && !slices.ContainsFunc(text.Links[n], crosses) && (core == p || !tightOnly) {
				pairs = append(pairs, p)
			}
		}
	}
	return pairs
}

func slowCore(links []corpus.Link, p tightPair) (core tightPair, linked bool) {
	core = tightPair{Span{corpus.MaxWords, 0}, Span{corpus.MaxWords, 0}}
	for _, link := range links {
		if s, t := int(link.Source), int(link.Target); p.source.has(link.Source) {
			core = tightPair{Span{min(core.source.Start, s), max(core.source.End, s+1)}, Span{min(core.target.Start, t), max(core.target.End, t+1)}}
			linked = true
		}
	}
	return core, linked
}

// slowLabels follows the definitions word for word.
type slowLabels struct {
	links []corpus.Link
	pairs []tightPair
}

// touch reports whether no aligned word lies between two spans, in that order.
func (s slowLabels) touch(a, b Span, position func(corpus.Link) uint16) bool {
	return a.End <= b.Start && !slices.ContainsFunc(s.links, func(l corpus.Link) bool { return Span{a.End, b.Start}.has(position(l)) })
}

// binds returns M or I if left and right, in source order, bind.
func (s slowLabels) binds(left, right tightPair) string {
	target := func(l corpus.Link) uint16 { return l.Target }
	switch {
	case !s.touch(left.source, right.source, func(l corpus.Link) uint16 { return l.Source }):
	case s.touch(left.target, right.target, target):
		return "M"
	case s.touch(right.target, left.target, target):
		return "I"
	}
	return ""
}

func (s slowLabels) zeroth(p tightPair) string {
	inner := slices.DeleteFunc(slices.Clone(s.pairs), func(q tightPair) bool { return q == p || !p.source.holds(q.source) })
	for _, left := range inner {
		for _, right := range inner {
			if order := s.binds(left, right); order != "" && left.source.Start == p.source.Start && right.source.End == p.source.End {
				return map[string]string{"M": "MONO", "I": "INV"}[order]
			}
		}
	}
	if len(inner) == 0 {
		return "ATOMIC"
	}
	for _, link := range s.links {
		if p.source.has(link.Source) && !slices.ContainsFunc(inner, func(q tightPair) bool { return q.source.has(link.Source) }) {
			return "COMPLEX"
		}
	}
	return "PERM"
}

func (s slowLabels) first(p tightPair) string {
	var left, right string
	var parent *tightPair
	for _, q := range s.pairs {
		left, right = max(left, s.binds(q, p)), max(right, s.binds(p, q))
		if q != p && q.source.holds(p.source) && (parent == nil || parent.source.holds(q.source)) {
			parent = &q
		}
	}
	switch {
	case left != "" && right != "":
		return "F" + left
	case left != "":
		return "L" + left
	case right != "":
		return "R" + right
	case parent == nil:
		return "TOP"
	}
	return map[string]string{"PERM": "DP", "COMPLEX": "DC"}[s.zeroth(*parent)]
}

func TestReorderingFollowsTheDefinitions(t *testing.T) {
	text, _ := randomCorpus(1500)
	w := newLabeler(t, "reorder0+reorder1", text, Options{}).NewWorker()
	for n := range text.Len() {
		w.Load(n)
		slow := slowLabels{text.Links[n], slowPairs(text, n, true)}
		for _, p := range slowPairs(text, n, false) {
			core, _ := slowCore(slow.links, p)
			if got, want := spell(w, p.source, p.target), slow.zeroth(core)+"&&"+slow.first(core); got != want {
				t.Fatalf("links %v, pair %v: got %s, want %s", slow.links, p, got, want)
			}
		}
	}
}

func TestReorderingExamples(t *testing.T) {
	for links, want := range map[string]string{
		"0-0 1-1 2-2":                         "[0,1) ATOMIC/RM; [1,2) ATOMIC/FM; [2,3) ATOMIC/LM; [0,2) MONO/RM; [1,3) MONO/LM; [0,3) MONO/TOP",
		"0-2 1-1 2-0":                         "[0,1) ATOMIC/RI; [1,2) ATOMIC/FI; [2,3) ATOMIC/LI; [0,2) INV/RI; [1,3) INV/LI; [0,3) INV/TOP",
		"0-1 1-3 2-0 3-2":                     "[0,1) ATOMIC/DP; [1,2) ATOMIC/DP; [2,3) ATOMIC/DP; [3,4) ATOMIC/DP; [0,4) PERM/TOP",
		"0-0 0-2 1-1":                         "[1,2) ATOMIC/DC; [0,2) COMPLEX/TOP",
		"0-0 0-1 1-0 1-1":                     "[0,2) ATOMIC/TOP",
		"0-0 2-3 3-2":                         "[0,1) ATOMIC/RM; [2,3) ATOMIC/RI; [3,4) ATOMIC/LI; [2,4) INV/LM; [0,4) MONO/TOP",
		"0-5 1-4 1-6 2-3 3-0 3-2 4-1 5-0 5-2": "[0,1) ATOMIC/DC; [2,3) ATOMIC/FI; [4,5) ATOMIC/DC; [0,2) COMPLEX/RI; [0,3) INV/RI; [3,6) COMPLEX/LI; [2,6) INV/LI; [0,6) INV/TOP",
	} {
		text := monotone("a b c d e f g")
		if err := text.ReadLinks(testdir.Write(t, "links", links)); err != nil {
			t.Fatal(err)
		}
		for _, merge := range []bool{false, true} {
			if merge {
				want = strings.NewReplacer("DP", "D", "DC", "D").Replace(want)
			}
			w := newLabeler(t, "reorder0+reorder1", text, Options{MergeDiscontinuous: merge}).NewWorker()
			w.Load(0)
			var got []string
			for _, p := range slowPairs(text, 0, true) {
				got = append(got, fmt.Sprintf("[%d,%d) %s", p.source.Start, p.source.End, strings.Replace(spell(w, p.source, p.target), "&&", "/", 1)))
			}
			if !slices.Equal(got, slices.Sorted(strings.SplitSeq(want, "; "))) {
				t.Errorf("%s: got %v, want %s", links, got, want)
			}
		}
	}
}

func TestAllPermutations(t *testing.T) {
	for words, want := range map[int]map[string]int{4: {"MONO": 11, "INV": 11, "PERM": 2}, 5: {"MONO": 49, "INV": 49, "PERM": 22}} {
		text := monotone()
		for _, permutation := range combin.Permutations(words, words) {
			var links []corpus.Link
			for source, target := range permutation {
				links = append(links, corpus.Link{Source: uint16(source), Target: uint16(target)})
			}
			addPair(text, words, words, links)
		}
		w := newLabeler(t, Reorder0, text, Options{}).NewWorker()
		got := map[string]int{}
		for n := range text.Len() {
			w.Load(n)
			got[spell(w, Span{0, words}, Span{0, words})]++
		}
		if !maps.Equal(got, want) {
			t.Errorf("%d words: got %v, want %v", words, got, want)
		}
	}
}
