package eval

// ngrams is a trie of the n-grams of some references. Node 0 is the empty one.
type ngrams[T comparable] struct {
	order    int
	children map[ngramEdge[T]]int32
	most     []int32 // by node: the largest count in one reference
}

type ngramEdge[T comparable] struct {
	prefix int32
	last   T
}

func newNgrams[T comparable](order int, references ...[]T) *ngrams[T] {
	g := &ngrams[T]{order, make(map[ngramEdge[T]]int32, order*len(references[0])), []int32{0}}
	counts := []int32{0}
	for _, text := range references {
		clear(counts)
		for start := range text {
			node := int32(0)
			for _, symbol := range text[start:min(start+order, len(text))] {
				edge := ngramEdge[T]{node, symbol}
				if node = g.children[edge]; node == 0 {
					node = int32(len(g.most))
					g.children[edge] = node
					g.most, counts = append(g.most, 0), append(counts, 0)
				}
				counts[node]++
				g.most[node] = max(g.most[node], counts[node])
			}
		}
	}
	return g
}

// match visits the n-grams of text, each at most as often as one reference has it.
func (g *ngrams[T]) match(text []T, visit func(ngram []T)) {
	used := make([]int32, len(g.most))
	for start := range text {
		node := int32(0)
		for end := start; end < min(start+g.order, len(text)); end++ {
			if node = g.children[ngramEdge[T]{node, text[end]}]; node == 0 {
				break
			}
			if used[node]++; used[node] <= g.most[node] {
				visit(text[start : end+1])
			}
		}
	}
}

// ngramCount returns how many n-grams a text of the given length has.
func ngramCount(length, n int) int { return max(length-n+1, 0) }
