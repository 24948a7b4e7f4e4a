// Command stele compiles, trains, tunes, runs and scores statistical machine
// translation models. It holds flags and printing only.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/internal/cluster"
	"github.com/stele-mt/stele/internal/fault"
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt kills at once

	var profiler profiler
	defer profiler.stop()
	root, understood := rootCommand(), false
	profiler.addFlags(root)
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := checkFlags(cmd); err != nil {
			return err
		}
		understood = true
		return profiler.start()
	}
	root.SetArgs(routeMosesFlags(os.Args[1:]))

	cmd := root
	err := fault.Guard(func() (err error) {
		cmd, err = root.ExecuteContextC(ctx)
		return err
	})
	switch {
	case err == nil:
		return 0
	case !understood:
		fmt.Fprintf(os.Stderr, "stele: %s\nUsage: %s\nSee '%s --help'.\n", strings.TrimSpace(err.Error()), cmd.UseLine(), cmd.CommandPath())
		return 2
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "stele: interrupted")
		return 130
	case errors.Is(err, cluster.ErrPending):
		fmt.Fprintln(os.Stderr, "stele:", err)
		return 75 // EX_TEMPFAIL, by which a script knows to run the shards
	case errors.Is(err, errCopied):
		fmt.Fprintln(os.Stderr, "stele:", err)
		return 65 // EX_DATAERR: unlike after any other error, the output has every line
	default:
		fmt.Fprintln(os.Stderr, "stele:", err)
		return 1
	}
}
