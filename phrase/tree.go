package phrase

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/score"
)

// ChunkLabel is the label of a chunk in a Tree.
const ChunkLabel = "CHUNK"

// Tree returns a derivation as one rule with a gap for each phrase or, in the
// chunk system, for each chunk, which in turn has a gap for each of its phrases.
func (s *Search) Tree(steps []chart.Step) *score.Tree {
	var parts, chunk []*score.Tree
	phrases := phrasesOf(steps)
	for i := range phrases {
		chunk = append(chunk, s.sentence.Tree(phrases[i:i+1]))
		if s.chunking() && (i+1 == len(phrases) || s.opensChunk(steps, i+1)) {
			parts, chunk = append(parts, permutation(ChunkLabel, chunk)), nil
		}
	}
	return permutation(grammar.GoalName, append(parts, chunk...))
}

// permutation returns a tree over some parts, which come in the order of their translation.
func permutation(label string, parts []*score.Tree) *score.Tree {
	t := &score.Tree{Label: label, Source: []score.Element{}, Target: []score.Element{}}
	t.Children = slices.SortedFunc(slices.Values(parts), func(a, b *score.Tree) int { return a.Start - b.Start })
	for i, child := range t.Children {
		t.Source = append(t.Source, score.Element{Gap: i + 1, Label: child.Label})
		t.Start, t.End = t.Children[0].Start, child.End
	}
	for _, part := range parts {
		t.Target = append(t.Target, t.Source[slices.Index(t.Children, part)])
	}
	return t
}

// inOrder returns the largest subtrees that are wanted, in the order of their translation.
func inOrder(t *score.Tree, wanted func(*score.Tree) bool) (parts []*score.Tree) {
	if t == nil {
		return nil
	}
	if wanted(t) {
		return []*score.Tree{t}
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
func BracketChunks(t *score.Tree, words []string) string {
	chunks := inOrder(t, func(t *score.Tree) bool { return t.Label == ChunkLabel })
	brackets := make([]string, len(words)) // by first word
	for i, chunk := range chunks {
		brackets[chunk.Start] = fmt.Sprintf("[%s]%d", strings.Join(words[chunk.Start:chunk.End], " "), i+1)
	}
	return strings.Join(slices.DeleteFunc(brackets, func(b string) bool { return b == "" }), " ")
}

// Jumps returns how many source words are jumped over to reach each phrase of a tree.
func Jumps(t *score.Tree) (jumps []int) {
	end := 0
	for _, phrase := range inOrder(t, func(t *score.Tree) bool { return len(t.Children) == 0 && t.End > t.Start }) {
		jumps, end = append(jumps, max(phrase.Start-end, end-phrase.Start)), phrase.End
	}
	return jumps
}
