package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/stele-mt/stele/bench/internal/usage"
)

const outputFile = "output"

// run is one setting of one decoder, and what was measured with it. It is saved as JSON.
type run struct {
	Decoder         decoder
	PopLimit, NBest int
	// Pass and Load are the CPU seconds of each repetition, on the input and on one word.
	Pass, Load []float64
	PeakBytes  int64
	Lists      []list

	reused bool
}

func (h *harness) dirOf(t *task, r *run) string {
	if r.Decoder.isStele() {
		return h.steleDir()
	}
	return t.peerDir
}

func (h *harness) savedPath(t *task, r *run) string {
	return filepath.Join(h.dirOf(t, r), fmt.Sprintf("%s-pop%d-%dbest.json", r.Decoder, r.PopLimit, r.NBest))
}

// measure takes turns among the runs, so that a drift in the machine's speed affects all alike.
func (h *harness) measure(ctx context.Context, t *task, runs []*run) error {
	for _, r := range runs {
		if saved, err := os.ReadFile(h.savedPath(t, r)); err == nil && h.reuse && !r.Decoder.isStele() {
			if r.reused, err = true, json.Unmarshal(saved, r); err != nil {
				return fmt.Errorf("%s: %w", h.savedPath(t, r), err)
			}
		}
	}
	for range h.repeat {
		loads := map[decoder]float64{}
		for _, r := range runs {
			if r.reused {
				continue
			}
			if _, known := loads[r.Decoder]; !known {
				var err error
				if loads[r.Decoder], err = h.timeLoading(ctx, t, r); err != nil {
					return err
				}
			}
			if err := h.timePass(ctx, t, r, loads[r.Decoder]); err != nil {
				return err
			}
		}
	}
	return nil
}

// timeLoading takes the faster of two runs on one word, since the first may also fill the file cache.
func (h *harness) timeLoading(ctx context.Context, t *task, r *run) (float64, error) {
	first, _, err := h.execute(ctx, t, r, oneWordFile)
	if err != nil {
		return 0, err
	}
	second, _, err := h.execute(ctx, t, r, oneWordFile)
	return min(first, second), err
}

func (h *harness) timePass(ctx context.Context, t *task, r *run, load float64) error {
	seconds, peak, err := h.execute(ctx, t, r, inputFile)
	if err != nil {
		return err
	}
	r.Pass, r.Load, r.PeakBytes = append(r.Pass, seconds), append(r.Load, load), max(r.PeakBytes, peak)
	h.note("%s, pop limit %d, %d-best: %.2f s, of which %.2f s loading", r.Decoder, r.PopLimit, r.NBest, seconds, load)
	output, scored, offset := outputFile, false, 0.0
	switch {
	case r.Decoder.isMoses() && r.NBest > 1:
		output, offset = mosesList, t.mosesOffset
	case r.Decoder.isMoses():
		scored, offset = true, t.mosesOffset
	case !r.Decoder.isStele():
		offset = t.cdecOffset
	}
	if r.Lists, err = readLists(filepath.Join(h.dirOf(t, r), output), t.sentences, scored, offset); err != nil {
		return fmt.Errorf("%s: %w", r.Decoder, err)
	}
	saved, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return os.WriteFile(h.savedPath(t, r), saved, 0o666)
}

// execute runs a decoder in a fresh process, and returns its CPU seconds and its peak memory.
func (h *harness) execute(ctx context.Context, t *task, r *run, input string) (float64, int64, error) {
	cmd, err := h.process(ctx, h.dirOf(t, r), r.Decoder.program(), r.arguments(h.model)...)
	if err != nil {
		return 0, 0, err
	}
	in, err := os.Open(filepath.Join(cmd.Dir, input))
	if err != nil {
		return 0, 0, err
	}
	defer func() { _ = in.Close() }()
	out, err := os.Create(filepath.Join(cmd.Dir, outputFile))
	if err != nil {
		return 0, 0, err
	}
	cmd.Stdin, cmd.Stdout = in, out
	used, err := usage.Run(cmd)
	return used.Seconds, used.PeakBytes, errors.Join(err, out.Close())
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}
