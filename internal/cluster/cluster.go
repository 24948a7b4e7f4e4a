// Package cluster runs a job as shards: processes of this same program, on this
// machine or on others that share its file system.
//
// Run describes the job in a folder that is named by a hash of the description.
// Each shard calls Work, which leaves a list of pieces there. A shard is done
// when that output is whole and bears the job's hash, whatever became of its
// process. docs/clusters.md is the guide for users.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Runner says what starts the shards.
type Runner string

// The runners.
const (
	Local  Runner = "local"
	Slurm  Runner = "slurm"
	Manual Runner = "manual"
)

// The defaults and limits of a Cluster.
const (
	DefaultShards = 10
	DefaultTries  = 3
	DefaultDir    = "stele-shards"
	// MaxShards is the most that Slurm's default MaxArraySize allows.
	MaxShards = 1000
)

// Command is the first argument of a shard's process. The job's folder and the
// shard's number follow, and then --threads and --memory.
const Command = "shard"

// ErrPending is the error of a Manual run whose shards the user has yet to run.
var ErrPending = errors.New("shards remain to be run")

// Cluster says how to run shards. A zero field takes its default.
type Cluster struct {
	Runner Runner // empty if nothing is to be sharded
	Shards int
	Tries  int      // of each shard
	Dir    string   // holds the folders of jobs; all machines must see it
	Sbatch []string // options for sbatch, one in each string

	Threads int   // of each shard; 0 is its share of the machine
	Memory  int64 // bytes for each shard
	// Note, if set, is told news for the user.
	Note func(string)
}

// Check reports a setting that is wrong.
func (c Cluster) Check() error {
	switch {
	case c.Runner == "" && (c.Shards != 0 || c.Tries != 0 || c.Dir != ""):
		return errors.New("--shards, --tries and --cluster-dir need --cluster")
	case !slices.Contains([]Runner{"", Local, Slurm, Manual}, c.Runner):
		return fmt.Errorf("unknown cluster %q: want %s, %s or %s", c.Runner, Slurm, Local, Manual)
	case c.Shards < 0 || c.Shards > MaxShards:
		return fmt.Errorf("--shards must be from 1 to %d", MaxShards)
	case c.Tries < 0:
		return errors.New("--tries must be at least 1")
	}
	return c.checkSlurm()
}

func (c Cluster) note(format string, args ...any) {
	if c.Note != nil {
		c.Note(fmt.Sprintf(format, args...))
	}
}

// Job is some work to be split.
type Job[Spec any] struct {
	// Kind tells the shards what to do. It also starts the folder's name.
	Kind string
	// Spec must survive JSON. With Inputs, it is all that the outputs depend on.
	Spec   Spec
	Inputs Inputs
}

// Run has those shards of the job run that an earlier call did not finish, and
// returns the outputs of all. When ctx ends, it stops the shards.
func Run[Spec any](ctx context.Context, c Cluster, job Job[Spec]) (*Outputs, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	f, err := create(cmp.Or(c.Dir, DefaultDir), cmp.Or(c.Shards, DefaultShards), job)
	if err != nil {
		return nil, err
	}
	missing := make([]int, f.Shards)
	for i := range missing {
		missing[i] = i + 1
	}
	missing, tries := f.unfinished(missing), cmp.Or(c.Tries, DefaultTries)
	if c.Runner == Manual {
		if err := c.leaveToUser(f, missing); err != nil {
			return nil, err
		}
	}
	run := c.runLocally
	if c.Runner == Slurm {
		run = c.runOnSlurm
	}
	for try := 1; len(missing) > 0; try++ {
		for _, shard := range missing {
			_ = os.Remove(f.logPath(shard)) // there is none before the first try
		}
		if err := run(ctx, f, missing); err != nil || ctx.Err() != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		if missing = f.unfinished(missing); len(missing) == 0 {
			break
		}
		failure := fmt.Sprintf("%d of %d shards failed (%s) in try %d of %d; %s", len(missing), f.Shards, ranges(missing), try, tries, f.lastWords(missing[0]))
		if try == tries {
			return nil, errors.New(failure)
		}
		c.note("%s", failure)
	}
	return f.outputs()
}

// command returns what runs a shard, as far as its number.
func (f *folder) command() []string { return []string{f.program, Command, f.dir} }

// flags returns the rest of that command.
func (c Cluster) flags() (flags []string) {
	if c.Threads > 0 {
		flags = append(flags, fmt.Sprint("--threads=", c.Threads))
	}
	if c.Memory > 0 {
		flags = append(flags, fmt.Sprint("--memory=", c.Memory))
	}
	return flags
}

// ranges writes ascending numbers as sbatch takes them, such as 1-3,7.
func ranges(numbers []int) string {
	var parts []string
	for len(numbers) > 0 {
		n, part := 1, strconv.Itoa(numbers[0])
		for n < len(numbers) && numbers[n] == numbers[0]+n {
			n++
		}
		if n > 1 {
			part += "-" + strconv.Itoa(numbers[n-1])
		}
		parts, numbers = append(parts, part), numbers[n:]
	}
	return strings.Join(parts, ",")
}

// quote returns words as a POSIX shell must be given them to take them as text.
func quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
