// Package trie is a double-array trie over symbol ids, built in bounded memory
// from sorted keys and read from a mapped file.
//
// The child of a node by symbol s is the cell at the node's base plus s. No two
// nodes share a base, so a cell need only store its own symbol to prove whose
// child it is. That lets the builder place children before their parent, and
// write each cell once.
//
// A Builder writes plain cells of 12 bytes. Pack turns them into about 4.
package trie

import (
	"github.com/stele-mt/stele/binfmt"
)

// Symbol is one element of a key.
type Symbol = uint32

const cellSize = 12 // symbol+1, base, value+1

// Node is a key prefix that the trie holds.
type Node struct{ base, value uint32 }

// HasChildren reports whether longer keys start with this prefix.
func (n Node) HasChildren() bool { return n.base != 0 }

// Value returns the value stored for the prefix, if it is a whole key.
func (n Node) Value() (uint32, bool) { return n.value - 1, n.value != 0 }

// Trie is a stored trie, safe for concurrent use.
type Trie struct {
	count  int64 // of cells before the root's
	root   Node
	plain  binfmt.Section
	packed *packedCells // in place of plain
}

// Open reads the trie that a Builder wrote to the section.
func Open(cells binfmt.Section) Trie {
	t := Trie{plain: cells, count: cells.Size()/cellSize - 1}
	t.root = t.nodeAt(t.count)
	return t
}

// Root returns the empty prefix.
func (t *Trie) Root() Node { return t.root }

// Cells returns the number of cells, used or not.
func (t *Trie) Cells() int64 { return t.count + 1 }

// checkAt returns 1 + the symbol of a cell, or 0 if it is empty.
func (t *Trie) checkAt(position int64) uint32 {
	if t.packed != nil {
		return uint32(t.packed.checks.Get(uint64(position)))
	}
	return uint32(t.plain.Uint64(position * cellSize))
}

func (t *Trie) nodeAt(position int64) Node {
	if t.packed != nil {
		return t.packed.nodeAt(position)
	}
	fields := t.plain.Uint64(position*cellSize + 4)
	return Node{base: uint32(fields), value: uint32(fields >> 32)}
}

// Child extends a prefix by one symbol.
func (t *Trie) Child(parent Node, symbol Symbol) (Node, bool) {
	position := int64(parent.base + symbol) // wraps, so bases can be negative
	if parent.base == 0 || position >= t.count || t.checkAt(position)-1 != symbol {
		return Node{}, false
	}
	return t.nodeAt(position), true
}

// Find returns the value of a key.
func (t *Trie) Find(key []Symbol) (uint32, bool) {
	node := t.root
	for _, symbol := range key {
		node, _ = t.Child(node, symbol)
	}
	return node.Value()
}
