package trie

import (
	"encoding/binary"
	"iter"
	"math/bits"

	"github.com/stele-mt/stele/binfmt"
)

// With a large alphabet up to half the cells are empty, and many others are leaves,
// which need no base. No cell needs a value if the keys are numbered in the order of
// their cells. So for each group of 64 cells a packed trie has two masks, of those that
// end a key and of those with children, and counts of what comes before the group.
// Counting bits then gives a cell's value, and the places of its symbol and its base in
// two dense arrays.

const (
	groupCells = 64
	groupSize  = 32
)

type group struct {
	keys, parents                          uint64 // a bit for each cell
	keysBefore, parentsBefore, nodesBefore uint32
}

type packedCells struct {
	groups         binfmt.Section
	symbols, bases binfmt.Packed
	bias           uint32 // is added to the bases, so that none is negative
}

// nodes yields what the cells that are in use hold, in order.
func (t *Trie) nodes() iter.Seq2[Symbol, Node] {
	return func(yield func(Symbol, Node) bool) {
		for position := range t.Cells() {
			if symbol, node := t.cell(position); node != (Node{}) && !yield(symbol, node) {
				return
			}
		}
	}
}

// Pack writes the trie as three sections whose names start with name. It drops
// the values: the keys are numbered from 0 in the order that Keys.Each gives them.
func (t *Trie) Pack(file *binfmt.Writer, name string) {
	var largest Symbol
	for symbol := range t.nodes() {
		largest = max(largest, symbol)
	}
	width := binfmt.Width(largest)
	file.WritePacked(name+".symbols", width, func(yield func(uint64) bool) {
		for symbol := range t.nodes() {
			if !yield(uint64(symbol)) {
				return
			}
		}
	})
	file.WritePacked(name+".bases", binfmt.Width(t.count+1<<width), func(yield func(uint64) bool) {
		for _, node := range t.nodes() {
			if node.HasChildren() && !yield(uint64(node.base+1<<width)) {
				return
			}
		}
	})
	t.writeGroups(file, name+".groups")
}

func (t *Trie) writeGroups(file *binfmt.Writer, name string) {
	file.Section(name)
	var g group
	var stored []byte
	for first := int64(0); first < t.Cells(); first += groupCells {
		g.keys, g.parents = 0, 0
		for i := range min(groupCells, t.Cells()-first) {
			_, node := t.cell(first + i)
			g.keys |= uint64(min(node.value, 1)) << i
			g.parents |= uint64(min(node.base, 1)) << i
		}
		stored = stored[:0]
		for _, word := range [...]uint64{g.keys, g.parents, uint64(g.keysBefore) | uint64(g.parentsBefore)<<32, uint64(g.nodesBefore)} {
			stored = binary.LittleEndian.AppendUint64(stored, word)
		}
		file.Append(stored)
		g.keysBefore += ones(g.keys)
		g.parentsBefore += ones(g.parents)
		g.nodesBefore += ones(g.keys | g.parents)
	}
	file.Append(binary.LittleEndian.AppendUint64(nil, uint64(t.count)))
}

func ones(mask uint64) uint32 { return uint32(bits.OnesCount64(mask)) }

// OpenPacked reads the trie that Pack wrote.
func OpenPacked(file *binfmt.File, name string) Trie {
	cells := &packedCells{groups: file.Section(name + ".groups"), symbols: file.Packed(name + ".symbols"), bases: file.Packed(name + ".bases")}
	cells.bias = 1 << cells.symbols.Width()
	t := Trie{packed: cells, count: int64(cells.groups.Uint64(cells.groups.Size()-8) % maxCells)}
	_, t.root = t.cell(t.count)
	return t
}

// group returns the group of a cell, and the cell's bit in its masks.
func (c *packedCells) group(position int64) (group, uint64) {
	at := position / groupCells * groupSize
	stored := c.groups.Bytes(at, at+groupSize)
	if len(stored) < groupSize {
		return group{}, 0
	}
	le := binary.LittleEndian
	return group{le.Uint64(stored), le.Uint64(stored[8:]), le.Uint32(stored[16:]), le.Uint32(stored[20:]), le.Uint32(stored[24:])},
		1 << (position & (groupCells - 1))
}

func (c *packedCells) cell(position int64) (symbol Symbol, node Node) {
	g, bit := c.group(position)
	if (g.keys|g.parents)&bit == 0 {
		return 0, Node{}
	}
	if g.keys&bit != 0 {
		node.value = g.keysBefore + ones(g.keys&(bit-1)) + 1
	}
	if g.parents&bit != 0 {
		node.base = uint32(c.bases.Get(uint64(g.parentsBefore+ones(g.parents&(bit-1))))) - c.bias
	}
	return Symbol(c.symbols.Get(uint64(g.nodesBefore + ones((g.keys|g.parents)&(bit-1))))), node
}
