package force

import (
	"cmp"
	"slices"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/model"
)

// The top-down half of the second parse starts from the whole pair, and so
// builds nodes and edges only for the spans that some derivation uses.

// maxDistributions is how many distributions over labels one pair of spans keeps
// apart under preference matching. Edges with any other join its best node.
const maxDistributions = 16

// allRounds asks for a span's nodes however many unary rules are on top.
const allRounds = -1

// item is a source cell with one of its target spans.
type item struct{ cell, start, end int32 }

// slot is the filler of one gap.
type slot struct {
	item
	nodes extent // in Parser.lists
}

// split is one way to lay a pattern over a target span.
type split struct {
	side, pattern int32
	match         int32 // or -1 for a unary rule
	slots         extent
}

// labeledEdge is an edge that has no node yet.
type labeledEdge struct {
	chart.Edge
	label grammar.Label
}

// builder is the scratch for building a forest.
type builder struct {
	built  []extent        // by span and round: its nodes in lists, once first is not 0
	lists  []int32         // of nodes
	labels []grammar.Label // by node

	splits []split // a stack, as are the slots
	slots  []slot
	trial  []slot // the split being laid out

	edges   []labeledEdge
	fillers []int32
	scratch []grammar.Label
}

func (p *Parser) rounds() int32 {
	if len(p.sentence.Chart.Unary) == 0 {
		return 1
	}
	return int32(p.sentence.UnaryDepth) + 2
}

// build reports whether it finished within the limits.
func (p *Parser) build(root item) bool {
	p.built, p.lists, p.labels = flat.Zeroed(p.built, int(p.spans*p.rounds())), append(p.lists[:0], 0), append(p.labels[:0], 0)
	if nodes := within(p.lists, p.nodesOf(root, allRounds)); len(nodes) > 0 && !p.exhausted() {
		p.Forest.Root = nodes[0]
	}
	return !p.exhausted()
}

// exhausted reports whether the pair has passed a limit, now or before.
func (p *Parser) exhausted() bool {
	if len(p.Forest.Edges)+len(p.edges)+len(p.splits) > MaxEdges {
		p.work = maxWork + 1
	}
	return p.work > maxWork
}

// nodesOf returns the nodes of an item that have the given number of unary rules on top.
func (p *Parser) nodesOf(it item, round int32) extent {
	r, rounds := p.row(it.cell, it.start), p.rounds()
	if rounds == 1 {
		round = 0
	}
	at := (r.first+r.ends.and(before(it.end)).count())*rounds + round + min(rounds-1, 1)
	if p.built[at].first == 0 {
		if round == allRounds {
			p.built[at] = p.gatherRounds(it)
		} else {
			p.built[at] = p.buildNodes(it, round)
		}
	}
	return p.built[at]
}

func (p *Parser) gatherRounds(it item) extent {
	var nodes []int32
	for round := range p.rounds() - 1 {
		if round == 0 || !p.sentence.Chart.Cells[it.cell].IsGoal() {
			found := p.nodesOf(it, round)
			nodes = append(nodes, within(p.lists, found)...)
		}
	}
	p.lists = append(p.lists, nodes...)
	return extent{int32(len(p.lists) - len(nodes)), int32(len(p.lists))}
}

func (p *Parser) buildNodes(it item, round int32) extent {
	firstSplit, firstSlot := len(p.splits), len(p.slots)
	if !p.exhausted() {
		p.findSplits(it, round)
	}
	for i, end := firstSlot, len(p.slots); i < end; i++ {
		nodes := p.nodesOf(p.slots[i].item, round-1) // which is allRounds below an ordinary rule
		p.slots[i].nodes = nodes
	}
	for _, s := range p.splits[firstSplit:] {
		slots := within(p.slots, s.slots)
		for c := p.patterns[s.pattern].rules; c != 0; c = p.candidates[c].next {
			if p.candidates[c].rule == 0 {
				p.adopt(&p.candidates[c], it.cell, s)
			}
			rule := p.candidates[c].rule
			p.addEdges(rule, slots, p.sentence.Rules[rule].Score)
		}
	}
	p.splits, p.slots = p.splits[:firstSplit], p.slots[:firstSlot]
	first := int32(len(p.lists))
	p.addNodes(p.sentence.Chart.Cells[it.cell])
	return extent{first, int32(len(p.lists))}
}

func (p *Parser) findSplits(it item, round int32) {
	c := &p.sentence.Chart
	try := func(s split, gaps []int32) {
		if len(p.trial) < len(gaps) {
			p.trial = make([]slot, len(gaps))
		}
		p.layOut(s, within(p.elements, p.patterns[s.pattern].elements), gaps, it.start, it.end)
	}
	if round > 0 {
		for _, side := range c.Unary {
			for patterns := p.patternsOf(side); patterns.first < patterns.end; patterns.first++ {
				try(split{side: side, pattern: patterns.first, match: -1}, []int32{it.cell})
			}
		}
		return
	}
	start, end, uses := only(it.start), only(it.end), within(p.uses, p.yields[it.cell].uses)
	p.work += len(uses)
	for i := range uses {
		if u := &uses[i]; u.starts.meets(start) && u.ends.meets(end) {
			m := c.Matches[u.match]
			try(split{side: m.Side, pattern: u.pattern, match: u.match}, c.GapsOf(m))
		}
	}
}

// layOut pushes a split for each way that the elements can reach from at to end.
func (p *Parser) layOut(s split, elements []element, gaps []int32, at, end int32) {
	p.work++
	for len(elements) > 0 && elements[0].length > 0 {
		if !elements[0].starts.meets(only(at)) {
			return
		}
		at, elements = at+elements[0].length, elements[1:]
	}
	if len(elements) == 0 {
		if at == end {
			s.slots = extent{int32(len(p.slots)), int32(len(p.slots) + len(gaps))}
			p.splits, p.slots = append(p.splits, s), append(p.slots, p.trial[:len(gaps)]...)
		}
		return
	}
	gap, rest := elements[0].gap, elements[1:]
	cell := gaps[gap]
	if !p.yields[cell].starts.meets(only(at)) || p.exhausted() {
		return
	}
	ends := p.row(cell, at).ends
	switch {
	case len(rest) == 0:
		ends = ends.and(only(end))
	case len(rest) == 1 && rest[0].length > 0:
		ends = ends.and(only(end).earlier(rest[0].length))
	case rest[0].length == 0:
		ends = ends.and(p.yields[gaps[rest[0].gap]].starts)
	default:
		ends = ends.and(rest[0].starts)
	}
	for ends = ends.and(before(end + 1)); !ends.empty(); {
		var next int32
		next, ends = ends.pop()
		p.trial[gap].item = item{cell, at, next}
		p.layOut(s, rest, gaps, next, end)
	}
}

// addEdges adds an edge for each way to fill the slots that are left after p.fillers.
func (p *Parser) addEdges(rule int32, slots []slot, total float32) {
	s, gap := p.sentence, len(p.fillers)
	r := &s.Rules[rule]
	if gap == len(slots) {
		p.addEdge(rule, r, total)
		return
	}
	strict := s.Strict() && !s.IsBuiltin(r)
	for _, node := range within(p.lists, slots[gap].nodes) {
		if p.work++; strict && p.labels[node] != s.GapsOf(r)[gap] && p.labels[node] != grammar.Unknown || p.exhausted() {
			continue
		}
		p.fillers = append(p.fillers, node)
		p.addEdges(rule, slots, total+p.Forest.Nodes[node].Score)
		p.fillers = p.fillers[:gap]
	}
}

func (p *Parser) addEdge(rule int32, r *rules.Rule, total float32) {
	s, f, label := p.sentence, &p.Forest, r.LHS
	if len(s.Features.Stateful) > 0 { // soft matching or preferences, neither of which looks at spans
		a := s.Application(rule, feature.Span{})
		for _, node := range p.fillers {
			a.Fillers = append(a.Fillers, feature.Filler{State: feature.State(p.labels[node])})
		}
		state, change := s.Features.Apply(a)
		label, total = grammar.Label(state), total+change
	}
	p.edges = append(p.edges, labeledEdge{chart.Edge{Rule: rule, Tails: int32(len(f.Tails)), Arity: r.Arity, Score: total}, label})
	f.Tails = append(f.Tails, p.fillers...)
}

// addNodes turns p.edges into one node for each label that later rules can tell apart.
func (p *Parser) addNodes(cell chart.Cell) {
	preferring := p.forcer.options.Match == model.Preference
	edges, apart := p.edges, p.sentence.Labeled || preferring
	p.edges = edges[:0]
	if preferring {
		p.limitDistributions(edges)
	}
	if apart {
		slices.SortStableFunc(edges, func(a, b labeledEdge) int { return cmp.Compare(a.label, b.label) })
	}
	f := &p.Forest
	for len(edges) > 0 {
		first, best, label := len(f.Edges), len(f.Edges), edges[0].label
		for ; len(edges) > 0 && (!apart || edges[0].label == label); edges = edges[1:] {
			if f.Edges = append(f.Edges, edges[0].Edge); edges[0].Score > f.Edges[best].Score {
				best = len(f.Edges) - 1
			}
		}
		f.Edges[first], f.Edges[best] = f.Edges[best], f.Edges[first]
		p.lists, p.labels = append(p.lists, int32(len(f.Nodes))), append(p.labels, label)
		f.Nodes = append(f.Nodes, chart.Node{
			Start: cell.Start, End: cell.End, FirstEdge: int32(first), LastEdge: int32(len(f.Edges)), Score: f.Edges[first].Score,
		})
	}
}

func (p *Parser) limitDistributions(edges []labeledEdge) {
	slices.SortStableFunc(edges, func(a, b labeledEdge) int { return cmp.Compare(b.Score, a.Score) })
	kept := p.scratch[:0]
	for i := range edges {
		switch label := edges[i].label; {
		case slices.Contains(kept, label):
		case len(kept) < maxDistributions:
			kept = append(kept, label)
		default:
			edges[i].label = kept[0]
		}
	}
	p.scratch = kept
}
