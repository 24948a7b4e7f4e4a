// Package trie is a double-array trie over symbol ids, built in bounded memory
// from sorted keys and read from a mapped file.
//
// The child of a node by symbol s is the cell at the node's base plus s. No two
// nodes share a base, so a cell need only store its own symbol to prove whose
// child it is. That lets the builder place children before their parent, and
// write each cell once.
//
// A Builder writes plain cells of 12 bytes. Pack turns them into 4 or 5 for each node.
package trie

import (
	"encoding/binary"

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
	_, t.root = t.cell(t.count)
	return t
}

// Root returns the empty prefix.
func (t *Trie) Root() Node { return t.root }

// Cells returns the number of cells, used or not.
func (t *Trie) Cells() int64 { return t.count + 1 }

// cell returns what a cell holds. An empty one holds the zero Node.
func (t *Trie) cell(position int64) (Symbol, Node) {
	if t.packed != nil {
		return t.packed.cell(position)
	}
	cell := t.plain.Bytes(position*cellSize, (position+1)*cellSize)
	if len(cell) < cellSize {
		return 0, Node{}
	}
	return binary.LittleEndian.Uint32(cell) - 1, Node{binary.LittleEndian.Uint32(cell[4:]), binary.LittleEndian.Uint32(cell[8:])}
}

// Child extends a prefix by one symbol.
func (t *Trie) Child(parent Node, symbol Symbol) (Node, bool) {
	position := int64(parent.base + symbol) // wraps, so bases can be negative
	if parent.base == 0 || position >= t.count {
		return Node{}, false
	}
	stored, child := t.cell(position)
	if stored != symbol || child == (Node{}) {
		return Node{}, false
	}
	return child, true
}

// Find returns the value of a key.
func (t *Trie) Find(key []Symbol) (uint32, bool) {
	node := t.root
	for _, symbol := range key {
		node, _ = t.Child(node, symbol)
	}
	return node.Value()
}
