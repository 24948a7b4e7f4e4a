package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/trie"
)

// Phrasebook looks up the translations that a model's grammars have for a few words. It is for one goroutine.
type Phrasebook struct {
	model   *Weighted
	lexicon Lexicon
	known   map[uint64][]Translation // by table and side
	key     []trie.Symbol
}

// Translation is the target side of a rule without gaps.
type Translation struct {
	Target []string
	// Links join every word with every other if the rule has none of its own.
	Links []grammar.Link
	// Probability is its share of the side's rules, by their weighted features.
	Probability float32
}

// NewPhrasebook returns the Phrasebook of a model.
func NewPhrasebook(m *Weighted) *Phrasebook {
	return &Phrasebook{model: m, lexicon: Lexicon{model: m.Model}, known: map[uint64][]Translation{}}
}

// Lookup returns the best translations of some words in each grammar. The caller must not change them.
func (b *Phrasebook) Lookup(words []string) (translations []Translation) {
	const mostKnown = 1 << 15
	for table := range b.model.Grammars {
		side, ok := b.find(table, words)
		if !ok {
			continue
		}
		if len(b.known) > mostKnown {
			clear(b.known)
		}
		id := flat.Pair(int32(table), side)
		found, ok := b.known[id]
		if !ok {
			found = b.read(table, side)
			b.known[id] = found
		}
		if translations != nil {
			found = slices.Concat(translations, found)
		}
		translations = found
	}
	return translations
}

// find also sets b.key.
func (b *Phrasebook) find(table int, words []string) (grammar.Side, bool) {
	g, l := b.model.Grammars[table], &b.lexicon
	b.key = b.key[:0]
	for _, word := range words {
		l.spelling = l.appendSourceWord(l.spelling[:0], table, word)
		id, ok := g.Source.Find(l.spelling)
		if !ok {
			return 0, false
		}
		b.key = append(b.key, grammar.WordKey(grammar.Symbol(id)))
	}
	return g.Trie.Find(b.key)
}

func (b *Phrasebook) read(table int, side grammar.Side) (translations []Translation) {
	const most = 20
	type scored struct {
		at    grammar.Offset
		score float32
	}
	var all []scored
	reader := b.model.Grammars[table].Reader()
	for at, end := reader.Rules(side); at < end; {
		rule, next := reader.Next(at, b.key)
		if rule != nil {
			all = append(all, scored{at, b.model.ruleWeights[table].score(rule.Features)})
		}
		at = next
	}
	slices.SortStableFunc(all, func(x, y scored) int { return cmp.Compare(y.score, x.score) })
	var total float32
	for _, r := range all[:min(len(all), most)] {
		if rule := reader.Whole(r.at, b.key); rule != nil && !slices.ContainsFunc(rule.Target, func(s grammar.Symbol) bool { return s < 0 }) {
			t := b.translation(table, rule)
			t.Probability = float32(math.Exp(float64(r.score - all[0].score)))
			translations, total = append(translations, t), total+t.Probability
		}
	}
	for i := range translations {
		translations[i].Probability /= max(total, 1)
	}
	return translations
}

func (b *Phrasebook) translation(table int, rule *grammar.Rule) Translation {
	t, l := Translation{Links: slices.Clone(rule.Links)}, &b.lexicon
	for j, word := range rule.Target {
		l.spelling = b.model.Grammars[table].Target.Append(l.spelling[:0], int32(word))
		printed := l.spelling
		if b.model.Config.Factors != nil {
			printed = l.outputFactors(table)
		}
		t.Target = append(t.Target, string(printed))
		for i := 0; len(rule.Links) == 0 && i < len(b.key); i++ {
			t.Links = append(t.Links, grammar.Link{Source: uint16(i), Target: uint16(j)})
		}
	}
	return t
}
