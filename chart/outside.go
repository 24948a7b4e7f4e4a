package chart

// Outside returns, for each node, the sum over the contexts in which the root's
// derivations use it, times atRoot. inside is what Inside gave for the same
// values. It reuses the storage of sums.
//
// It tells through the sum, times atRoot, over the derivations that use each
// edge. If atRoot is one over the root's inside sum, that is the edge's expected count.
func Outside[T any, S Semiring[T]](f *Forest, s S, value func(edge int32) T, inside []T, atRoot T, through func(edge int32, sum T), sums []T) []T {
	sums = sums[:0]
	for range f.Nodes {
		sums = append(sums, s.Zero())
	}
	sums[f.Root] = atRoot
	for id := f.Root; id > 0; id-- {
		node, context := &f.Nodes[id], sums[id]
		for edge := node.FirstEdge; edge < node.LastEdge; edge++ {
			tails, left := f.TailsOf(&f.Edges[edge]), s.Times(context, value(edge))
			for k, tail := range tails {
				around := left
				for _, later := range tails[k+1:] {
					around = s.Times(around, inside[later])
				}
				sums[tail], left = s.Plus(sums[tail], around), s.Times(left, inside[tail])
			}
			through(edge, left)
		}
	}
	return sums
}
