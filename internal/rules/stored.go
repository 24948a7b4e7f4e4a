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
	offer      Offer
	spelling   []byte
	featureIDs flat.Table // 1 + the feature.ID of each of the grammar's features
	scratch    grammar.Rule
}

// rankingPlace locates a side's ranking: in the stored file, and then in Sentence.rankings.
type rankingPlace struct {
	from, to int64
	copied   bool
	base     grammar.Offset
}

func newStored(s *Sentence, table int) *stored {
	g, entry := &stored{s: s, table: table, grammar: s.Model.Grammars[table], reader: s.ranker.readers[table]}, s.Model.Config.Grammars[table]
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

// file returns the stored ranking, if there is one for the sentence's options.
func (g *stored) file() *storedRanking {
	if file := g.s.Model.stored[g.table]; file != nil && file.selection == g.s.selection {
		return file
	}
	return nil
}

// prefetch copies the rankings of all sides. They lie far apart in the file, and
// in short loops the processor waits for several of them at once.
func (g *stored) prefetch() {
	s, file := g.s, g.file()
	if file == nil {
		return
	}
	isWanted := func(id int) bool {
		return int(s.Chart.Sides[id].Table) == g.table && s.sides[id].end == 0
	}
	for id := range s.sides {
		if place := &s.sides[id].ranking; isWanted(id) {
			place.from, place.to = file.starts.Range(int64(s.Chart.Sides[id].ID))
		}
	}
	for id := range s.sides {
		if isWanted(id) {
			g.copyRanking(file, &s.sides[id].ranking)
		}
	}
}

func (g *stored) copyRanking(file *storedRanking, place *rankingPlace) {
	start := len(g.s.rankings)
	g.s.rankings = file.lists.Append(g.s.rankings, place.from, place.to)
	place.from, place.to, place.copied = int64(start), int64(len(g.s.rankings)), true
}

// List implements Source.
func (g *stored) List(side chart.Side, list *List) {
	s, place := g.s, &g.s.sides[list.side].ranking
	if !place.copied {
		g.fetch(side.ID, place)
	}
	c := binfmt.Cursor{Data: s.rankings[:place.to], At: int(place.from)}
	place.base = grammar.Offset(c.Uint())
	for c.At < len(c.Data) {
		gaps := int32(len(s.GapLabels))
		if s.selection.ByLabels {
			for range side.Arity {
				s.GapLabels = append(s.GapLabels, s.Model.label(g.table, grammar.Label(c.Uint())))
			}
		}
		size := c.Count()
		if size == 0 || c.At+size > len(c.Data) {
			g.grammar.Damaged("its ranking is malformed")
			break
		}
		s.heads = append(s.heads, g.addEntry(list.side, gaps, int32(c.At), int32(c.At+size)))
		c.At += size
	}
}

func (g *stored) fetch(side grammar.Side, place *rankingPlace) {
	s := g.s
	if file := g.file(); file != nil {
		place.from, place.to = file.starts.Range(int64(side))
		g.copyRanking(file, place)
		return
	}
	place.from = int64(len(s.rankings))
	s.rankings = s.ranker.appendCached(s.rankings, g.table, side, s.selection)
	place.to = int64(len(s.rankings))
}

// addEntry adds the rule whose entry starts at the given place in Sentence.rankings.
func (g *stored) addEntry(side, gaps, at, end int32) int32 {
	s := g.s
	c := binfmt.Cursor{Data: s.rankings, At: int(at)}
	score, distance := c.Float(), c.Uint()
	s.Rules = append(s.Rules, Rule{
		Score: score + s.sides[side].score, Arity: s.Chart.Sides[side].Arity, Gaps: gaps, Side: side,
		offset: s.sides[side].ranking.base + grammar.Offset(distance), entries: int32(c.At), end: end,
	})
	return int32(len(s.Rules) - 1)
}

func (g *stored) load(id int32) {
	s := g.s
	if r := &s.Rules[id]; r.entries < r.end {
		next := g.addEntry(r.Side, r.Gaps, r.entries, r.end)
		s.Rules[id].Next = next
	}
	r := &s.Rules[id]
	rule := g.checked(r, g.reader.Shape(r.offset))
	r.LHS, r.Gaps, r.Parts = s.Model.label(g.table, rule.LHS), int32(len(s.GapLabels)), int32(len(s.Parts))
	for _, label := range rule.Gaps {
		s.GapLabels = append(s.GapLabels, s.Model.label(g.table, label))
	}
	s.addParts(rule.Target, func(words []grammar.Symbol) { s.ranker.toRun(g.table, words) })
	r.EndParts = int32(len(s.Parts))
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
	return g.checked(r, g.reader.Rule(r.offset))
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
		rule, next := g.reader.Next(at, end)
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
	g := s.grammars[source.Table]
	rule := g.checked(&s.Rules[id], read)
	s.addSideValues(source)
	s.Rules[id].Score = s.Model.ruleWeights[g.table].score(rule.Features) + s.ranker.targetScore(g.table, rule.Target) + s.Features.Values.Score()
	g.load(id)
	s.scoreLocally(id)
	return id
}
