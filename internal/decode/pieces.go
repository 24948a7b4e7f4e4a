package decode

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/search"
	"github.com/stele-mt/stele/internal/textio"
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

// PieceEnd returns where the piece that starts at start ends, or start if there is no place to cut.
func PieceEnd(words []string, start int, extras *input.Extras) int {
	if end := extras.CutBefore(start, start+firstPiece(words[start:])); end > start {
		return end
	}
	return extras.CutBefore(start, min(start+MaxWords, len(words)))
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
func (w *worker) translateInPieces(ctx context.Context, in rules.Input, options *search.Options) ([]Hypothesis, error) {
	choices := []*choice{{}}
	for start := 0; start < len(in.Words); {
		end, piece := PieceEnd(in.Words, start, in.Extras), in
		piece.Words, piece.Extras, piece.Offset = in.Words[start:end], in.Extras.Piece(start, end), in.Offset+start
		hypotheses, err := w.translate(ctx, piece, options)
		if len(hypotheses) == 0 || err != nil {
			return nil, err
		}
		var longer []*choice
		for i, earlier := range choices {
			// The pair (i, j) is below (i+1)(j+1)-1 others.
			for j := range min(len(hypotheses), options.NBest/(i+1)) {
				longer = append(longer, &choice{earlier, &hypotheses[j], start, end, earlier.score + hypotheses[j].Score})
			}
		}
		slices.SortStableFunc(longer, func(a, b *choice) int { return cmp.Compare(b.score, a.score) })
		choices, start = longer[:min(len(longer), options.NBest)], end
	}
	var joined []Hypothesis
	seen := map[string]bool{}
	for _, c := range choices {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if h := w.join(c, options); options.AllDerivations || !seen[h.Tokens] {
			joined, seen[h.Tokens] = append(joined, h), true
		}
	}
	SortByScore(joined)
	return joined, nil
}

func (w *worker) join(last *choice, options *search.Options) Hypothesis {
	var pieces []*choice
	for c := last; c.hypothesis != nil; c = c.earlier {
		pieces = append(pieces, c)
	}
	var h Hypothesis
	if options.Links {
		h.Links = []feature.Link{}
	}
	if options.Tree {
		h.Tree = &Tree{Label: grammar.GoalName, End: last.end}
	}
	var words []string
	for _, c := range slices.Backward(pieces) {
		for _, link := range c.hypothesis.Links {
			h.Links = append(h.Links, feature.Link{Source: link.Source + c.start, Target: link.Target + len(words)})
		}
		if options.Tree {
			h.Tree.Children = append(h.Tree.Children, shifted(c.hypothesis.Tree, c.start))
			gap := Element{Gap: len(h.Tree.Children), Label: grammar.GoalName}
			h.Tree.Source, h.Tree.Target = append(h.Tree.Source, gap), append(h.Tree.Target, gap)
		}
		words, h.Features = textio.AppendFields(words, c.hypothesis.Tokens), append(h.Features, c.hypothesis.Features...)
	}
	joined := w.reader.readJoined(words, h.Features)
	joined.Links, joined.Tree = h.Links, h.Tree
	return joined
}

// readJoined scores the words of some pieces as one sentence, and sums their other features.
// With factors the printed words are too little for that, so each piece counts as a sentence.
func (r *Reader) readJoined(words []string, features Features) (h Hypothesis) {
	values, factored, ofWords := r.sentence.Features.Values, r.sentence.Model.Config.Factors != nil, r.words.Scores()
	values.List()
	for _, f := range features {
		if factored || !slices.ContainsFunc(ofWords, func(s feature.Score) bool { return s.Name == f.Name }) {
			values.Add(f.Name, f.Value)
		}
	}
	if !factored {
		r.derivation.Target = r.sentence.Lexicon.Symbols(words)
		return r.finish()
	}
	h.Tokens = strings.Join(words, " ")
	h.Text = h.Tokens
	h.Features, h.Score = values.Take()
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
