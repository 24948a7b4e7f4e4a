package flat

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestTableAgreesWithAMap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var table Table
	for round := range 40 {
		want := map[uint64]int32{}
		for range r.IntN(200 * (round + 1)) {
			key := r.Uint64N(5000) << (round % 3 * 25)
			if got := table.Get(key); got != want[key] {
				t.Fatalf("round %d: key %d has %d, want %d", round, key, got, want[key])
			}
			*table.At(key)++
			want[key]++
		}
		for key, value := range want {
			if got := table.Get(key); got != value {
				t.Fatalf("round %d: key %d ends with %d, want %d", round, key, got, value)
			}
		}
		if round == 20 {
			table.epoch = math.MaxUint32 // so that Clear wraps around
		}
		table.Clear()
	}
}

func TestMixTellsShortListsApart(t *testing.T) {
	const numbers = 60
	seen, keys := map[uint64]bool{}, []uint64{0}
	for range 3 {
		var longer []uint64
		for _, key := range keys {
			for number := range uint64(numbers) {
				longer, seen[Mix(key, number)] = append(longer, Mix(key, number)), true
			}
		}
		keys = longer
	}
	if want := numbers + numbers*numbers + len(keys); len(seen) != want {
		t.Errorf("%d lists have %d keys", want, len(seen))
	}
}
