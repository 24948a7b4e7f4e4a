package label

import (
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/tree"
)

// annotation is a tree for each target sentence, with the names of its nodes.
type annotation struct {
	trees  []tree.Tree
	labels *grammar.Vocabulary
}

func (a annotation) name(c tree.Category) string { return c.Name(a.labels) }

// samt labels a target span with a node, or with the first way to make it from
// nodes (Zollmann and Venugopal 2006). Its trees have one node for each span.
type samt struct {
	annotation
	doubleConcatenation bool
}

func newSAMT(parsed annotation, options Options) *samt {
	s := &samt{annotation{make([]tree.Tree, len(parsed.trees)), new(grammar.Vocabulary)}, options.DoubleConcatenation}
	var name []byte
	var collapsed tree.Tree
	for i, nodes := range parsed.trees {
		collapsed = collapsed[:0]
		for chain := range nodes.Chains() {
			switch options.Chains {
			case TopOfChain:
				chain = chain[:1]
			case BottomOfChain:
				chain = chain[len(chain)-1:]
			}
			name = name[:0]
			for _, node := range chain {
				name = append(append(name, ':'), parsed.labels.Name(node.Label)...)
			}
			collapsed = append(collapsed, tree.Node{Label: s.labels.AddBytes(name[1:]), Start: chain[0].Start, End: chain[0].End})
		}
		s.trees[i] = slices.Clone(collapsed)
	}
	return s
}

func (s *samt) view() view { return &samtView{samt: s} }

type samtView struct {
	*samt
	index tree.Index
}

func (v *samtView) load(n int, pairs *pairTable) { v.index.Load(v.trees[n], pairs.target.length()) }

func (v *samtView) appendLabels(labels []tree.Category, _, target Span) []tree.Category {
	start, end := target.Start, target.End
	if nodes := v.index.At(start, end); len(nodes) > 0 {
		return append(labels, tree.Category{A: nodes[0].Label})
	}
	for left, right := range v.index.Sums(start, end) {
		return append(labels, tree.Category{Form: tree.Plus, A: left.Label, B: right.Label})
	}
	for whole, missing := range v.index.LackingRight(start, end) {
		return append(labels, tree.Category{Form: tree.Slash, A: whole.Label, B: missing.Label})
	}
	for whole, missing := range v.index.LackingLeft(start, end) {
		return append(labels, tree.Category{Form: tree.Backslash, A: missing.Label, B: whole.Label})
	}
	if v.doubleConcatenation {
		for sum := range v.index.DoubleSums(start, end) {
			return append(labels, sum)
		}
	}
	return append(labels, tree.Category{Form: tree.Fail})
}
