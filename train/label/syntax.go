package label

import (
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/tree"
)

// syntax labels a target span with each node over it, and leaves other spans
// unextractable (Hoang, Koehn and Lopez 2009). Binarisation and relaxation add
// nodes, so that more spans have one.
type syntax struct {
	annotation
	binarize Direction
	relax    int
	virtual  []int32 // for each label A of the trees, the label ^A
}

func newSyntax(parsed annotation, options Options) *syntax {
	s := &syntax{annotation: annotation{parsed.trees, new(grammar.Vocabulary)}, binarize: options.Binarize, relax: options.Relax}
	for _, name := range parsed.labels.All() {
		s.labels.Add(name)
	}
	for _, name := range parsed.labels.All() {
		s.virtual = append(s.virtual, s.labels.Add("^"+name))
	}
	return s
}

func (s *syntax) view() view { return &syntaxView{syntax: s} }

type syntaxView struct {
	*syntax
	failed   bool
	children []tree.Node

	nodes     tree.Tree // those of the parse and of its binarisation
	nodeIndex tree.Index

	relaxed       tree.Tree // the nodes of level 1, whose labels are indices in relaxedLabels
	relaxedIndex  tree.Index
	relaxedLabels []tree.Category
}

// bareWord labels a child that is a word with no node of its own.
const bareWord = -1

func (v *syntaxView) load(n int, pairs *pairTable) {
	parse, words := v.trees[n], pairs.target.length()
	v.failed = len(parse) == 0
	v.nodeIndex.Load(parse, words)
	v.nodes, v.relaxed, v.relaxedLabels = append(v.nodes[:0], parse...), v.relaxed[:0], v.relaxedLabels[:0]
	for chain := range parse.Chains() {
		parent := chain[len(chain)-1]
		v.findChildren(parent)
		v.addVirtualNodes(parent)
		if v.relax >= 1 {
			v.addRelaxedNodes(parent)
		}
	}
	v.nodes.Sort()
	v.nodeIndex.Load(v.nodes, words)
	v.relaxed.Sort()
	v.relaxedIndex.Load(v.relaxed, words)
}

func (v *syntaxView) findChildren(parent tree.Node) {
	v.children = v.children[:0]
	for start := parent.Start; start < parent.End; {
		child := tree.Node{Label: bareWord, Start: start, End: start + 1}
		for _, node := range v.nodeIndex.From(int(start)) {
			if node.End < parent.End || node.End == parent.End && start > parent.Start {
				child = node
				break
			}
		}
		v.children = append(v.children, child)
		start = child.End
	}
}

func (v *syntaxView) addVirtualNodes(parent tree.Node) {
	for k := 1; k < len(v.children)-1; k++ {
		switch label := v.virtual[parent.Label]; v.binarize {
		case Left:
			v.nodes = append(v.nodes, tree.Node{Label: label, Start: parent.Start, End: v.children[k].End})
		case Right:
			v.nodes = append(v.nodes, tree.Node{Label: label, Start: v.children[k].Start, End: parent.End})
		}
	}
}

func (v *syntaxView) addRelaxedNodes(parent tree.Node) {
	add := func(form tree.Form, a, b tree.Node, start, end uint16) {
		if a.Label != bareWord && b.Label != bareWord {
			v.relaxed = append(v.relaxed, tree.Node{Label: int32(len(v.relaxedLabels)), Start: start, End: end})
			v.relaxedLabels = append(v.relaxedLabels, tree.Category{Form: form, A: a.Label, B: b.Label})
		}
	}
	for k, right := range v.children[1:] {
		left := v.children[k]
		add(tree.Plus, left, right, left.Start, right.End)
	}
	if len(v.children) >= 3 {
		first, last := v.children[0], v.children[len(v.children)-1]
		add(tree.Backslash, parent, first, first.End, parent.End)
		add(tree.Slash, parent, last, parent.Start, last.Start)
	}
}

func (v *syntaxView) appendLabels(labels []tree.Category, _, target Span) []tree.Category {
	if v.failed {
		return append(labels, tree.Category{Form: tree.Fail})
	}
	before := len(labels)
	for _, node := range v.nodeIndex.At(target.Start, target.End) {
		labels = append(labels, tree.Category{A: node.Label})
	}
	for _, node := range v.relaxedIndex.At(target.Start, target.End) {
		labels = append(labels, v.relaxedLabels[node.Label])
	}
	if len(labels) > before || v.relax < 2 || target.End-target.Start < 2 {
		return labels
	}
	if label := v.looseLabel(target.Start, target.End); label.Form != tree.LooseFail || v.relax == maxRelax {
		labels = append(labels, label)
	}
	return labels
}

// looseLabel returns the first label of level 2 that applies.
func (v *syntaxView) looseLabel(start, end int) tree.Category {
	join := func(form tree.Form, a, b tree.Node) tree.Category {
		// The search finds the lowest of a's chain, but the topmost names it.
		return tree.Category{Form: form, A: v.nodeIndex.At(int(a.Start), int(a.End))[0].Label, B: b.Label}
	}
	for left, right := range v.nodeIndex.Sums(start, end) {
		return join(tree.LoosePlus, left, right)
	}
	for whole, missing := range v.nodeIndex.LackingRight(start, end) {
		return join(tree.LooseSlash, whole, missing)
	}
	for whole, missing := range v.nodeIndex.LackingLeft(start, end) {
		return join(tree.LooseBackslash, whole, missing)
	}
	return tree.Category{Form: tree.LooseFail}
}
