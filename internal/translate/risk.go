package translate

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/stele-mt/stele/internal/decode"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/search"
)

// decode is Decoder.Translate. Under minimum Bayes risk it returns the one translation that it chooses.
func (t Translator) decode(ctx context.Context, in rules.Input, options search.Options) ([]decode.Hypothesis, error) {
	if options.MBR <= 0 {
		return t.Decoder.Translate(ctx, in, &options)
	}
	options.NBest, options.AllDerivations = options.MBR, false
	hypotheses, err := t.Decoder.Translate(ctx, in, &options)
	if err != nil || len(hypotheses) == 0 {
		return nil, err
	}
	// Weights have no scale of their own. By default a score is the log of a probability when the LM's is.
	scale := cmp.Or(options.MBRScale, math.Ln10/t.Decoder.Model.Weights.Scale)
	best, err := decode.LeastRisky(ctx, hypotheses, scale)
	return []decode.Hypothesis{hypotheses[best]}, err
}

// listAfterChoice returns the n-best list of a line, with the choice of minimum Bayes risk moved to its head.
func (t Translator) listAfterChoice(ctx context.Context, id int, line string, options *search.Options) (Result, error) {
	choosing, listing := *options, *options
	choosing.NBest, listing.MBR = 1, search.NoMBR
	result, err := t.Line(ctx, id, line, &choosing)
	if err != nil || result.Failure != nil {
		return result, err
	}
	list, err := t.Line(ctx, id, line, &listing)
	if err != nil {
		return Result{}, err
	}
	others, chosen := list.Hypotheses, result.Hypotheses[0].Tokens
	if at := slices.IndexFunc(others, func(h decode.Hypothesis) bool { return h.Tokens == chosen }); at >= 0 {
		result.Hypotheses[0] = others[at]
		others = slices.Delete(others, at, at+1)
	}
	result.Hypotheses = append(result.Hypotheses, others[:min(len(others), options.NBest-1)]...)
	return result, nil
}
