// Command survey runs each of Stele's commands on a small input and on one ten
// times as large, beside a peer or a baseline, and prints their CPU time and
// peak memory. The jobs are in jobs.toml; docs/benchmarking.md describes it.
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/bench/internal/usage"
)

//go:embed jobs.toml
var jobsTOML []byte

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := command(jobsTOML).ExecuteContext(ctx)
	if stop(); err != nil {
		os.Exit(1)
	}
}

func command(jobs []byte) *cobra.Command {
	var data, model, work string
	var alone bool
	cmd := &cobra.Command{
		Use:   "survey [ROW...]",
		Short: "Time each command on two sizes of input, and print a Markdown table",
		Long: `Time each command on two sizes of input, and print a Markdown table.

A ROW is a name or a pattern; the default is all. stele and the peers come from the PATH.`,
		Example:      "  survey --data data 'extract*' align",
		Args:         cobra.ArbitraryArgs,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, patterns []string) (err error) {
			if data == "" {
				return errors.New("name the folder of data sets with --data or STELE_DATA")
			}
			s := survey{log: cmd.ErrOrStderr(), alone: alone, done: map[task]usage.Usage{}}
			if s.steps, err = parseSteps(jobs); err != nil {
				return err
			}
			if s.environment, err = environment(data, model); err != nil {
				return err
			}
			rows, err := s.steps.rows(patterns, model != "")
			if err != nil {
				return err
			}
			if s.work, err = os.MkdirTemp(work, "survey"); err != nil {
				return err
			}
			defer func() { err = errors.Join(err, os.RemoveAll(s.work)) }()
			return s.report(cmd.Context(), cmd.OutOrStdout(), rows)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&data, "data", os.Getenv("STELE_DATA"), "`FOLDER` of the data sets; STELE_DATA sets the default")
	flags.StringVar(&model, "model", "", "a large French `MODEL`; without it, the rows that need one are left out")
	flags.StringVar(&work, "work", "", "`FOLDER` with room for 3 GB of temporary files (default: the system's)")
	flags.BoolVar(&alone, "alone", false, "run no peers or baselines")
	cmd.AddCommand(libraryCommand(), clientCommand())
	cmd.CompletionOptions.DisableDefaultCmd = true
	return cmd
}

// environment returns the variables that the steps see.
func environment(data, model string) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// One thread each, so that idle threads add no CPU time.
	variables := append(os.Environ(), "GOMAXPROCS=1", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	for name, path := range map[string]string{"DATA": data, "MODEL": model, "SURVEY": self} {
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
		variables = append(variables, fmt.Sprint(name, "=", path))
	}
	return variables, nil
}
