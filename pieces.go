package stele

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/score"
)

// firstPiece returns how many of the words to translate together: up to the end
// of the last sentence that fits, or failing that up to some punctuation.
func firstPiece(words []string) int {
	if len(words) <= MaxWords {
		return len(words)
	}
	for _, marks := range [...]*unicode.RangeTable{unicode.Sentence_Terminal, unicode.Terminal_Punctuation} {
		for end := MaxWords; end > MaxWords/4; end-- {
			if strings.TrimFunc(words[end-1], func(r rune) bool { return unicode.Is(marks, r) }) == "" {
				return end
			}
		}
	}
	return MaxWords
}

// choice is one hypothesis for each of the pieces so far, as a list that runs backwards.
type choice struct {
	earlier    *choice
	hypothesis *Hypothesis
	start, end int // of its piece
	score      float64
}

// translateInPieces translates a line of any length in linear time. The line
// has a parse only if every piece has.
func (w *worker) translateInPieces(ctx context.Context, words []string, p *plan) ([]Hypothesis, error) {
	choices := []*choice{{}}
	for start := 0; start < len(words); {
		end, piece := pieceEnd(words, start, p.settings.Extras), *p
		piece.settings.Extras = p.settings.Extras.Piece(start, end)
		piece.settings.Offset = start
		hypotheses, err := w.translate(ctx, words[start:end], &piece)
		if len(hypotheses) == 0 || err != nil {
			return nil, err
		}
		var longer []*choice
		for i, earlier := range choices {
			// The pair (i, j) is below (i+1)(j+1)-1 others.
			for j := range min(len(hypotheses), p.NBest/(i+1)) {
				longer = append(longer, &choice{earlier, &hypotheses[j], start, end, earlier.score + hypotheses[j].Score})
			}
		}
		slices.SortStableFunc(longer, func(a, b *choice) int { return cmp.Compare(b.score, a.score) })
		choices, start = longer[:min(len(longer), p.NBest)], end
	}
	var joined []Hypothesis
	seen := map[string]bool{}
	for _, c := range choices {
		if h := w.join(c, p); p.AllDerivations || !seen[h.Tokens] {
			joined, seen[h.Tokens] = append(joined, h), true
		}
	}
	sortByScore(joined)
	return joined, nil
}

func (w *worker) join(last *choice, p *plan) Hypothesis {
	var pieces []*choice
	for c := last; c.hypothesis != nil; c = c.earlier {
		pieces = append(pieces, c)
	}
	var h Hypothesis
	if p.Links {
		h.Links = []Link{}
	}
	if p.Tree {
		h.Tree = &Tree{Label: grammar.GoalName, End: last.end}
	}
	var words []string
	for _, c := range slices.Backward(pieces) {
		for _, link := range c.hypothesis.Links {
			h.Links = append(h.Links, Link{Source: link.Source + c.start, Target: link.Target + len(words)})
		}
		if p.Tree {
			h.Tree.Children = append(h.Tree.Children, shifted(c.hypothesis.Tree, c.start))
			gap := score.Element{Gap: len(h.Tree.Children), Label: grammar.GoalName}
			h.Tree.Source, h.Tree.Target = append(h.Tree.Source, gap), append(h.Tree.Target, gap)
		}
		words, h.Features = textio.AppendFields(words, c.hypothesis.Tokens), append(h.Features, c.hypothesis.Features...)
	}
	h.Tokens, h.Features, h.Score = w.sentence.ReadJoined(words, h.Features)
	h.Text = h.Tokens
	return h
}

func shifted(t *Tree, by int) *Tree {
	moved := *t
	moved.Start, moved.End, moved.Children = t.Start+by, t.End+by, nil
	for _, child := range t.Children {
		moved.Children = append(moved.Children, shifted(child, by))
	}
	return &moved
}
