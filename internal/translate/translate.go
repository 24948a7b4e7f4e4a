// Package translate translates one line of input. It has package text cut the
// line into sentences of tokens, has package decode search each, and joins the results.
package translate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/decode"
	"github.com/stele-mt/stele/internal/learnt"
	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/search"
	"github.com/stele-mt/stele/internal/text"
	"github.com/stele-mt/stele/internal/textio"
)

// ErrNoParse is the Failure of a sentence that the grammar's own glue cannot cover.
var ErrNoParse = errors.New("the grammar has no parse for the sentence")

// Translator is safe for concurrent use.
type Translator struct {
	Decoder *decode.Decoder
	Codec   *text.Codec
	Learnt  *learnt.Memory // or nil
}

// Result is the translation of a line. If it has a Failure, its one hypothesis is a copy of the line.
type Result struct {
	Segment    string
	Source     []string
	Hypotheses []decode.Hypothesis
	Failure    error
}

// Line translates the line with the given number. The options must be complete.
func (t Translator) Line(ctx context.Context, id int, line string, options *search.Options) (Result, error) {
	switch {
	case options.MBR > 0 && options.NBest > 1:
		return t.listAfterChoice(ctx, id, line, options)
	case !utf8.ValidString(line):
		return copied(source{text: line}, textio.Fields(line), options, textio.ErrEncoding), nil
	case strings.Contains(line, "\x00"):
		return copied(source{text: line}, textio.Fields(line), options, textio.ErrBinary), nil
	}
	s, err := t.read(ctx, line, options)
	if err != nil {
		return copied(s, textio.Fields(s.text), options, err), ctx.Err()
	}
	words := s.line.Words()
	var known map[string]learnt.Recalled
	if t.Recalls(options) {
		if r, ok := t.Learnt.Recall(s.text); ok {
			return Result{Segment: s.segment, Source: words, Hypotheses: t.recalled(r, words, options)}, nil
		}
		known = t.recallSentences(s.line)
	}
	parts := make([]decode.Part, len(s.line.Sentences))
	err = parallel.Share(ctx, len(parts), func(i int) (err error) {
		sentence := &s.line.Sentences[i]
		if sentence.Given != "" {
			parts[i] = decode.Part{Words: len(sentence.Words), Hypotheses: t.recalled(known[sentence.Given], sentence.Words, options)}
			return nil
		}
		parts[i], err = t.sentence(ctx, id, sentence, options)
		return err
	})
	if errors.Is(err, ErrNoParse) || errors.Is(err, decode.ErrDenseLattice) {
		return copied(s, words, options, err), nil
	}
	if err != nil {
		return Result{}, err
	}
	hypotheses, err := decode.JoinSentences(ctx, parts, options, s.line.Join)
	return Result{Segment: s.segment, Source: words, Hypotheses: hypotheses}, err
}

// sentence returns the best translations of one sentence, as text. Calls for the sentences of a line share no state.
func (t Translator) sentence(ctx context.Context, id int, s *text.Sentence, options *search.Options) (decode.Part, error) {
	labels, err := options.SourceTrees.Chart(id, s.Words)
	if err != nil {
		return decode.Part{}, err
	}
	in, linked := rules.Input{Words: s.Words, Extras: s.Extras, LabelChart: labels}, *options
	if t.usesLearnt(options) {
		in.Shared = t.Learnt
	}
	linked.Links = options.Links || s.NeedsLinks()
	hypotheses, err := t.decode(ctx, in, linked)
	if err != nil {
		return decode.Part{}, err
	}
	if len(hypotheses) == 0 {
		return decode.Part{}, ErrNoParse
	}
	if hypotheses, err = t.keepOrder(ctx, s, in, linked, hypotheses); err != nil {
		return decode.Part{}, err
	}
	for i := range hypotheses {
		h := &hypotheses[i]
		if h.Text = s.Write(h.Tokens, h.Links); !options.Links {
			h.Links = nil
		}
	}
	return decode.Part{Words: len(s.Words), Hypotheses: hypotheses}, nil
}

// keepOrder returns hypotheses, unless the best of them swaps two placeholders that
// must keep their order. Then it looks further down the list for some that do not.
func (t Translator) keepOrder(ctx context.Context, s *text.Sentence, in rules.Input, options search.Options, hypotheses []decode.Hypothesis) ([]decode.Hypothesis, error) {
	const further = 100
	swaps := func(h decode.Hypothesis) bool { return !s.KeepsOrder(h.Tokens, h.Links) }
	if !swaps(hypotheses[0]) {
		return hypotheses, nil
	}
	wanted := options.NBest
	options.NBest += further
	more, err := t.Decoder.Translate(ctx, in, &options)
	if more = slices.DeleteFunc(more, swaps); len(more) == 0 {
		return hypotheses, err
	}
	return more[:min(len(more), wanted)], err
}

// copied returns a line as its own translation.
func copied(s source, words []string, options *search.Options, why error) Result {
	h := decode.Hypothesis{Text: strings.Join(textio.Fields(s.text), " "), Tokens: strings.Join(words, " ")}
	if options.Links {
		h.Links = []feature.Link{}
		for i := range words {
			h.Links = append(h.Links, feature.Link{Source: i, Target: i})
		}
	}
	return Result{Segment: s.segment, Source: words, Hypotheses: []decode.Hypothesis{h}, Failure: why}
}
