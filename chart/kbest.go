package chart

import (
	"math/bits"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
)

// Yields gives the target sides of a forest's rules. Equal words must have
// equal symbols.
type Yields interface {
	Target(rule int32) []grammar.Symbol
}

// Step is one rule of a derivation. A derivation lists its steps in preorder,
// with the fillers of a rule in source order.
type Step struct {
	Rule       int32
	Start, End int32
	Arity      int32
	Size       int32 // of the subtree that starts here, in steps
}

// derivation is an edge with one ranked derivation of each tail.
type derivation struct {
	edge     int32
	children int32 // where they start in KBest.children
	score    float32
	next     int32 // the next best of the same node, once known
	yield    yieldHash
}

// ranked is the state of the enumeration at one node.
type ranked struct {
	best, last int32 // derivations
	unexpanded int32 // the one popped last, whose successors are not queued yet
	started    bool
	queue      Queue
}

// KBest lists the derivations of a forest best first, doing only the work that
// those asked for need (Huang and Chiang 2005, algorithm 3).
//
// To list distinct translations, every node drops each derivation whose yield
// it has already given. That is exact, since the better one can replace it anywhere.
type KBest struct {
	forest      *Forest
	yields      Yields
	stateOf     []int32 // by node; 0 is none yet
	states      []ranked
	derivations []derivation
	children    []int32
	seen        flat.Table
	current     int32
}

// Reset starts on a forest. With nil yields it lists every derivation.
func (k *KBest) Reset(forest *Forest, yields Yields) {
	k.forest, k.yields, k.current = forest, yields, 0
	k.stateOf = append(k.stateOf[:0], make([]int32, len(forest.Nodes))...)
	k.states = k.states[:0]
	k.newState()
	k.derivations, k.children = append(k.derivations[:0], derivation{}), k.children[:0]
	k.seen.Clear()
}

// Next appends the next best derivation of the root to steps, and returns them
// with its score. ok is false when none is left.
func (k *KBest) Next(steps []Step) (_ []Step, score float32, ok bool) {
	root := k.forest.Root
	if root == 0 {
		return steps, 0, false
	}
	var next int32
	if k.current == 0 {
		next = k.best(root)
	} else if next = k.after(root, k.current); next == 0 {
		return steps, 0, false
	}
	k.current = next
	return k.appendSteps(steps, root, next), k.derivations[next].score, true
}

func (k *KBest) appendSteps(steps []Step, node, id int32) []Step {
	d, at := k.derivations[id], len(steps)
	edge, n := &k.forest.Edges[d.edge], &k.forest.Nodes[node]
	steps = append(steps, Step{Rule: edge.Rule, Start: n.Start, End: n.End, Arity: edge.Arity})
	for i, tail := range k.forest.TailsOf(edge) {
		steps = k.appendSteps(steps, tail, k.children[int(d.children)+i])
	}
	steps[at].Size = int32(len(steps) - at)
	return steps
}

func (k *KBest) newState() int32 {
	if n := len(k.states); n < cap(k.states) {
		k.states = k.states[:n+1]
		k.states[n] = ranked{queue: k.states[n].queue[:0]}
	} else {
		k.states = append(k.states, ranked{})
	}
	return int32(len(k.states) - 1)
}

func (k *KBest) best(node int32) int32 {
	if k.stateOf[node] == 0 {
		edge := k.forest.Nodes[node].FirstEdge
		id := k.newDerivation(edge, -1, k.forest.Edges[edge].Score)
		k.complete(node, id)
		state := k.newState()
		k.stateOf[node] = state
		k.states[state].best, k.states[state].last, k.states[state].unexpanded = id, id, id
	}
	return k.states[k.stateOf[node]].best
}

func (k *KBest) newDerivation(edge, children int32, score float32) int32 {
	k.derivations = append(k.derivations, derivation{edge: edge, children: children, score: score})
	return int32(len(k.derivations) - 1)
}

// complete gives a derivation its children, if it is the best of its edge and
// has none yet, and reports whether its yield is new to the node.
func (k *KBest) complete(node, id int32) bool {
	edge := &k.forest.Edges[k.derivations[id].edge]
	if k.derivations[id].children < 0 {
		at := len(k.children)
		k.children = append(k.children, make([]int32, edge.Arity)...)
		for i, tail := range k.forest.TailsOf(edge) {
			child := k.best(tail)
			k.children[at+i] = child
		}
		k.derivations[id].children = int32(at)
	}
	if k.yields == nil {
		return true
	}
	yield := yieldHash{power: 1}
	for _, symbol := range k.yields.Target(edge.Rule) {
		if symbol.IsGap() {
			yield = yield.join(k.derivations[k.children[int(k.derivations[id].children)+symbol.GapIndex()]].yield)
		} else if symbol >= 0 {
			yield = yield.join(yieldHash{uint64(symbol) + 1, hashBase})
		}
	}
	k.derivations[id].yield = yield
	seen := k.seen.At(flat.Mix(yield.value, uint64(node)))
	isNew := *seen == 0
	*seen = 1
	return isNew
}

// after returns the derivation of node that ranks just below id, or 0.
func (k *KBest) after(node, id int32) int32 {
	state := k.stateOf[node]
	if id != k.states[state].last {
		return k.derivations[id].next
	}
	if s, n := &k.states[state], k.forest.Nodes[node]; !s.started {
		s.started = true
		for edge := n.FirstEdge + 1; edge < n.LastEdge; edge++ {
			score := k.forest.Edges[edge].Score
			s.queue.Push(score, k.newDerivation(edge, -1, score))
		}
	}
	for {
		k.expand(state)
		s := &k.states[state]
		if len(s.queue) == 0 {
			return 0
		}
		next := s.queue.Pop()
		s.unexpanded = next
		if k.complete(node, next) {
			k.derivations[id].next, k.states[state].last = next, next
			return next
		}
	}
}

// expand queues the successors of the derivation popped last. It advances a
// tail only while all earlier ones are at their best, so each has one parent.
func (k *KBest) expand(state int32) {
	id := k.states[state].unexpanded
	if id == 0 {
		return
	}
	k.states[state].unexpanded = 0
	d := k.derivations[id]
	tails := k.forest.TailsOf(&k.forest.Edges[d.edge])
	for i, tail := range tails {
		child := k.children[int(d.children)+i]
		if next := k.after(tail, child); next != 0 {
			at := len(k.children)
			k.children = append(k.children, k.children[d.children:int(d.children)+len(tails)]...)
			k.children[at+i] = next
			score := d.score + (k.derivations[next].score - k.derivations[child].score)
			k.states[state].queue.Push(score, k.newDerivation(d.edge, int32(at), score))
		}
		if child != k.best(tail) {
			break
		}
	}
}

// yieldHash is a string as a polynomial modulo a prime, so that the hash of two
// strings joined follows from theirs.
type yieldHash struct{ value, power uint64 }

const (
	hashPrime = 1<<61 - 1
	hashBase  = 0x1b873593cc9e2d51 % hashPrime
)

func (a yieldHash) join(b yieldHash) yieldHash {
	return yieldHash{reduce(multiply(a.value, b.power) + b.value), multiply(a.power, b.power)}
}

func multiply(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return reduce((high<<3 | low>>61) + low&hashPrime)
}

func reduce(x uint64) uint64 {
	if x >= hashPrime {
		x -= hashPrime
	}
	return x
}
