package chart

// Node is a set of derivations that cover one span and that no later rule can
// tell apart.
type Node struct {
	Start, End          int32
	FirstEdge, LastEdge int32   // a half-open range of Forest.Edges
	Score               float32 // of its best derivation
}

// Edge is one use of a rule, with a node for each of its gaps.
type Edge struct {
	Rule         int32   // numbered by the search that made the forest
	Tails, Arity int32   // a range of Forest.Tails, in source order
	Score        float32 // of the best derivation that ends with this edge
}

// Forest is a hypergraph of derivations. A node comes after the tails of its
// edges, and its best edge comes first. Node 0 stands for none.
type Forest struct {
	Nodes []Node
	Edges []Edge
	Tails []int32
	Root  int32
}

// Reset empties the forest and keeps its storage.
func (f *Forest) Reset() {
	*f = Forest{Nodes: append(f.Nodes[:0], Node{}), Edges: f.Edges[:0], Tails: f.Tails[:0]}
}

// TailsOf returns the nodes that fill the gaps of an edge.
func (f *Forest) TailsOf(e *Edge) []int32 { return f.Tails[e.Tails : e.Tails+e.Arity] }

// Semiring is a way to combine the values of derivations.
type Semiring[T any] interface {
	Zero() T
	Plus(a, b T) T
	Times(a, b T) T
}

// Inside returns, for each node, the sum over its derivations of the product of
// the values of their edges. It reuses the storage of sums.
func Inside[T any, S Semiring[T]](f *Forest, s S, value func(edge int32) T, sums []T) []T {
	sums = sums[:0]
	for _, node := range f.Nodes {
		sum := s.Zero()
		for edge := node.FirstEdge; edge < node.LastEdge; edge++ {
			product := value(edge)
			for _, tail := range f.TailsOf(&f.Edges[edge]) {
				product = s.Times(product, sums[tail])
			}
			sum = s.Plus(sum, product)
		}
		sums = append(sums, sum)
	}
	return sums
}

// Real is the Semiring of ordinary sums and products.
type Real struct{}

// Zero returns 0.
func (Real) Zero() float64 { return 0 }

// Plus returns a + b.
func (Real) Plus(a, b float64) float64 { return a + b }

// Times returns a * b.
func (Real) Times(a, b float64) float64 { return a * b }

// Derivations returns how many derivations the root has.
func (f *Forest) Derivations() float64 {
	return Inside(f, Real{}, func(int32) float64 { return 1 }, nil)[f.Root]
}
