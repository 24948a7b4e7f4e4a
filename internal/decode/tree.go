package decode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/phrase"
)

// Tree is a synchronous derivation: a rule, and the trees that fill its gaps.
type Tree struct {
	Label string `json:"label"`
	// Start and End delimit the input words that it covers, as a half-open range.
	Start int `json:"start"`
	End   int `json:"end"`
	// Source and Target are the two sides of the rule.
	Source []Element `json:"source"`
	Target []Element `json:"target"`
	// Children fill the gaps, in source order.
	Children []*Tree `json:"children,omitempty"`
}

// Element is a word of a rule or, if Gap is not 0, a gap.
type Element struct {
	Word  string `json:"word,omitempty"`
	Gap   int    `json:"gap,omitempty"`   // 1 + the index of its filler among the children
	Label string `json:"label,omitempty"` // of the gap, which under soft matching need not be its filler's
}

// ChunkLabel is the label of a chunk in a Tree.
const ChunkLabel = "CHUNK"

// LearntLabel is the label of a rule that comes from a learnt pair.
const LearntLabel = "LEARNT"

// tree returns a derivation as a tree. The sentence markers are left out, and
// with them any rule that does no more than add one.
func (r *Reader) tree(steps []chart.Step) *Tree {
	s, a := r.sentence, r.application(steps)
	t := &Tree{Label: s.Labels.Name(int32(a.LHS)), Start: int(a.Start), End: int(a.End), Source: []Element{}, Target: []Element{}}
	if s.IsLearnt(a.ID) {
		t.Label = LearntLabel
	}
	labels, source, target := a.Gaps, s.AppendSource(nil, a), s.Target(a.ID)
	if len(target) > 0 && target[0] == grammar.Begin {
		source = source[1:]
	}
	var gaps []Element // the zero Element for one that is left out
	for _, word := range source {
		if word != "" {
			t.Source = append(t.Source, Element{Word: word})
		} else if k := len(gaps); k < len(labels) {
			gaps = append(gaps, Element{})
			if child := r.tree(filler(steps, k)); len(child.Source)+len(child.Target) > 0 {
				t.Children = append(t.Children, child)
				gaps[k] = Element{Gap: len(t.Children), Label: s.Labels.Name(int32(labels[k]))}
				t.Source = append(t.Source, gaps[k])
			}
		}
	}
	for _, symbol := range target {
		if symbol >= 0 {
			t.Target = append(t.Target, Element{Word: s.Lexicon.String(symbol)})
		} else if symbol.IsGap() && gaps[symbol.GapIndex()].Gap != 0 {
			t.Target = append(t.Target, gaps[symbol.GapIndex()])
		}
	}
	if len(t.Source) == 1 && len(t.Target) == 1 && len(labels) > 0 && labels[0] == grammar.Goal && gaps[0].Gap != 0 {
		return t.Children[0]
	}
	return t
}

// phraseTree returns a phrase-based derivation as one rule with a gap for each phrase
// or, in the chunk system, for each chunk, which in turn has a gap for each of its phrases.
func (r *Reader) phraseTree(steps []chart.Step) *Tree {
	var parts, chunk []*Tree
	phrases := phrase.Phrases(steps)
	for i := range phrases {
		chunk = append(chunk, r.tree(phrases[i:i+1]))
		if r.sentence.Model.Config.Phrases.Chunks != nil && (i+1 == len(phrases) || r.stacks.OpensChunk(steps, i+1)) {
			parts, chunk = append(parts, permutation(ChunkLabel, chunk)), nil
		}
	}
	return permutation(grammar.GoalName, append(parts, chunk...))
}

// permutation returns a tree over some parts, which come in the order of their translation.
func permutation(label string, parts []*Tree) *Tree {
	t := &Tree{Label: label, Source: []Element{}, Target: []Element{}}
	t.Children = slices.SortedFunc(slices.Values(parts), func(a, b *Tree) int { return a.Start - b.Start })
	for i, child := range t.Children {
		t.Source = append(t.Source, Element{Gap: i + 1, Label: child.Label})
		t.Start, t.End = t.Children[0].Start, child.End
	}
	for _, part := range parts {
		t.Target = append(t.Target, t.Source[slices.Index(t.Children, part)])
	}
	return t
}

// inOrder returns the largest subtrees that are wanted, in the order of their translation.
func inOrder(t *Tree, wanted func(*Tree) bool) (parts []*Tree) {
	if t == nil {
		return nil
	}
	if wanted(t) {
		return []*Tree{t}
	}
	for _, element := range t.Target {
		if element.Gap > 0 {
			parts = append(parts, inOrder(t.Children[element.Gap-1], wanted)...)
		}
	}
	return parts
}

// BracketChunks returns the source words of a tree with each chunk in brackets,
// followed by its place in the translation: [man muss]1 [das problem]3 [anerkennen]2.
func (t *Tree) BracketChunks(words []string) string {
	chunks := inOrder(t, func(t *Tree) bool { return t.Label == ChunkLabel })
	brackets := make([]string, len(words)) // by first word
	for i, chunk := range chunks {
		brackets[chunk.Start] = fmt.Sprintf("[%s]%d", strings.Join(words[chunk.Start:chunk.End], " "), i+1)
	}
	return strings.Join(slices.DeleteFunc(brackets, func(b string) bool { return b == "" }), " ")
}

// Jumps returns how many source words are jumped over to reach each phrase of a tree.
func (t *Tree) Jumps() (jumps []int) {
	end := 0
	for _, leaf := range inOrder(t, func(t *Tree) bool { return len(t.Children) == 0 && t.End > t.Start }) {
		jumps, end = append(jumps, max(leaf.Start-end, end-leaf.Start)), leaf.End
	}
	return jumps
}
