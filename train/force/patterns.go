package force

import (
	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/trie"
)

// extent is a half-open range of indices.
type extent struct{ first, end int32 }

func within[T any](items []T, e extent) []T { return items[e.first:e.end] }

// element is a gap of a target side, or a run of at most maxShift of its words.
type element struct {
	starts positions // where the sentence has the run
	length int32     // of the run; 0 for a gap
	gap    int32     // in source order
}

// pattern is a target side whose runs of words all occur in the sentence.
type pattern struct {
	elements extent
	rules    int32 // the first of the candidates that have it; they differ in their labels
}

// candidate is a rule with a pattern. Few of them take part in a parse, so
// they are scored only then.
type candidate struct {
	offset grammar.Offset
	rule   int32 // in rules.Sentence.Rules, or 0 until it is scored
	next   int32 // with the same pattern, or 0
}

// targetView is the target sentence in the words of one grammar.
type targetView struct {
	reader  *grammar.Reader
	grams   gramSet
	placeOf flat.Table // by word: 1 + its place in starts
	starts  []positions
}

func (v *targetView) load(g *grammar.Grammar, words []string) {
	v.grams.reset()
	v.placeOf.Clear()
	v.starts = append(v.starts[:0], positions{})
	previous := grammar.Begin
	for at, spelling := range words {
		id, known := g.Target.Find([]byte(spelling))
		if !known {
			previous = grammar.Begin
			continue
		}
		place := v.placeOf.At(uint64(id))
		if *place == 0 {
			*place, v.starts = int32(len(v.starts)), append(v.starts, positions{})
		}
		v.starts[*place] = v.starts[*place].or(only(int32(at)))
		word := grammar.Symbol(id)
		if v.grams.add(gramOf(word, word)); previous >= 0 {
			v.grams.add(gramOf(previous, word))
		}
		previous = word
	}
}

func (v *targetView) startsOf(word grammar.Symbol) positions {
	return v.starts[v.placeOf.Get(uint64(word))]
}

// patternsOf returns the patterns of a side in Chart.Sides, as a range of p.patterns.
func (p *Parser) patternsOf(side int32) extent {
	if p.sidePatterns[side].first == 0 {
		first := int32(len(p.patterns))
		if source := p.sentence.Chart.Sides[side]; source.Table < 0 {
			p.findBuiltin(side)
		} else {
			p.findStored(side, source)
		}
		p.sidePatterns[side] = extent{first, int32(len(p.patterns))}
	}
	return p.sidePatterns[side]
}

// findBuiltin adds the pattern of a glue rule, or of each copy rule. None has two words in a row.
func (p *Parser) findBuiltin(side int32) {
	for _, rule := range p.sentence.Heads(side) {
		first := int32(len(p.elements))
		for _, symbol := range p.sentence.Target(rule) {
			if symbol.IsGap() {
				p.elements = append(p.elements, element{gap: int32(symbol.GapIndex())})
			} else if symbol >= 0 {
				p.elements = append(p.elements, element{starts: p.startsOf(p.sentence.Lexicon.Bytes(symbol)), length: 1})
			}
		}
		p.candidates = append(p.candidates, candidate{rule: rule})
		p.patterns = append(p.patterns, pattern{extent{first, int32(len(p.elements))}, int32(len(p.candidates) - 1)})
	}
}

func (p *Parser) startsOf(spelling []byte) (starts positions) {
	for at, word := range p.target {
		if word == string(spelling) {
			starts = starts.or(only(int32(at)))
		}
	}
	return starts
}

// keyOf returns the key of a stored side. It lives until the next call.
func (p *Parser) keyOf(side chart.Side) []trie.Symbol {
	p.key = p.sentence.Chart.AppendKey(p.key[:0], side)
	return p.key
}

func (p *Parser) findStored(side int32, source chart.Side) {
	view, known := &p.views[source.Table], &p.forcer.indexes[source.Table]
	key := p.keyOf(source)
	index, indexed := known.get(source.ID)
	if !indexed {
		at, end := view.reader.Rules(source.ID)
		if end-at < indexedBits {
			for at < end {
				rule, next := view.reader.Next(at, key)
				p.consider(side, view, rule, at)
				at = next
			}
			return
		}
		index = p.indexer.build(view.reader, key, at, end)
		known.put(source.ID, index)
	}
	p.likely = index.appendLikely(p.likely[:0], &view.grams)
	for _, at := range p.likely {
		p.consider(side, view, view.reader.Shape(at, key), at)
	}
}

// consider makes a rule a candidate if the sentence has all its runs of words.
func (p *Parser) consider(side int32, view *targetView, rule *grammar.Rule, at grammar.Offset) {
	if source := p.sentence.Chart.Sides[side]; rule == nil || len(rule.Gaps) != int(source.Arity) {
		p.sentence.Model.Grammars[source.Table].Damaged("a rule does not fit its source side")
		return
	}
	first, key := len(p.elements), uint64(side)
	elements := p.elements
	for _, symbol := range rule.Target {
		key = flat.Mix(key, uint64(symbol))
		if symbol.IsGap() {
			elements = append(elements, element{gap: int32(symbol.GapIndex())})
		}
		if symbol < 0 {
			continue
		}
		if len(elements) == first || elements[len(elements)-1].length%maxShift == 0 { // a gap, or a full run
			elements = append(elements, element{starts: before(MaxWords)})
		}
		run := &elements[len(elements)-1]
		if run.starts = run.starts.and(view.startsOf(symbol).earlier(run.length)); run.starts.empty() {
			p.elements = elements[:first]
			return
		}
		run.length++
	}
	p.elements = elements[:first]
	id := int32(len(p.candidates))
	p.candidates = append(p.candidates, candidate{offset: at})
	if p.sentence.Strict() {
		twin := p.patternIDs.At(key)
		if *twin != 0 {
			p.candidates[id].next, p.patterns[*twin].rules = p.patterns[*twin].rules, id
			return
		}
		*twin = int32(len(p.patterns))
	}
	p.elements = elements
	p.patterns = append(p.patterns, pattern{extent{int32(first), int32(len(elements))}, id})
}
