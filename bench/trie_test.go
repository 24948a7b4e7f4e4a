package bench

import (
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/trie"
)

func (s *subject) benchmarkTrie(b *testing.B) {
	g := oracle.Rules(b, s.open(b).Dir()).Grammars[0]
	var keys [][]trie.Symbol
	var sides []grammar.Side
	check.OK(b, g.EachSide(func(side grammar.Side, key []trie.Symbol) error {
		keys, sides = append(keys, slices.Clone(key)), append(sides, side)
		return nil
	}))
	b.Run("Build", func(b *testing.B) {
		for b.Loop() {
			builder := trie.NewBuilder(io.Discard)
			for value, key := range keys {
				if err := builder.Add(key, uint32(value)); err != nil {
					b.Fatal(err)
				}
			}
			check.OK(b, builder.Finish())
		}
		each(b, len(keys), "key")
	})
	b.Run("Find", func(b *testing.B) {
		order := rand.New(rand.NewPCG(1, 1)).Perm(len(keys))
		for b.Loop() {
			for _, want := range order {
				if value, _ := g.Trie.Find(keys[want]); value != sides[want] {
					b.Fatalf("key %d has the value %d", want, value)
				}
			}
		}
		each(b, len(keys), "key")
	})
}
