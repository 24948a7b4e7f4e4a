package cluster

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/internal/textio"
)

// runLocally runs the shards as child processes, as many at once as the cores allow.
func (c Cluster) runLocally(ctx context.Context, f *folder, shards []int) error {
	cores := parallel.Threads(0)
	if c.Threads <= 0 {
		c.Threads = max(cores/len(shards), 1)
	}
	return parallel.For(ctx, max(cores/c.Threads, 1), len(shards), func(_, i int) error {
		log, err := os.Create(f.logPath(shards[i]))
		if err != nil {
			return err
		}
		args := slices.Concat(f.command(), []string{strconv.Itoa(shards[i])}, c.flags())
		process := exec.CommandContext(ctx, args[0], args[1:]...)
		process.Stdout, process.Stderr = log, log
		// A process that exits has said why itself.
		if failure := process.Run(); failure != nil && process.ProcessState.ExitCode() < 0 {
			_, err = fmt.Fprintln(log, failure)
		}
		return errors.Join(err, log.Close())
	})
}

// leaveToUser lists the commands of the missing shards in a file, which exists only while there are some.
func (c Cluster) leaveToUser(f *folder, missing []int) error {
	path := filepath.Join(f.dir, "commands")
	if len(missing) == 0 {
		return os.RemoveAll(path)
	}
	err := textio.WriteFile(path, func(w *bufio.Writer) error {
		for _, shard := range missing {
			fmt.Fprintln(w, quote(f.command()...), shard, quote(c.flags()...))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return fmt.Errorf("%w (%s of %d): run each line of %s, and then this command again", ErrPending, ranges(missing), f.Shards, path)
}
