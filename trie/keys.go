package trie

import "slices"

// A double array leads only from a node to a given child. To list the keys, the
// two functions here first index the cells by base, in 4 or 8 bytes for each cell.
// They take a number that every symbol is below, since a base may be that far below 0.

// byBase holds 1 + a cell's position for each base.
type byBase struct {
	bias  uint32
	cells []uint32
}

func (t *Trie) newByBase(symbols int) byBase {
	return byBase{uint32(symbols), make([]uint32, t.Cells()+int64(symbols))}
}

// at returns the entry of a base. Those of a damaged trie that are out of range share one that no other base has.
func (b *byBase) at(base uint32) *uint32 {
	return &b.cells[min(int(base+b.bias), len(b.cells)-1)]
}

// Keys finds the key of any cell, and is safe for concurrent use.
type Keys struct {
	trie      *Trie
	parents   byBase
	maxLength int
}

// Keys indexes a trie whose keys have at most maxLength symbols.
func (t *Trie) Keys(symbols, maxLength int) *Keys {
	k := &Keys{t, t.newByBase(symbols), maxLength}
	for position := range t.Cells() {
		if _, node := t.cell(position); node.HasChildren() {
			*k.parents.at(node.base) = uint32(position + 1)
		}
	}
	return k
}

// Each calls visit for the keys that end in the cells from first up to end, in that order.
func (k *Keys) Each(first, end int64, visit func(value uint32, key []Symbol) error) error {
	t := k.trie
	var key []Symbol
	for position := first; position < min(end, t.Cells()); position++ {
		_, node := t.cell(position)
		value, isKey := node.Value()
		if !isKey {
			continue
		}
		key = key[:0]
		for at := position; at >= 0 && at < t.count && len(key) < k.maxLength; {
			symbol, _ := t.cell(at)
			key = append(key, symbol)
			at = int64(*k.parents.at(uint32(at) - symbol)) - 1
		}
		slices.Reverse(key)
		if err := visit(value, key); err != nil {
			return err
		}
	}
	return nil
}

// Walk calls visit for every key, in lexicographic order.
func (t *Trie) Walk(symbols int, visit func(value uint32, key []Symbol) error) error {
	firstChildren, siblings := t.newByBase(symbols), make([]uint32, t.Cells())
	for position := t.count - 1; position >= 0; position-- {
		if symbol, node := t.cell(position); node != (Node{}) {
			first := firstChildren.at(uint32(position) - symbol)
			siblings[position], *first = *first, uint32(position+1)
		}
	}
	var key []Symbol
	var path []uint32 // 1 + the position of each symbol of key
	for node := t.root; ; {
		if value, isKey := node.Value(); isKey {
			if err := visit(value, key); err != nil {
				return err
			}
		}
		var next uint32
		if node.HasChildren() {
			first := firstChildren.at(node.base)
			next, *first = *first, 0 // so that no damage can lead in a circle
		}
		for ; next == 0; path, key = path[:len(path)-1], key[:len(key)-1] {
			if len(path) == 0 {
				return nil
			}
			next = siblings[path[len(path)-1]-1]
		}
		var symbol Symbol
		symbol, node = t.cell(int64(next - 1))
		path, key = append(path, next), append(key, symbol)
	}
}
