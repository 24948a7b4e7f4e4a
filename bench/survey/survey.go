package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/stele-mt/stele/bench/internal/usage"
)

const growth = 10

type task struct {
	name string
	size int
}

type survey struct {
	steps       steps
	environment []string
	work        string
	alone       bool
	log         io.Writer
	done        map[task]usage.Usage
}

// run runs a step after those that it needs, unless it has run at that size.
func (s *survey) run(ctx context.Context, name string, size int) (usage.Usage, error) {
	step := s.steps.named(name)
	size = cmp.Or(step.Fixed, size)
	if used, ok := s.done[task{name, size}]; ok {
		return used, nil
	}
	for _, need := range step.Needs {
		if _, err := s.run(ctx, need, size); err != nil {
			return usage.Usage{}, err
		}
	}
	cmd := exec.CommandContext(ctx, "sh", "-ec", step.Run)
	cmd.Dir = filepath.Join(s.work, strconv.Itoa(size))
	cmd.Env = append(slices.Clip(s.environment), fmt.Sprint("N=", size))
	if err := os.MkdirAll(cmd.Dir, 0o777); err != nil {
		return usage.Usage{}, err
	}
	used, err := usage.Run(cmd)
	if err != nil {
		return used, fmt.Errorf("%s: %w", name, err)
	}
	s.done[task{name, size}] = used
	_, err = fmt.Fprintf(s.log, "%s at %d: %.2f s\n", name, size, used.Seconds)
	return used, err
}

// measure returns the cells for a step at size and at ten times that, and its time at the second.
func (s *survey) measure(ctx context.Context, name string, size int) (cells []string, seconds float64, err error) {
	small, err := s.run(ctx, name, size)
	if err != nil {
		return nil, 0, err
	}
	large, err := s.run(ctx, name, growth*size)
	return []string{
		fmt.Sprintf("%.2f → %.2f", small.Seconds, large.Seconds),
		ratio(large.Seconds, small.Seconds),
		fmt.Sprintf("%d → %d", small.PeakBytes/1e6, large.PeakBytes/1e6),
	}, large.Seconds, err
}

// ratio returns a/b with two significant digits, or more if it is large.
func ratio(a, b float64) string {
	if a == 0 || b == 0 {
		return ""
	}
	return fmt.Sprintf("%.*f", max(1-int(math.Floor(math.Log10(a/b))), 0), a/b)
}

func (s *survey) row(ctx context.Context, row *step) ([]string, error) {
	own, seconds, err := s.measure(ctx, row.Name, row.Size)
	if err != nil {
		return nil, err
	}
	input := fmt.Sprint(humanize.Comma(int64(row.Size)), " → ", humanize.Comma(int64(growth*row.Size)), " ", row.Unit)
	cells := append([]string{fmt.Sprintf("`%s`: %s", row.Name, row.About), input}, own...)
	for _, name := range row.Against {
		if rival := s.steps.named(name); !s.alone && rival.isInstalled() {
			theirs, theirSeconds, err := s.measure(ctx, name, row.Size)
			about := rival.About
			if rival.Size > 0 {
				about = "`" + name + "`"
			}
			return slices.Concat(cells, []string{about}, theirs, []string{ratio(seconds, theirSeconds)}), err
		}
	}
	return append(cells, "", "", "", "", ""), nil
}

// report prints each row as soon as it is measured.
func (s *survey) report(ctx context.Context, out io.Writer, rows steps) error {
	_, err := io.WriteString(out, `| Job | Input | CPU s | Growth | Peak MB | Against | CPU s | Growth | Peak MB | Time over theirs |
|---|---|--:|--:|--:|---|--:|--:|--:|--:|
`)
	for i := 0; i < len(rows) && err == nil; i++ {
		var cells []string
		if cells, err = s.row(ctx, rows[i]); err == nil {
			_, err = fmt.Fprintln(out, "|", strings.Join(cells, " | "), "|")
		}
	}
	return err
}
