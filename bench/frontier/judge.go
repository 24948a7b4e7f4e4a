package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/stele-mt/stele/eval"
	"github.com/stele-mt/stele/internal/textio"
)

// judge turns runs into figures that can be compared.
type judge struct {
	best    []float64    // by sentence; nil if none were given
	bleu    *eval.Scorer // nil without references
	phrases bool         // the model is phrase-based
}

// rounding is the decoder's, but that Moses2 prints a phrase-based score as Moses does.
func (j *judge) rounding(d decoder, score float64) float64 {
	if j.phrases && d.isMoses() {
		d = "moses"
	}
	return d.rounding(score)
}

// row is the figures of one run. Those that are unknown are NaN.
type row struct {
	*run
	milliseconds, gap, bleu float64 // of a sentence; the mean; the corpus's
	atBest                  int     // sentences with the best score
	// listScore is the mean over sentences of a list's mean score. A short list flatters
	// that, so sharedScore covers only the ranks that all runs with this NBest reach.
	listLength, listScore, sharedScore float64
}

func readAligned(path string, sentences int) ([]string, error) {
	lines, err := textio.ReadLines(path)
	return lines, cmp.Or(err, textio.CheckAligned(path, len(lines), "the input", sentences))
}

func (h *harness) newJudge(t *task) (*judge, error) {
	j := &judge{phrases: t.phrases}
	if h.best != "" {
		lines, err := readAligned(h.best, t.sentences)
		if err != nil {
			return nil, err
		}
		for i, line := range lines {
			score, err := strconv.ParseFloat(append(textio.Fields(line), "")[0], 64)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: the line does not start with a score", h.best, i+1)
			}
			j.best = append(j.best, score)
		}
	}
	if len(h.references) == 0 {
		return j, nil
	}
	references := make([][]string, len(h.references))
	var err error
	for i, path := range h.references {
		if references[i], err = readAligned(path, t.sentences); err != nil {
			return nil, err
		}
	}
	options := eval.Options{Tokenizer: eval.TokenizeNone}
	if t.raw { // the other decoders neither detokenise nor recase
		options = eval.Options{Tokenizer: eval.Tokenize13a, Lowercase: true}
	}
	j.bleu, err = eval.NewScorer(eval.BLEU, references, options)
	return j, err
}

func (j *judge) rows(ctx context.Context, runs []*run) ([]row, error) {
	sentences := len(runs[0].Lists)
	best, depths := j.best, map[int][]int{}
	if best == nil {
		best = slices.Repeat([]float64{math.Inf(-1)}, sentences)
	}
	for _, r := range runs {
		if depths[r.NBest] == nil {
			depths[r.NBest] = slices.Repeat([]int{r.NBest}, sentences)
		}
		for i, l := range r.Lists {
			if depths[r.NBest][i] = min(depths[r.NBest][i], len(l.Scores)); j.best == nil {
				best[i] = max(best[i], l.Scores[0]-j.rounding(r.Decoder, l.Scores[0]))
			}
		}
	}
	rows, n := make([]row, len(runs)), float64(sentences)
	for at, r := range runs {
		row := row{run: r, milliseconds: (median(r.Pass) - median(r.Load)) * 1000 / n, bleu: math.NaN()}
		var output []string
		for i, l := range r.Lists {
			const givenRounding = 1e-4 // of scores that are given to four decimals
			gap := best[i] - l.Scores[0]
			if math.Abs(gap) <= 2*j.rounding(r.Decoder, best[i])+givenRounding {
				row.atBest, gap = row.atBest+1, 0
			}
			row.gap += gap / n
			row.listLength += float64(len(l.Scores)) / n
			row.listScore += stat.Mean(l.Scores, nil) / n
			row.sharedScore += stat.Mean(l.Scores[:depths[r.NBest][i]], nil) / n
			output = append(output, l.Best)
		}
		if j.bleu != nil {
			var err error
			if row.bleu, err = j.bleu.Score(ctx, output); err != nil {
				return nil, err
			}
		}
		rows[at] = row
	}
	return rows, nil
}
