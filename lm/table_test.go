package lm

import (
	"math/rand/v2"
	"testing"
)

// Dense keys with few bits and sparse ones with many test both ends of the split into group, tag and rest.
func TestTableAgreesWithAMapAsItMoves(t *testing.T) {
	type key struct {
		context uint32
		word    Word
	}
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		s := shape{contexts: 1 + r.Uint64N(1<<r.IntN(33)), words: 1 + r.Uint64N(1<<r.IntN(31))}
		random := func() key { return key{uint32(r.Uint64N(s.contexts)), Word(r.Uint64N(s.words))} }
		count := r.IntN(1 << r.IntN(11))
		first, want := newDraft(s, count), map[key]ngram{}
		for range count {
			k, n := random(), ngram{flags: listed | r.Uint32N(4), logProb: -r.Float32(), backoff: r.Float32()}
			if want[k].has(listed) {
				continue
			}
			if id, ok := first.insert(k.context, k.word, n); ok {
				n.id = id
				want[k] = n
			}
		}
		second := newDraft(s, 3*count)
		ids, ok := first.moveTo(&second, nil)
		if !ok {
			t.Fatalf("seed %d: a table that is three times as large is full", seed)
		}
		for k, n := range want {
			moved := n
			moved.id = ids[n.id]
			if first.find(k.context, k.word) != n || second.find(k.context, k.word) != moved {
				t.Fatalf("seed %d: %v is lost", seed, k)
			}
		}
		for range 2000 {
			if k := random(); first.find(k.context, k.word) != want[k] {
				t.Fatalf("seed %d: %v is found, but was not added", seed, k)
			}
		}
	}
}
