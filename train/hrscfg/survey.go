package hrscfg

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/tree"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/extract"
)

type surveyor struct {
	finder *extract.PairFinder
	chart  tree.Chart
	splitter
}

// surveyed is a sentence pair whose labels have no numbers yet.
type surveyed struct {
	spans  []span
	labels []string
	items  int
	skip   string
}

// survey finds the spans of every pair, with their roles and labels.
func (t *Trainer) survey(ctx context.Context) error {
	return inOrder(ctx, t, t.text.Len(), 64, t.surveyPair, func(s surveyed) error {
		n := len(t.sentences)
		t.sentences = append(t.sentences, sentence{spans: s.spans, labels: make([]int32, len(s.labels)), firstItem: t.items})
		for i, name := range s.labels {
			t.sentences[n].labels[i] = t.labels.Add(name)
		}
		if s.skip != "" {
			t.skips = append(t.skips, corpus.Skip{Pair: n, Reason: s.skip})
		} else if s.spans != nil {
			t.used = append(t.used, n)
		}
		if t.items += s.items; t.labels.Len() >= noLabel || int64(t.items) > math.MaxUint32 {
			return fmt.Errorf("the corpus gives more than %d labels or %d labelled phrase pairs", noLabel-1, uint32(math.MaxUint32))
		}
		return nil
	})
}

func (t *Trainer) surveyPair(w *surveyor, n int) surveyed {
	words := len(t.text.Source.Sentence(n))
	switch {
	case t.text.HasEmptySide(n):
		return surveyed{}
	case max(words, len(t.text.Target.Sentence(n))) > MaxWords:
		return surveyed{skip: fmt.Sprintf("a side has more than %d words", MaxWords)}
	case len(t.text.Links[n]) == 0:
		return surveyed{skip: "the pair has no word links"}
	case w.finder == nil:
		w.finder = extract.NewPairFinder(phraseOptions())
	}
	s := surveyed{spans: spansOf(w.finder.Pairs(t.text, n))}
	if t.options.Trees != nil {
		w.chart.Load(t.options.Trees[n], words, t.options.TreeLabels)
	}
	for i := range s.spans {
		of, first := &s.spans[i], len(s.labels)
		if t.options.Trees != nil {
			s.labels = w.chart.AppendNames(s.labels, int(of.start), int(of.end))
		} else {
			s.labels = append(s.labels, grammar.XName)
		}
		of.firstLabel, of.labelCount = int32(first), int32(len(s.labels)-first)
	}
	w.load(s.spans)
	w.assignRoles()
	var edges int
	if s.items, edges = w.size(); s.items > MaxItems || edges > MaxEdges {
		return surveyed{skip: "the pair has too many derivations"}
	}
	return s
}

type ruleFinder struct {
	ruleLister
	seen flat.Table
}

// findRules keeps the structural rules that more than one part gives.
func (t *Trainer) findRules(ctx context.Context) error {
	var all []rule
	var ids flat.Table
	earlier, shared := roaring.New(), roaring.New()
	err := inOrder(ctx, t, t.options.Parts, 1, t.rulesOfPart, func(found []rule) error {
		members := roaring.New()
		for _, r := range found {
			id := ids.At(uint64(r))
			if *id == 0 {
				all = append(all, r)
				*id = int32(len(all))
			}
			members.Add(uint32(*id - 1))
		}
		shared.Or(roaring.And(earlier, members))
		earlier.Or(members)
		return nil
	})
	for id := range roaring.Values(shared) {
		t.rules = append(t.rules, all[id])
	}
	slices.Sort(t.rules)
	for i, r := range t.rules {
		*t.ruleIDs.At(uint64(r)) = int32(i + 1)
	}
	return err
}

func (t *Trainer) rulesOfPart(w *ruleFinder, part int) (found []rule) {
	w.seen.Clear()
	for _, n := range t.part(part) {
		w.list(&t.sentences[n])
		for _, r := range w.rules {
			if seen := w.seen.At(uint64(r)); *seen == 0 {
				*seen, found = 1, append(found, r)
			}
		}
	}
	return found
}

// ruleLister lists the structural rules of one sentence pair at a time.
type ruleLister struct {
	splitter
	rules        []rule
	nonterminals []nonterminal
}

// list sets l.rules. For each nonterminal of each span it has the turn to emission,
// and then a rule for each split, left label and right label. The start rules come last.
func (l *ruleLister) list(s *sentence) {
	l.load(s.spans)
	rules := l.rules[:0]
	for i := range s.spans {
		splits := l.splitsOf(&s.spans[i])
		l.nonterminals = s.appendNonterminals(l.nonterminals[:0], &s.spans[i])
		for _, lhs := range l.nonterminals {
			rules = append(rules, emitRule(lhs))
			for _, cut := range splits {
				for _, left := range s.labelsOf(&s.spans[cut.left]) {
					for _, right := range s.labelsOf(&s.spans[cut.right]) {
						rules = append(rules, binaryRule(lhs, left, right, cut.swap))
					}
				}
			}
		}
	}
	for _, label := range s.labelsOf(&s.spans[len(s.spans)-1]) {
		rules = append(rules, startRule(label))
	}
	l.rules = rules
}
