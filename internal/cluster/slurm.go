package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// The queue is polled after a tenth of the time waited so far, within these bounds, to spare the controller.
	minPoll, maxPoll = 500 * time.Millisecond, 30 * time.Second
	// maxSilence is how long squeue may keep failing, as while the controller restarts.
	maxSilence = 10 * time.Minute
	// grace is how long a Slurm command may go on after an interrupt.
	grace = 10 * time.Second
)

func (c Cluster) checkSlurm() error {
	if c.Runner != Slurm {
		if len(c.Sbatch) > 0 {
			return errors.New("--sbatch needs --cluster slurm")
		}
		return nil
	}
	for _, option := range c.Sbatch {
		if !strings.HasPrefix(option, "-") || strings.Contains(option, " -") {
			return fmt.Errorf("each --sbatch takes one option, as in --sbatch=--time=30 --sbatch=--mem=8G, not %q", option)
		}
		// -M may follow options that take no value, as in -QM.
		if isLong(option, "--clusters", "--cl") || regexp.MustCompile(`^-[HkOQsvW]*M`).MatchString(option) {
			return fmt.Errorf("squeue and scancel would not see the jobs of %q: name one cluster in SLURM_CLUSTERS", option)
		}
		if limit, ok := throttleOf(option); ok && !regexp.MustCompile(`^%[1-9]\d*$`).MatchString(limit) {
			return fmt.Errorf("%q must end in the most shards to run at once, as in --sbatch=--array=%%2", option)
		}
	}
	for _, name := range []string{"sbatch", "squeue", "scancel"} {
		if _, err := exec.LookPath(name); err != nil {
			return fmt.Errorf("--cluster slurm needs Slurm's commands: %w", err)
		}
	}
	return nil
}

// isLong reports whether sbatch takes an option for the given long one, which may be cut as short as shortest.
func isLong(option, long, shortest string) bool {
	name, _, _ := strings.Cut(option, "=")
	name, _, _ = strings.Cut(name, " ")
	return strings.HasPrefix(long, name) && strings.HasPrefix(name, shortest)
}

// throttleOf returns the %N of an --array option, which limits how many of its tasks run at once.
func throttleOf(option string) (limit string, ok bool) {
	at := strings.IndexByte(option, '%')
	if at < 0 || !isLong(option, "--array", "--ar") && !strings.HasPrefix(option, "-a") {
		return "", false
	}
	return option[at:], true
}

// asMe selects the user's own jobs. Before Slurm 22.05, scancel has no --me.
func asMe() string { return fmt.Sprint("--user=", os.Getuid()) }

// runOnSlurm submits the shards as one job array, and waits until none is queued or running.
func (c Cluster) runOnSlurm(ctx context.Context, f *folder, shards []int) error {
	// The array is known by a name of its own: an sbatch that fails or is
	// interrupted may have submitted it without telling its id.
	name := "stele-" + f.Kind + "-" + rand.Text()[:10]
	printed, err := slurm(ctx, c.script(f), "sbatch", c.sbatchOptions(f, name, shards)...)
	if id := regexp.MustCompile(`(?m)^\d+`).FindString(printed); id != "" {
		c.note("shards %s of %d are Slurm job %s", ranges(shards), f.Shards, id)
		if err = await(ctx, name); err == nil {
			return nil
		}
	} else if err == nil {
		err = errors.New("sbatch submitted no job")
	}
	if _, failure := slurm(context.WithoutCancel(ctx), "", "scancel", asMe(), "--name="+name); failure != nil {
		c.note("jobs named %s may be left in the queue: %v", name, failure)
	}
	return err
}

func (c Cluster) sbatchOptions(f *folder, name string, shards []int) []string {
	// A job whose dependency has failed would otherwise stay queued for good.
	defaults := []string{"--kill-on-invalid-dep=yes", fmt.Sprint("--cpus-per-task=", max(c.Threads, 1))}
	// Slurm writes to the log why it killed a job. Its patterns cannot spell a backslash.
	log := filepath.Join(strings.ReplaceAll(f.dir, "%", "%%"), "%a"+logSuffix)
	if strings.Contains(f.dir, `\`) {
		log = os.DevNull
	}
	// The indices are those of the shards, so only the limit of the user's --array counts.
	given, throttle := []string{}, ""
	for _, option := range c.Sbatch {
		if limit, ok := throttleOf(option); ok {
			throttle = limit
		} else {
			given = append(given, option)
		}
	}
	// Of two like options, the later wins.
	return slices.Concat(defaults, given,
		[]string{"--parsable", "--job-name=" + name, "--array=" + ranges(shards) + throttle, "--output=" + log, "--open-mode=append"})
}

func (c Cluster) script(f *folder) string {
	flags := quote(c.flags()...)
	if c.Threads <= 0 {
		flags += ` --threads="${SLURM_CPUS_ON_NODE:-1}"`
	}
	const number = `"$SLURM_ARRAY_TASK_ID"`
	return fmt.Sprintf("#!/bin/sh\nexec %s %s %s >>%s/%[2]s%[5]s 2>&1\n", quote(f.command()...), number, flags, quote(f.dir), logSuffix)
}

// await returns when all the jobs of the given name have ended.
func await(ctx context.Context, name string) error {
	ended := []string{"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "TIMEOUT"}
	isLive := func(state string) bool { return !slices.Contains(ended, state) }
	start, heard := time.Now(), time.Now()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(max(time.Since(start)/10, minPoll), maxPoll)):
		}
		states, err := slurm(ctx, "", "squeue", asMe(), "--name="+name, "--all", "--states=all", "--noheader", "--format=%T")
		states = regexp.MustCompile(`(?m)^CLUSTER:.*`).ReplaceAllString(states, "") // a heading under SLURM_CLUSTERS
		switch {
		case err == nil && !slices.ContainsFunc(strings.Fields(states), isLive):
			return nil
		case err == nil:
			heard = time.Now()
		case time.Since(heard) > maxSilence:
			return err
		}
	}
}

// slurm runs one of Slurm's commands, and returns what it printed even if it failed.
func slurm(ctx context.Context, input, name string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, name, args...)
	// A request that is under way must arrive before the one that cancels it.
	command.Cancel, command.WaitDelay = func() error { return nil }, grace
	// These variables would hide the job, or make a command wait.
	command.Env = slices.DeleteFunc(os.Environ(), regexp.MustCompile(`^(SQUEUE_|SCANCEL_|SBATCH_(WAIT|CLUSTERS)=)`).MatchString)
	var complaint strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(input), &complaint
	printed, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s failed (%w): %s", name, err, strings.TrimSpace(complaint.String()))
	}
	return string(printed), err
}
