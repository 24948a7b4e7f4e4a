package trie

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
)

// build stores keys with their indices as values.
func build(t *testing.T, keys [][]Symbol) Trie {
	var cells bytes.Buffer
	b := NewBuilder(&cells)
	for i, key := range keys {
		check.OK(t, b.Add(key, uint32(i)))
	}
	check.OK(t, b.Finish())
	return Open(binfmt.InMemory(cells.Bytes()))
}

func pack(t *testing.T, plain Trie) Trie {
	var out bytes.Buffer
	format := binfmt.Format{Kind: "trie"}
	w := binfmt.NewWriter(&out, format)
	plain.Pack(w, "trie")
	_, err := w.Finish()
	check.OK(t, err)
	file, err := binfmt.OpenInPlace(testdir.Write(t, "trie", out.String()), format)
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, errors.Join(file.Err(), file.Close())) })
	return OpenPacked(file, "trie")
}

// compare checks a plain trie, and its packed form, against their sorted keys.
func compare(t *testing.T, plain Trie, keys, queries [][]Symbol) {
	t.Helper()
	symbols := 1
	for _, key := range keys {
		symbols = max(symbols, int(slices.Max(append(slices.Clip(key), 0)))+1)
	}
	indices, places := make([]uint32, len(keys)), make([]uint32, len(keys))
	next := uint32(0)
	check.OK(t, plain.Keys(symbols, 100).Each(0, plain.Cells(), func(index uint32, key []Symbol) error {
		if !slices.Equal(key, keys[index]) {
			return fmt.Errorf("key %d is %v, not %v", index, keys[index], key)
		}
		indices[index], places[index] = index, next
		next++
		return nil
	}))
	compareValues(t, plain, keys, queries, symbols, indices)
	compareValues(t, pack(t, plain), keys, queries, symbols, places)
}

func compareValues(t *testing.T, trie Trie, keys, queries [][]Symbol, symbols int, values []uint32) {
	t.Helper()
	walked := 0
	check.OK(t, trie.Walk(symbols, func(value uint32, key []Symbol) error {
		if !slices.Equal(key, keys[walked]) || value != values[walked] {
			return fmt.Errorf("step %d of the walk gives %v and %d", walked, key, value)
		}
		walked++
		return nil
	}))
	if walked != len(keys) {
		t.Fatalf("the walk gives %d keys of %d", walked, len(keys))
	}
	for _, key := range queries {
		at, want := slices.BinarySearchFunc(keys, key, slices.Compare)
		if value, ok := trie.Find(key); ok != want || ok && value != values[at] {
			t.Fatalf("%v has the value %d, %v; want that of key %d, %v", key, value, ok, at, want)
		}
		node, isPrefix := trie.Root(), true
		for i := 0; i < len(key) && isPrefix; i++ {
			node, isPrefix = trie.Child(node, key[i])
		}
		if want {
			at++
		}
		longer := at < len(keys) && len(keys[at]) > len(key) && slices.Equal(keys[at][:len(key)], key)
		if isPrefix != (want || longer || len(key) == 0) || node.HasChildren() != longer {
			t.Fatalf("%v is a prefix: %v, with children: %v", key, isPrefix, node.HasChildren())
		}
	}
}

func TestEverySmallSet(t *testing.T) {
	all := [][]Symbol{{}, {0}, {0, 0}, {0, 1}, {1}, {1, 0}, {1, 1}, {2, 1, 0}}
	for set := range 1 << len(all) {
		var keys [][]Symbol
		for i, key := range all {
			if set>>i&1 != 0 {
				keys = append(keys, key)
			}
		}
		compare(t, build(t, keys), keys, append(all, []Symbol{2}, []Symbol{3}, []Symbol{0, 2}, []Symbol{math.MaxInt32}))
	}
}

func TestRandomKeys(t *testing.T) {
	for _, size := range [][2]int{{3, 2000}, {50, 20_000}, {1 << 20, 500}, {30_000, 100_000}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 1))
			drawn := make([][]Symbol, 2*size[1])
			for i := range drawn {
				for range 1 + r.IntN(7) {
					drawn[i] = append(drawn[i], Symbol(math.Pow(float64(size[0]+1), r.Float64()))-1)
				}
			}
			keys := slices.CompactFunc(slices.SortedFunc(slices.Values(drawn[:size[1]]), slices.Compare), slices.Equal)
			compare(t, build(t, keys), keys, drawn)
		})
	}
}

func TestMillionsOfChildrenTakeACellEach(t *testing.T) {
	keys := make([][]Symbol, 1_200_000)
	for i := range keys {
		keys[i] = []Symbol{Symbol(i), Symbol(i % 5)}
	}
	trie := build(t, keys)
	compare(t, trie, keys, slices.Concat(keys[:1000], keys[len(keys)-1000:], [][]Symbol{{7, 1}, {1_200_000}}))
	if nodes := int64(2 * len(keys)); trie.count > nodes*3/2 {
		t.Errorf("%d nodes take %d cells", nodes, trie.count)
	}
}

func TestKeysOutOfOrderAreRefused(t *testing.T) {
	for _, keys := range [][][]Symbol{{{1}, {1}}, {{1, 2}, {2}, {1, 3}}, {{1}, {2}, {1}}} {
		b := NewBuilder(io.Discard)
		for _, key := range keys {
			_ = b.Add(key, 0) // Finish repeats the error
		}
		if err := b.Finish(); !errors.Is(err, ErrOrder) {
			t.Errorf("%v: got %v", keys, err)
		}
	}
}
