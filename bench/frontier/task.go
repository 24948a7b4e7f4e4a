package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/textio"
)

// The files that the decoders read.
const (
	inputFile   = "input"
	oneWordFile = "one-word"
)

// task is a model and an input, ready for every decoder.
type task struct {
	sentences int
	raw       bool // the model takes and gives raw text
	phrases   bool // it is phrase-based
	// peerDir is where the other decoders run, beside their converted model.
	peerDir string
	// These are added to the scores that the other decoders print, to give Stele's.
	mosesOffset, cdecOffset float64
}

func writeLines(path string, lines ...string) error {
	return os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o666)
}

func writeInputs(dir string, lines []string) error {
	return errors.Join(writeLines(filepath.Join(dir, inputFile), lines...), writeLines(filepath.Join(dir, oneWordFile), textio.Fields(lines[0])[0]))
}

func (h *harness) prepare(ctx context.Context, withPeers bool) (_ *task, err error) {
	lines, err := textio.ReadLines(h.input)
	if err != nil {
		return nil, err
	}
	if len(lines) == 0 {
		return nil, fmt.Errorf("%s is empty", h.input)
	}
	for i, line := range lines {
		if len(textio.Fields(line)) == 0 {
			return nil, fmt.Errorf("%s:%d: the line is blank, which decoders treat in different ways", h.input, i+1)
		}
	}
	if h.model, err = filepath.Abs(h.model); err != nil {
		return nil, err
	}
	if h.work, err = filepath.Abs(h.work); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(h.steleDir(), 0o777); err != nil {
		return nil, err
	}
	m, err := stele.Open(h.model)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	t := &task{sentences: len(lines), raw: m.Config().Text.Source != "", phrases: m.Config().Phrases != nil}
	if err := writeInputs(h.steleDir(), lines); err != nil || !withPeers {
		return t, err
	}
	// The cheapest translation yields the tokens as the model sees them.
	results, err := m.TranslateAll(ctx, lines, stele.Options{PopLimit: 1}, 0)
	if err != nil {
		return nil, err
	}
	var c converter
	for i, result := range results {
		if len(result.Source) > stele.MaxWords || strings.ContainsAny(strings.Join(result.Source, ""), "|[]<>") {
			return nil, fmt.Errorf("%s:%d: the other decoders need at most %d words, and none with | [ ] < or >", h.input, i+1, stele.MaxWords)
		}
		c.input = append(c.input, result.Source)
	}
	return t, rules.Use(h.model, func(opened *rules.Weighted) (err error) {
		c.Model, c.Weights = opened.Model, opened.Weights.ByName
		t.mosesOffset, t.cdecOffset = c.offsets()
		t.peerDir, err = c.convert(ctx, h)
		return err
	})
}

func (h *harness) steleDir() string { return filepath.Join(h.work, "stele") }

// process returns a call of one of the programs, which runs in dir.
func (h *harness) process(ctx context.Context, dir, program string, args ...string) (*exec.Cmd, error) {
	path, err := exec.LookPath(*h.programs[program])
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; give its path with --%s", err, strings.ReplaceAll(program, "_", "-"))
	}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = dir
	return cmd, nil
}
