package decode

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/parallel"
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

// translateInPieces translates a line of any length in linear time. The line
// has a parse only if every piece has.
func (d *Decoder) translateInPieces(ctx context.Context, w *worker, in rules.Input, options *search.Options) ([]Hypothesis, error) {
	var pieces []rules.Input
	for start := 0; start < len(in.Words); {
		end, piece := PieceEnd(in.Words, start, in.Extras), in
		piece.Words, piece.Extras, piece.Offset = in.Words[start:end], in.Extras.Piece(start, end), in.Offset+start
		pieces, start = append(pieces, piece), end
	}
	parts := make([]Part, len(pieces))
	err := parallel.Share(ctx, len(pieces), func(i int) error {
		translate := d.Translate
		if i == len(pieces)-1 { // which readies w to read the whole
			translate = w.translate
		}
		hypotheses, err := translate(ctx, pieces[i], options)
		parts[i] = Part{len(pieces[i].Words), hypotheses}
		return err
	})
	if err != nil || slices.ContainsFunc(parts, func(p Part) bool { return len(p.Hypotheses) == 0 }) {
		return nil, err
	}
	return join(ctx, parts, options, func(h *Hypothesis, _ []*Hypothesis) {
		whole := w.reader.readJoined(textio.Fields(h.Tokens), h.Features)
		whole.Links, whole.Tree = h.Links, h.Tree
		*h = whole
	})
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
