package rules

import (
	"cmp"
	"slices"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/trie"
)

// Source is anything that has rules: a mapped grammar, the glue and copy rules, the
// translations that markup and a glossary give, a segment's own grammar.
type Source interface {
	// Offer says where the rules can apply in s.Words. The zero Offer is nowhere.
	Offer(s *Sentence) Offer
	// List adds the rules of one of the source sides that it offered.
	List(side chart.Side, list *List)
}

// SharedSource is a source that needs storage of its own in each worker.
type SharedSource interface {
	// NewSource is called once by each worker.
	NewSource() Source
}

// Offer holds a source's sides for one sentence. A side is known by its ID: the
// trie's value or the anchor's.
type Offer struct {
	// Trie, unless nil, holds sides that match anywhere, and Key gives its symbol for a word, or chart.NoKey.
	Trie *trie.Trie
	Key  func(word string) trie.Symbol
	chart.Limits
	// Anchors are sides that match at one place. Their positions count
	// the words from 1, and their Table is set for them.
	Anchors []chart.Anchor
	// Cache, unless nil, scores the target words of the rules of all sources, in the ids of the first LM.
	Cache *feature.Cache
}

// List gathers the rules of one side. They are ranked once the source has added them all.
type List struct {
	Sentence *Sentence
	// Limit, if above 0, is how many of the best rules are kept.
	Limit int
	// ByLHS gives each left-hand side a ranked list of its own, so that none is out of a search's reach.
	ByLHS bool

	side  int32
	added []int32
	ends  flat.Table // by labels: the last rule of the list
	sizes flat.Table
}

// Add copies a rule, but for its source side. Its words are numbered by
// Sentence.Lexicon, its labels by Sentence.Label and its features by Value.
func (l *List) Add(rule *grammar.Rule) {
	s := l.Sentence
	r := Rule{
		Score: s.sides[l.side].score, LHS: rule.LHS, Arity: int32(len(rule.Gaps)), Side: l.side,
		Gaps: int32(len(s.GapLabels)), Parts: int32(len(s.Parts)), description: s.described.add(rule, s.columns),
	}
	s.GapLabels = append(s.GapLabels, rule.Gaps...)
	for _, f := range s.described.at(r.description).Features {
		r.Score += s.Features.Values.Scaled(feature.ID(f.ID)) * f.Value
	}
	r.Score += s.addParts(rule.Target, func(words []grammar.Symbol) { s.Lexicon.ToRun(words, s.ranker.run) })
	r.EndParts = int32(len(s.Parts))
	s.Rules, l.added = append(s.Rules, r), append(l.added, int32(len(s.Rules)))
	s.listed++
}

// Value returns a feature's value as Add takes it.
func (l *List) Value(name string, value float64) grammar.Feature {
	return grammar.Feature{ID: int32(l.Sentence.Features.Values.ID(name)), Value: float32(value)}
}

// finish ranks the rules that were added. The lists that a grammar's stored
// ranking put in s.heads stay as they are, unless something here changes their order.
func (l *List) finish(firstHead int) {
	s := l.Sentence
	required := s.Chart.Required(l.side)
	if required != nil || len(s.Features.Local) > 0 || s.Options.ExploreLabelings && !s.Strict() {
		l.reopen(firstHead)
	}
	if len(l.added) == 0 {
		return
	}
	if required != nil {
		l.added = slices.DeleteFunc(l.added, func(id int32) bool { return !s.given.agrees(s, id, required) })
	}
	for _, id := range l.added {
		s.scoreLocally(id)
	}
	slices.SortStableFunc(l.added, func(a, b int32) int { return cmp.Compare(s.Rules[b].Score, s.Rules[a].Score) })
	l.link()
}

// reopen loads the rules of the lists from s.heads[first] on, and takes them as added.
func (l *List) reopen(first int) {
	s := l.Sentence
	for _, id := range s.heads[first:] {
		for id != 0 {
			r := s.Load(id)
			l.added, id = append(l.added, id), r.Next
			r.Next = 0
		}
	}
	s.heads = s.heads[:first]
}

// link chains the added rules, in their order, into as many lists as their labels call for.
func (l *List) link() {
	s := l.Sentence
	l.ends.Clear()
	l.sizes.Clear()
	for _, id := range l.added {
		var key uint64
		if l.ByLHS || s.Model.structure != nil {
			key = uint64(s.Rules[id].LHS)
		}
		if s.Strict() || s.Options.ExploreLabelings {
			for _, label := range s.GapsOf(&s.Rules[id]) {
				key = flat.Mix(key, uint64(label))
			}
		}
		last, size := l.ends.At(key), l.sizes.At(key)
		switch {
		case *last == 0:
			s.heads = append(s.heads, id)
		case int(*size) == l.Limit:
			continue
		default:
			s.Rules[*last].Next = id
		}
		*last, *size = id, *size+1
	}
}
