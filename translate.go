package stele

import (
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/textio"
)

// Translate translates one line. A line that cannot be translated is copied,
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
	if !utf8.ValidString(line) {
		return copied(line, textio.Fields(line), &p, textio.ErrEncoding), nil
	}
	if strings.Contains(line, "\x00") {
		return copied(line, textio.Fields(line), &p, textio.ErrBinary), nil
	}
	var result Result
	var t text
	if !p.Tokenized {
		t = m.text
	}
	err = m.reading(func() error {
		s, err := m.read(ctx, line, &t, &p)
		defer func() { result.Segment = s.segment }()
		if err != nil {
			result = copied(s.text, textio.Fields(s.text), &p, err)
			return ctx.Err()
		}
		labels, err := p.SourceTrees.Chart(id, s.words)
		if err != nil {
			return err
		}
		hypotheses, err := m.decoder.Translate(ctx, rules.Input{Words: s.words, Extras: s.extras, LabelChart: labels}, &p)
		t.finish(hypotheses, s.plain)
		if result = (Result{Source: s.words, Hypotheses: hypotheses}); err == nil && len(hypotheses) == 0 {
			result = copied(s.text, s.words, &p, ErrNoParse)
		} else if errors.Is(err, ErrDenseLattice) {
			result, err = copied(s.text, s.words, &p, err), nil
		}
		return err
	})
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

// copied returns a line as its own translation.
func copied(line string, words []string, p *Options, why error) Result {
	h := Hypothesis{Text: strings.Join(textio.Fields(line), " "), Tokens: strings.Join(words, " ")}
	if p.Links {
		h.Links = []Link{}
		for i := range words {
			h.Links = append(h.Links, Link{Source: i, Target: i})
		}
	}
	return Result{Source: words, Hypotheses: []Hypothesis{h}, Failure: why}
}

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
