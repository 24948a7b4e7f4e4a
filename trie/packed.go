package trie

import (
	"encoding/binary"
	"math/bits"

	"github.com/stele-mt/stele/binfmt"
)

// Most cells are leaves and need no base, and no cell needs a value if the keys
// are numbered in the order of their cells. So a packed trie keeps only the symbol
// of every cell. For each group of 64 cells it has two masks, of those that end a
// key and of those with children, and how many of each kind come before the group.
// Counting bits then gives a cell's value, and the place of its base in a dense array.

const (
	groupCells = 64
	groupSize  = 24 // the two masks, and the two counts
)

type packedCells struct {
	checks, bases binfmt.Packed
	groups        binfmt.Section
	bias          uint32 // is added to the bases, so that none is negative
}

// Pack writes the trie as three sections whose names start with name. It drops
// the values: the keys are numbered from 0 in the order that Keys.Each gives them.
func (t *Trie) Pack(file *binfmt.Writer, name string) {
	var largest uint32
	for position := range t.Cells() {
		largest = max(largest, t.checkAt(position))
	}
	width := binfmt.Width(largest)
	file.WritePacked(name+".checks", width, func(yield func(uint64) bool) {
		for position := int64(0); position < t.Cells() && yield(uint64(t.checkAt(position))); position++ {
		}
	})
	file.WritePacked(name+".bases", binfmt.Width(t.count+1<<width), func(yield func(uint64) bool) {
		for position := range t.Cells() {
			if node := t.nodeAt(position); node.HasChildren() && !yield(uint64(node.base+1<<width)) {
				return
			}
		}
	})
	t.writeGroups(file, name+".groups")
}

func (t *Trie) writeGroups(file *binfmt.Writer, name string) {
	file.Section(name)
	var counts uint64
	for first := int64(0); first < t.Cells(); first += groupCells {
		var keys, parents uint64
		for i := range min(groupCells, t.Cells()-first) {
			node := t.nodeAt(first + i)
			keys |= uint64(min(node.value, 1)) << i
			parents |= uint64(min(node.base, 1)) << i
		}
		var group [groupSize]byte
		binary.LittleEndian.PutUint64(group[0:], keys)
		binary.LittleEndian.PutUint64(group[8:], parents)
		binary.LittleEndian.PutUint64(group[16:], counts)
		file.Append(group[:])
		counts += uint64(bits.OnesCount64(keys)) | uint64(bits.OnesCount64(parents))<<32
	}
}

// OpenPacked reads the trie that Pack wrote.
func OpenPacked(file *binfmt.File, name string) Trie {
	cells := &packedCells{checks: file.Packed(name + ".checks"), bases: file.Packed(name + ".bases"), groups: file.Section(name + ".groups")}
	cells.bias = 1 << cells.checks.Width()
	t := Trie{packed: cells, count: cells.checks.Len() - 1}
	t.root = t.nodeAt(t.count)
	return t
}

func (c *packedCells) nodeAt(position int64) (node Node) {
	group, bit := position/groupCells*groupSize, uint64(1)<<(position&(groupCells-1))
	keys, parents, counts := c.groups.Uint64(group), c.groups.Uint64(group+8), c.groups.Uint64(group+16)
	if keys&bit != 0 {
		node.value = uint32(counts) + uint32(bits.OnesCount64(keys&(bit-1))) + 1
	}
	if parents&bit != 0 {
		node.base = uint32(c.bases.Get(counts>>32+uint64(bits.OnesCount64(parents&(bit-1))))) - c.bias
	}
	return node
}
