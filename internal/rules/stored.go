package rules

import (
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/trie"
)

// stored is the Source of a mapped grammar. It has far more rules for a sentence
// than a search will try, so it lists only the head of each list, from the side's
// ranking. Loading a rule reads it from the grammar, and lists the one after it.
type stored struct {
	s          *Sentence
	table      int
	grammar    *grammar.Grammar
	reader     *grammar.Reader
	file       *storedRanking // or nil
	offer      Offer
	featureIDs flat.Table // 1 + the feature.ID of each of the grammar's features
	computed   []record   // for this sentence; the first is none

	// Scratch.
	sideKey  []trie.Symbol
	places   []*sidePlace
	matched  []grammar.Side
	record   binfmt.BitWriter
	spelling []byte
	scratch  grammar.Rule
}

func newStored(s *Sentence, table int) *stored {
	g, entry := &stored{s: s, table: table, grammar: s.Model.Grammars[table], reader: s.ranker.readers[table]}, s.Model.Config.Grammars[table]
	g.file = s.Model.stored[table]
	g.offer = Offer{Trie: &g.grammar.Trie, Key: g.key, Limits: chart.Limits{MaxSpan: entry.MaxSpan, MaxGoalSpan: entry.MaxGoalSpan}}
	if table > 0 && entry.Backoff > 0 {
		g.offer.Backoff = true
		if entry.MaxSpan == 0 || entry.Backoff < entry.MaxSpan {
			g.offer.MaxSpan = entry.Backoff
		}
	}
	return g
}

// Offer implements Source.
func (g *stored) Offer(*Sentence) Offer { return g.offer }

func (g *stored) key(word string) trie.Symbol {
	g.spelling = g.s.Lexicon.appendSourceWord(g.spelling[:0], g.table, word)
	if id, ok := g.grammar.Source.Find(g.spelling); ok {
		return grammar.WordKey(grammar.Symbol(id))
	}
	return chart.NoKey
}

// keyOf returns the key of one of the grammar's sides. It lives until the next call.
func (g *stored) keyOf(side chart.Side) []trie.Symbol {
	g.sideKey = g.s.Chart.AppendKey(g.sideKey[:0], side)
	return g.sideKey
}

// add adds a rule that is not yet loaded.
func (g *stored) add(r Rule, l level) int32 {
	s := g.s
	r.Score = l.score() + s.sides[r.Side].score
	s.Rules = append(s.Rules, r)
	return int32(len(s.Rules) - 1)
}

func (g *stored) load(id int32) {
	s := g.s
	if rest := &s.openLists[s.Rules[id].list]; rest.left > 0 {
		after := s.Rules[id]
		var l level
		l, after.offset = rest.next()
		next := g.add(after, l)
		s.Rules[id].Next = next
	}
	r := &s.Rules[id]
	side := &s.sides[r.Side]
	rule, _ := g.reader.Next(r.offset, s.keys[side.place.key:side.place.endKey])
	g.fill(r, rule, side.score)
}

// fill completes r from what was read of it.
func (g *stored) fill(r *Rule, read *grammar.Rule, sideScore float32) {
	s, rule := g.s, g.checked(r, read)
	r.LHS, r.Gaps, r.Parts = s.Model.label(g.table, rule.LHS), int32(len(s.GapLabels)), int32(len(s.Parts))
	for _, label := range rule.Gaps {
		s.GapLabels = append(s.GapLabels, s.Model.label(g.table, label))
	}
	words := s.addParts(rule.Target, func(words []grammar.Symbol) { s.ranker.toRun(g.table, words) })
	r.Score, r.EndParts = s.Model.ruleWeights[g.table].score(rule.Features)+words+sideScore, int32(len(s.Parts))
}

// checked returns what was read for r or, if the grammar is damaged there, a
// stand-in that lets the search run on until the damage is reported.
func (g *stored) checked(r *Rule, read *grammar.Rule) *grammar.Rule {
	if read != nil && len(read.Gaps) == int(r.Arity) {
		return read
	}
	g.grammar.Damaged("a rule does not fit its source side")
	standIn := &grammar.Rule{LHS: grammar.X}
	for k := range int(r.Arity) {
		standIn.Gaps, standIn.Target = append(standIn.Gaps, grammar.X), append(standIn.Target, grammar.Gap(k))
	}
	return standIn
}

// read returns all of a rule, with the grammar's ids. It lives until another is read.
func (g *stored) read(id int32) *grammar.Rule {
	r := &g.s.Rules[id]
	return g.checked(r, g.reader.Rule(r.offset, g.keyOf(g.s.Chart.Sides[r.Side])))
}

// renumber returns a rule's target, features and links with the sentence's ids. They live until the next call.
func (g *stored) renumber(rule *grammar.Rule) *grammar.Rule {
	out := &g.scratch
	out.Target, out.Features, out.Links = out.Target[:0], out.Features[:0], rule.Links
	for _, symbol := range rule.Target {
		if symbol >= 0 {
			symbol = g.s.Lexicon.ofGrammar(g.table, symbol)
		}
		out.Target = append(out.Target, symbol)
	}
	for _, f := range rule.Features {
		id := g.featureIDs.At(uint64(f.ID))
		if *id == 0 {
			g.spelling = g.grammar.Features.Append(g.spelling[:0], f.ID)
			*id = int32(g.s.Features.Values.IDOfBytes(g.spelling)) + 1
		}
		out.Features = append(out.Features, grammar.Feature{ID: *id - 1, Value: f.Value})
	}
	return out
}

// find returns the renumbered rule that translates some words as target, or nil.
func (g *stored) find(words []string, target []grammar.Symbol) *grammar.Rule {
	var key []trie.Symbol
	for _, word := range words {
		key = append(key, g.key(word))
	}
	side, ok := g.grammar.Trie.Find(key)
	if !ok || slices.Contains(key, chart.NoKey) {
		return nil
	}
	for at, end := g.reader.Rules(side); at < end; {
		rule, next := g.reader.Next(at, key)
		if rule != nil && slices.Equal(g.renumber(rule).Target, target) {
			return &g.scratch
		}
		at = next
	}
	return nil
}

// Adopt adds and loads a stored rule that a search found by itself, outside the ranked
// lists: the one at offset, of a side in Chart.Sides. Its Score is that of read,
// which is the stored rule but for any feature values that the caller changed.
func (s *Sentence) Adopt(side int32, offset grammar.Offset, read *grammar.Rule) int32 {
	source, id := s.Chart.Sides[side], int32(len(s.Rules))
	s.Rules = append(s.Rules, Rule{Arity: source.Arity, Side: side, offset: offset})
	s.grammars[source.Table].fill(&s.Rules[id], read, s.sideScore(source))
	s.scoreLocally(id)
	return id
}
