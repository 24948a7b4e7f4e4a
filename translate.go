package stele

import (
	"context"
	"io"

	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/internal/translate"
)

// Translate translates one line, sentence by sentence and with its line breaks kept
// if the model takes raw text. A line that cannot be translated is copied,
// with the reason in Result.Failure; an error means that the options are wrong,
// ctx has ended or the model is damaged.
func (m *Model) Translate(ctx context.Context, line string, options Options) (Result, error) {
	return m.translateLine(ctx, 0, line, options)
}

func (m *Model) translateLine(ctx context.Context, id int, line string, options Options) (Result, error) {
	p, err := m.complete(options)
	if err != nil {
		return Result{}, err
	}
	var r translate.Result
	err = m.reading(func() (err error) {
		r, err = m.translator().Line(ctx, id, line, &p)
		return err
	})
	if err != nil {
		return Result{}, err
	}
	return Result{Segment: r.Segment, Source: r.Source, Hypotheses: r.Hypotheses, Failure: r.Failure}, nil
}

func (m *Model) translator() translate.Translator {
	return translate.Translator{Decoder: m.decoder, Codec: m.text, Learnt: m.learnt}
}

// Sentences cuts a text where Translate does. The parts join to give the text again.
func (m *Model) Sentences(text string) []string { return m.text.Cut(text) }

// SourceTokens returns the tokens that the model makes of a line of input. A model
// for raw text has a class token, such as ⟨number⟩, for each number and protected span.
func (m *Model) SourceTokens(line string) []string { return m.text.SourceTokens(line) }

// TargetTokens returns a reference translation in the tokens of Hypothesis.Tokens.
func (m *Model) TargetTokens(line string) []string { return m.text.TargetTokens(line) }

// TranslateStream translates each line of in, on the given number of threads or
// on all cores if that is 0. It hands the results to emit in order, each as soon
// as it can, and they do not depend on the number of threads. name is what errors call in.
func (m *Model) TranslateStream(ctx context.Context, in io.Reader, name string, options Options, threads int, emit func(Result) error) error {
	lines := textio.NewLines(in, name)
	lines.PassInvalid = true
	end, err := m.translateEach(ctx, 0, options, threads, emit, func() (string, bool, error) {
		if !lines.Next() {
			return "", false, lines.Err()
		}
		return lines.Text(), true, nil
	})
	if err != nil {
		return err
	}
	return options.SourceTrees.CheckCount(end)
}

// TranslateAll is TranslateStream for lines in memory.
func (m *Model) TranslateAll(ctx context.Context, lines []string, options Options, threads int) ([]Result, error) {
	results := make([]Result, 0, len(lines))
	err := m.TranslateRange(ctx, lines, 0, len(lines), options, threads, func(r Result) error { results = append(results, r); return nil })
	return results, err
}

// TranslateRange hands emit those results of TranslateAll from first up to end, and translates no other line.
func (m *Model) TranslateRange(ctx context.Context, lines []string, first, end int, options Options, threads int, emit func(Result) error) error {
	taken := first
	_, err := m.translateEach(ctx, first, options, threads, emit, func() (string, bool, error) {
		if taken++; taken > end {
			return "", false, nil
		}
		return lines[taken-1], true, nil
	})
	if err != nil {
		return err
	}
	return options.SourceTrees.CheckCount(len(lines))
}

// translateEach numbers the lines from first, and returns the number after the last.
func (m *Model) translateEach(ctx context.Context, first int, options Options, threads int, emit func(Result) error, next func() (string, bool, error)) (int, error) {
	// Sentences differ in cost a hundredfold, so workers must be able to run well ahead of a slow one.
	const window = 64
	if err := m.CheckOptions(options); err != nil {
		return 0, err
	}
	type job struct {
		id   int
		line string
	}
	lines := first
	err := parallel.Ordered(ctx, threads, window,
		func() (job, bool, error) {
			line, ok, err := next()
			if ok {
				lines++
			}
			return job{lines - 1, line}, ok, err
		},
		func(_ int, j job) (Result, error) {
			result, err := m.translateLine(ctx, j.id, j.line, options)
			result.ID = j.id
			return result, err
		}, emit)
	if err != nil {
		return 0, err
	}
	return lines, nil
}
