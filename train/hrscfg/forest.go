package hrscfg

import "github.com/stele-mt/stele/chart"

// forestBuilder builds the forest of one sentence pair at a time. Item k of the
// pair is node k+1. An edge's Rule is a slot: a place in the pair's list of rules.
type forestBuilder struct {
	chart.Forest
	values []chart.Wide // by edge

	ruleLister
	ids           []int32      // by slot: 1 + a place in Trainer.rules, or 0
	probabilities []chart.Wide // by slot
	firstNode     []int32      // by span
}

// parameters are the probabilities that one iteration uses.
type parameters struct {
	rules []chart.Wide // by id
	// unseen holds the two factors of an emission that no other part has, by the length of each side.
	unseen [2][MaxWords + 1]chart.Wide
}

// lookUp finds the pair's rules in tables that far exceed the processor's cache.
// In loops this short, it waits for several at once.
func (b *forestBuilder) lookUp(t *Trainer, s *sentence, p *parameters) {
	b.list(s)
	ids, probabilities := b.ids[:0], b.probabilities[:0]
	for _, r := range b.rules {
		ids = append(ids, t.ruleIDs.Get(uint64(r)))
	}
	for _, id := range ids {
		probabilities = append(probabilities, p.rules[id])
	}
	b.ids, b.probabilities = ids, probabilities
}

func (b *forestBuilder) build(t *Trainer, s *sentence, p *parameters) {
	b.Reset()
	b.lookUp(t, s, p)
	b.values, b.firstNode = b.values[:0], b.firstNode[:0]
	var slot int32
	for i := range s.spans {
		whole, firstSlot := &s.spans[i], slot
		b.firstNode = append(b.firstNode, int32(len(b.Nodes)))
		splits := b.splitsOf(whole)
		for from, to := range whole.targets() {
			unseen := chart.Scaled{}.Times(p.unseen[0][whole.end-whole.start], p.unseen[1][to-from])
			slot = firstSlot
			for range whole.nonterminals() {
				first, emitted := len(b.Edges), unseen
				if shared := t.emissions.shared[s.firstItem+len(b.Nodes)-1]; shared > 0 {
					emitted = chart.WideOf(shared)
				}
				b.addEdge(slot, chart.Scaled{}.Times(b.probabilities[slot], emitted))
				slot++
				for _, cut := range splits {
					slot = b.addSplit(slot, cut, from, to)
				}
				b.addNode(whole, first)
			}
		}
	}
	last, first := int32(len(s.spans)-1), len(b.Edges)
	whole := &s.spans[last]
	for label := range whole.labelCount {
		b.addEdge(slot+label, b.probabilities[slot+label], b.nodeOf(last, whole.wideStart, whole.wideEnd)+label)
	}
	b.Root = int32(len(b.Nodes))
	b.addNode(whole, first)
}

// nodeOf returns the first node of a span's phrase pair with the given target side.
func (b *forestBuilder) nodeOf(at int32, from, to uint8) int32 {
	s := &b.spans[at]
	return b.firstNode[at] + int32(s.pairAt(from, to)*s.nonterminals())
}

// addSplit adds the edges of a split whose rules start at firstSlot, and returns where they end.
func (b *forestBuilder) addSplit(firstSlot int32, s split, from, to uint8) (slot int32) {
	left, right, roles := &b.spans[s.left], &b.spans[s.right], childRoles(s.swap)
	first, second := b.inTarget(s)
	edges, tails, values := b.Edges, b.Tails, b.values
	for cut := first.coreEnd; cut <= second.coreStart; cut++ {
		leftNode, rightNode := int32(left.roleAt(roles[0]))*left.labelCount, int32(right.roleAt(roles[1]))*right.labelCount
		if s.swap {
			leftNode, rightNode = leftNode+b.nodeOf(s.left, cut, to), rightNode+b.nodeOf(s.right, from, cut)
		} else {
			leftNode, rightNode = leftNode+b.nodeOf(s.left, from, cut), rightNode+b.nodeOf(s.right, cut, to)
		}
		slot = firstSlot
		for i := range left.labelCount {
			for j := range right.labelCount {
				if probability := b.probabilities[slot]; !probability.IsZero() {
					edges = append(edges, chart.Edge{Rule: slot, Tails: int32(len(tails)), Arity: 2})
					tails, values = append(tails, leftNode+i, rightNode+j), append(values, probability)
				}
				slot++
			}
		}
	}
	b.Edges, b.Tails, b.values = edges, tails, values
	return slot
}

func (b *forestBuilder) addEdge(slot int32, value chart.Wide, tails ...int32) {
	b.Edges = append(b.Edges, chart.Edge{Rule: slot, Tails: int32(len(b.Tails)), Arity: int32(len(tails))})
	b.Tails, b.values = append(b.Tails, tails...), append(b.values, value)
}

func (b *forestBuilder) addNode(over *span, firstEdge int) {
	b.Nodes = append(b.Nodes, chart.Node{Start: int32(over.start), End: int32(over.end), FirstEdge: int32(firstEdge), LastEdge: int32(len(b.Edges))})
}
