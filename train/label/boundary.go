package label

import (
	"context"
	"strconv"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/tree"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/internal/wordclass"
)

// boundary labels a target span with the tags of its first and last word
// (Zollmann and Vogel 2011). A word's tag is the lowest node over it alone.
type boundary struct {
	annotation
	sizeAware bool
}

// induceTags tags each word with its class.
func induceTags(ctx context.Context, text *corpus.Text, classes int) (annotation, error) {
	classOf, err := wordclass.Induce(ctx, text, classes)
	if err != nil {
		return annotation{}, err
	}
	tagged := annotation{make([]tree.Tree, text.Len()), new(grammar.Vocabulary)}
	for class := range classes {
		tagged.labels.Add("C" + strconv.Itoa(class))
	}
	for n := range tagged.trees {
		if words := text.Sentence(n); len(words) <= corpus.MaxWords {
			tagged.trees[n] = make(tree.Tree, len(words))
			for i, word := range words {
				tagged.trees[n][i] = tree.Node{Label: classOf[word], Start: uint16(i), End: uint16(i + 1)}
			}
		}
	}
	return tagged, nil
}

func (b *boundary) view() view { return &boundaryView{boundary: b} }

const untagged = -1

type boundaryView struct {
	*boundary
	tags []int32
}

func (v *boundaryView) load(n int, pairs *pairTable) {
	v.tags = v.tags[:0]
	for range pairs.target.length() {
		v.tags = append(v.tags, untagged)
	}
	for _, node := range v.trees[n] {
		if node.End-node.Start == 1 {
			v.tags[node.Start] = node.Label
		}
	}
}

func (v *boundaryView) appendLabels(labels []tree.Category, _, target Span) []tree.Category {
	label := tree.Category{Form: tree.Dash, A: v.tags[target.Start], B: v.tags[target.End-1]}
	switch size := target.End - target.Start; {
	case label.A == untagged || label.B == untagged:
		label = tree.Category{Form: tree.Fail}
	case v.sizeAware && size == 1:
		label = tree.Category{A: label.A}
	case v.sizeAware && size > 2:
		label.Form = tree.Dots
	}
	return append(labels, label)
}
