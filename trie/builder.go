package trie

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"slices"
)

const (
	// A search for room starts at most slack cells behind the last fit of a
	// family of that size, so holes that nothing fits are soon passed over.
	slack = 1 << 10
	// Holes further than window behind the latest fit are given up.
	window   = 1 << 20
	maxCells = 1 << 31
)

// Errors of Builder.
var (
	ErrOrder    = errors.New("trie keys are repeated or not sorted")
	ErrTooLarge = errors.New("the trie needs more than 2^31 cells")
)

type child struct {
	symbol Symbol
	node   Node
}

// Builder writes a trie. It holds one path of open nodes, a window of cells
// and two bits for each cell written.
type Builder struct {
	out io.Writer

	path     []child // the root, then the last key's nodes
	firsts   []int   // where the children of each node of path start
	children []child // finished nodes that await their parent

	cells      []byte // from position written onwards
	written    int64
	occupied   bitset
	takenBases bitset // offset by maxCells
	cursors    [34]int64
	err        error
}

// NewBuilder starts a trie that goes to out.
func NewBuilder(out io.Writer) *Builder {
	b := &Builder{out: out, path: make([]child, 1), firsts: make([]int, 1)}
	b.takenBases.set(maxCells) // base 0 means "no children"
	return b
}

// Add stores a key. Keys that share a prefix must be added one after another,
// as in any lexicographic order. Symbols and values are below 2^31.
func (b *Builder) Add(key []Symbol, value uint32) error {
	shared := 0
	for shared < len(key) && shared+1 < len(b.path) && b.path[shared+1].symbol == key[shared] {
		shared++
	}
	b.closeTo(shared + 1)
	for _, symbol := range key[shared:] {
		b.path = append(b.path, child{symbol: symbol})
		b.firsts = append(b.firsts, len(b.children))
	}
	last := &b.path[len(b.path)-1].node
	if last.value != 0 {
		b.err = ErrOrder
	}
	last.value = value + 1
	return b.err
}

// Finish writes the rest of the trie.
func (b *Builder) Finish() error {
	b.closeTo(0)
	if b.err != nil {
		return b.err
	}
	root := make([]byte, cellSize)
	putCell(root, b.children[0])
	_, err := b.out.Write(append(b.cells, root...))
	return err
}

func (b *Builder) closeTo(depth int) {
	for last := len(b.path) - 1; last >= depth; last-- {
		closed, first := b.path[last], b.firsts[last]
		if first < len(b.children) && b.err == nil {
			closed.node.base = b.place(b.children[first:])
		}
		b.children = append(b.children[:first], closed)
	}
	b.path, b.firsts = b.path[:depth], b.firsts[:depth]
}

// place gives a family of siblings their cells and returns their base.
func (b *Builder) place(family []child) uint32 {
	slices.SortFunc(family, func(x, y child) int { return cmp.Compare(x.symbol, y.symbol) })
	base := b.findBase(family)
	end := base + int64(family[len(family)-1].symbol) + 1
	if end >= maxCells {
		b.err = ErrTooLarge
		return 0
	}
	if missing := int(end-b.written)*cellSize - len(b.cells); missing > 0 {
		b.cells = append(b.cells, make([]byte, missing)...)
	}
	b.takenBases.set(base + maxCells)
	for i, member := range family {
		if i > 0 && member.symbol == family[i-1].symbol {
			b.err = ErrOrder
		}
		position := base + int64(member.symbol)
		b.occupied.set(position)
		putCell(b.cells[(position-b.written)*cellSize:], member)
	}
	b.flush()
	return uint32(base)
}

// findBase tries 64 bases at a time.
func (b *Builder) findBase(family []child) int64 {
	lowest, sizeClass := int64(family[0].symbol), bits.Len(uint(len(family)))
	for b.occupied.word(b.cursors[1]) == ^uint64(0) {
		b.cursors[1] += 64
	}
	for base := max(b.cursors[1], b.cursors[sizeClass]) - lowest; ; base += 64 {
		blocked := b.takenBases.word(base + maxCells)
		for i := 0; i < len(family) && blocked != ^uint64(0); i++ {
			blocked |= b.occupied.word(base + int64(family[i].symbol))
		}
		if blocked != ^uint64(0) {
			base += int64(bits.TrailingZeros64(^blocked))
			b.cursors[sizeClass] = max(b.cursors[sizeClass], base+lowest-slack)
			b.cursors[1] = max(b.cursors[1], base+lowest-window)
			return base
		}
	}
}

// flush writes the cells that no search will reach, once they are half of those held.
func (b *Builder) flush() {
	done := min(int(b.cursors[1]-b.written)*cellSize, len(b.cells))
	if done < 1<<16 || done < len(b.cells)/2 || b.err != nil {
		return
	}
	_, b.err = b.out.Write(b.cells[:done])
	b.cells = append(b.cells[:0], b.cells[done:]...)
	b.written += int64(done / cellSize)
}

func putCell(cell []byte, c child) {
	binary.LittleEndian.PutUint32(cell, c.symbol+1)
	binary.LittleEndian.PutUint32(cell[4:], c.node.base)
	binary.LittleEndian.PutUint32(cell[8:], c.node.value)
}
