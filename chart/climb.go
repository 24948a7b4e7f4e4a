package chart

import "github.com/stele-mt/stele/internal/flat"

// Climber looks for the best derivation of a forest under a score that the forest
// does not know, by hill climbing.
//
// It holds one chosen edge for each node, at first the best. The choices spell the
// current derivation. Next proposes that derivation with one choice changed, the
// changes that cost least in the forest first, and the caller may Accept it. So gains
// in different parts of a sentence add up, where a k-best list would need an entry
// for every combination of them.
type Climber struct {
	forest  *Forest
	nodes   []climbedNode
	changes []change
	queue   Queue // of changes

	version  int32  // of the current derivation; 0 before the first is accepted
	proposed change // not yet accepted
}

type climbedNode struct {
	choice  int32 // among its edges
	version int32 // of the last current derivation that had the node
}

type change struct{ node, choice int32 }

// Reset starts on a forest.
func (c *Climber) Reset(forest *Forest) {
	c.forest, c.nodes, c.version = forest, flat.Zeroed(c.nodes, len(forest.Nodes)), 0
	c.changes, c.queue = c.changes[:0], c.queue[:0]
	if forest.Root != 0 {
		c.enqueue(change{forest.Root, 0})
	}
}

func (c *Climber) enqueue(next change) {
	node := &c.forest.Nodes[next.node]
	c.queue.Push(c.forest.Edges[node.FirstEdge+next.choice].Score-node.Score, int32(len(c.changes)))
	c.changes = append(c.changes, next)
}

// Next appends a proposal to steps, and returns them with its score in the forest.
// The first is the forest's best derivation. ok is false when no change is left to try.
func (c *Climber) Next(steps []Step) (_ []Step, score float32, ok bool) {
	for len(c.queue) > 0 {
		c.proposed = c.changes[c.queue.Pop()]
		if c.nodes[c.proposed.node].version == c.version {
			steps, loss := c.appendSteps(steps, c.forest.Root)
			return steps, c.forest.Nodes[c.forest.Root].Score - loss, true
		}
	}
	return steps, 0, false
}

// appendSteps appends the proposal below a node, and returns how far it is behind that node's best.
func (c *Climber) appendSteps(steps []Step, id int32) (_ []Step, loss float32) {
	choice := c.nodes[id].choice
	if id == c.proposed.node {
		choice = c.proposed.choice
	}
	node, at := &c.forest.Nodes[id], len(steps)
	edge := &c.forest.Edges[node.FirstEdge+choice]
	steps, loss = append(steps, Step{Rule: edge.Rule, Start: node.Start, End: node.End, Arity: edge.Arity}), node.Score-edge.Score
	for _, tail := range c.forest.TailsOf(edge) {
		var below float32
		steps, below = c.appendSteps(steps, tail)
		loss += below
	}
	steps[at].Size = int32(len(steps) - at)
	return steps, loss
}

// Accept makes the last proposal the current derivation.
func (c *Climber) Accept() {
	c.nodes[c.proposed.node].choice = c.proposed.choice
	c.version++
	c.visit(c.forest.Root)
}

// visit marks the nodes of the current derivation, and queues the changes at those that are new to it.
func (c *Climber) visit(id int32) {
	node, climbed := &c.forest.Nodes[id], &c.nodes[id]
	if climbed.version == 0 {
		for choice := int32(1); choice < node.LastEdge-node.FirstEdge; choice++ {
			c.enqueue(change{id, choice})
		}
	}
	climbed.version = c.version
	for _, tail := range c.forest.TailsOf(&c.forest.Edges[node.FirstEdge+climbed.choice]) {
		c.visit(tail)
	}
}
