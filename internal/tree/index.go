package tree

import (
	"iter"
	"slices"

	"github.com/stele-mt/stele/internal/flat"
)

// Index finds the nodes of one tree by their spans. The zero value is ready to
// Load, and reuses its storage for each tree.
type Index struct {
	byStart, byEnd      Tree
	firstStart, lastEnd []int // for each position, where its nodes begin in byStart and end in byEnd
}

// Load indexes the tree of a sentence with the given number of words. It keeps t.
func (x *Index) Load(t Tree, words int) {
	x.byStart = t
	x.byEnd = append(x.byEnd[:0], t...)
	x.firstStart, x.lastEnd = flat.Zeroed(x.firstStart, words+2), flat.Zeroed(x.lastEnd, words+2)
	for _, node := range t {
		x.firstStart[int(node.Start)+1]++
		x.lastEnd[int(node.End)+1]++
	}
	for i := 1; i < words+2; i++ {
		x.firstStart[i] += x.firstStart[i-1]
		x.lastEnd[i] += x.lastEnd[i-1]
	}
	for _, node := range t {
		x.byEnd[x.lastEnd[node.End]] = node
		x.lastEnd[node.End]++
	}
}

// From returns the nodes that start at a position, widest first.
func (x *Index) From(start int) []Node { return x.byStart[x.firstStart[start]:x.firstStart[start+1]] }

// to returns the nodes that end at a position after the first, widest first.
func (x *Index) to(end int) []Node { return x.byEnd[x.lastEnd[end-1]:x.lastEnd[end]] }

// At returns the nodes over exactly the given words, top-down.
func (x *Index) At(start, end int) []Node {
	nodes := x.From(start)
	for len(nodes) > 0 && int(nodes[0].End) > end {
		nodes = nodes[1:]
	}
	n := 0
	for n < len(nodes) && int(nodes[n].End) == end {
		n++
	}
	return nodes[:n]
}

// Sums yields the adjacent nodes that together cover a span, narrowest left node first.
func (x *Index) Sums(start, end int) iter.Seq2[Node, Node] {
	return func(yield func(left, right Node) bool) {
		for _, left := range slices.Backward(x.From(start)) {
			if int(left.End) >= end {
				return
			}
			for _, right := range x.At(int(left.End), end) {
				if !yield(left, right) {
					return
				}
			}
		}
	}
}

// DoubleSums yields the three adjacent nodes that together cover a span,
// narrowest first node first, and then narrowest second.
func (x *Index) DoubleSums(start, end int) iter.Seq[Category] {
	return func(yield func(Category) bool) {
		for _, first := range slices.Backward(x.From(start)) {
			if int(first.End) >= end {
				return
			}
			for second, third := range x.Sums(int(first.End), end) {
				if !yield(Category{DoublePlus, first.Label, second.Label, third.Label}) {
					return
				}
			}
		}
	}
}

// LackingRight yields the nodes that are the span plus one node on its right, narrowest first.
func (x *Index) LackingRight(start, end int) iter.Seq2[Node, Node] {
	return func(yield func(whole, missing Node) bool) {
		for _, whole := range slices.Backward(x.From(start)) {
			if int(whole.End) <= end {
				continue
			}
			for _, missing := range x.At(end, int(whole.End)) {
				if !yield(whole, missing) {
					return
				}
			}
		}
	}
}

// LackingLeft yields the nodes that are the span plus one node on its left, narrowest first.
func (x *Index) LackingLeft(start, end int) iter.Seq2[Node, Node] {
	return func(yield func(whole, missing Node) bool) {
		for _, whole := range slices.Backward(x.to(end)) {
			if int(whole.Start) >= start {
				continue
			}
			for _, missing := range x.At(int(whole.Start), start) {
				if !yield(whole, missing) {
					return
				}
			}
		}
	}
}

// AppendAll appends the label chart's entry for a span: each distinct label
// that applies among A, A+B, A+B+C, A/B and A\B (A lacking B on its left).
// Each member of a unary chain counts as a node. The label X, which every span
// has, is left to the caller.
func (x *Index) AppendAll(labels []Category, start, end int) []Category {
	before := len(labels)
	add := func(c Category) {
		if !slices.Contains(labels[before:], c) {
			labels = append(labels, c)
		}
	}
	for _, node := range x.At(start, end) {
		add(Category{A: node.Label})
	}
	for left, right := range x.Sums(start, end) {
		add(Category{Form: Plus, A: left.Label, B: right.Label})
	}
	for sum := range x.DoubleSums(start, end) {
		add(sum)
	}
	for whole, missing := range x.LackingRight(start, end) {
		add(Category{Form: Slash, A: whole.Label, B: missing.Label})
	}
	for whole, missing := range x.LackingLeft(start, end) {
		add(Category{Form: Backslash, A: whole.Label, B: missing.Label})
	}
	return labels
}
