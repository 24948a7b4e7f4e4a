package rules

import (
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/trie"
)

// Lister lists the rules of source sides as a search ranks them, for one goroutine.
type Lister struct{ ranker *ranker }

// NewLister returns a Lister.
func (w *Weighted) NewLister() Lister { return Lister{newRanker(w, nil)} }

// Each calls visit for each selected rule of a side with the given key, best first within each list.
func (l Lister) Each(table int, side grammar.Side, key []trie.Symbol, selection Selection, visit func(*grammar.Rule) error) error {
	r := l.ranker
	r.collect(table, side, key, selection)
	for _, ranked := range r.rules {
		rule := r.readers[table].Whole(ranked.offset, key)
		if err := r.Grammars[table].Err(); err != nil {
			return err
		}
		if err := visit(rule); err != nil {
			return err
		}
	}
	return r.Grammars[table].Err()
}
