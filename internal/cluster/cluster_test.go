package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
)

// TestMain lets the test binary be a shard.
func TestMain(m *testing.M) {
	if len(os.Args) < 4 || os.Args[1] != Command {
		os.Exit(m.Run())
	}
	number, _ := strconv.Atoi(os.Args[3])
	if err := Work(os.Args[2], number, count); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

const numbers = 10

// counting is a job that lists the numbers.
type counting struct {
	Runs   string           // a folder where each shard has a file, with a line for each of its runs
	Faults map[int][]string // what each shard does on its first runs
	Input  string
}

func (c counting) runsOf(shard int) []string {
	text, _ := os.ReadFile(filepath.Join(c.Runs, strconv.Itoa(shard)))
	return strings.Fields(string(text))
}

func count(s *Shard) error {
	job, err := SpecOf[counting](s)
	if err != nil {
		return err
	}
	shard := s.Index + 1
	runs := job.runsOf(shard)
	if err := os.WriteFile(filepath.Join(job.Runs, strconv.Itoa(shard)), []byte(strings.Join(append(runs, "on:"+os.Getenv("SLURMD_NODENAME")), "\n")), 0o666); err != nil {
		return err
	}
	err = Serve(s, func(part Part, emit func(int) error) (err error) {
		for n, end := part.Range(numbers); n < end && err == nil; n++ {
			err = emit(n)
		}
		return err
	})
	if err != nil || len(runs) >= len(job.Faults[shard]) {
		return err
	}
	switch job.Faults[shard][len(runs)] {
	case "quit":
		os.Exit(0)
	case "hang":
		time.Sleep(time.Hour)
	case "meet": // holds its CPU until the last shard has one
		for len(job.runsOf(s.Count)) == 0 {
			time.Sleep(10 * time.Millisecond)
		}
		return nil
	case "edit":
		return os.WriteFile(job.Input, []byte("edited"), 0o666)
	}
	return errors.New("out of luck")
}

type fixture struct {
	*testing.T
	Cluster
	job Job[counting]
}

// awkwardName would break a script or a log pattern that did not take it as text.
const awkwardName = `a b'"$(touch oops);%a*`

func newFixture(t *testing.T, runner Runner, faults map[int][]string) *fixture {
	if runner == Slurm {
		// Not SLURM_CONF, so that the tests never submit to a cluster that is in use.
		conf := os.Getenv("STELE_SLURM_CONF")
		if conf == "" {
			t.Skip("STELE_SLURM_CONF is not set; see .ci/slurm")
		}
		t.Setenv("SLURM_CONF", conf)
		t.Setenv("SQUEUE_PARTITION", "other") // a user's habits must not hide the jobs
		t.Setenv("SCANCEL_STATE", "SUSPENDED")
	}
	job := Job[counting]{Kind: "test", Spec: counting{Runs: t.TempDir(), Faults: faults}}
	return &fixture{t, Cluster{Runner: runner, Shards: 4, Dir: filepath.Join(t.TempDir(), awkwardName)}, job}
}

func onEachRunner(t *testing.T, faults map[int][]string, test func(*fixture)) {
	for _, runner := range []Runner{Local, Slurm} {
		t.Run(string(runner), func(t *testing.T) { test(newFixture(t, runner, faults)) })
	}
}

func (f *fixture) fails(parts ...string) {
	f.Helper()
	_, err := Run(f.Context(), f.Cluster, f.job)
	check.Fails(f, err, parts...)
}

// succeeds runs and merges the job, and checks how often each shard has run in all.
func (f *fixture) succeeds(runs ...int) {
	f.Helper()
	outputs, err := Run(f.Context(), f.Cluster, f.job)
	check.OK(f, err)
	var got []int
	check.OK(f, merge(outputs, func(n int) error { got = append(got, n); return nil }))
	if !slices.Equal(got, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}) {
		f.Errorf("merged %v", got)
	}
	for i, want := range runs {
		if got := len(f.job.Spec.runsOf(i + 1)); got != want {
			f.Errorf("shard %d ran %d times, want %d", i+1, got, want)
		}
	}
	if _, err := os.Stat(outputs.Dir); err == nil {
		f.Error("the job's folder remains")
	}
}

// finished runs the job without merging it, and returns its folder.
func (f *fixture) finished() *folder {
	outputs, err := Run(f.Context(), f.Cluster, f.job)
	check.OK(f, err)
	outputs.Close()
	return &folder{dir: outputs.Dir}
}

func TestOnlyFailedShardsRunAgain(t *testing.T) {
	onEachRunner(t, map[int][]string{2: {"fail", "quit"}, 4: {"quit"}}, func(f *fixture) { f.succeeds(1, 3, 1, 2) })
}

func TestTriesEndAndASecondRunResumes(t *testing.T) {
	onEachRunner(t, map[int][]string{3: {"fail", "fail"}}, func(f *fixture) {
		f.Tries, f.Dir = 2, f.Dir+`\n`
		f.fails("1 of 4 shards failed (3) in try 2 of 2", "3.log ends: out of luck")
		f.succeeds(1, 1, 3, 1)
	})
}

func TestAnInterruptStopsTheShards(t *testing.T) {
	onEachRunner(t, map[int][]string{1: {"hang"}, 2: {"hang"}, 3: {"hang"}, 4: {"hang"}}, func(f *fixture) {
		f.Shards = 6 // so that some are still waiting
		ctx, cancel := context.WithCancel(f.Context())
		go func() {
			for ctx.Err() == nil && len(f.job.Spec.runsOf(1)) == 0 {
				time.Sleep(10 * time.Millisecond)
			}
			cancel()
		}()
		var id string
		f.Note = func(text string) { id = text[strings.LastIndexByte(text, ' ')+1:] }
		if _, err := Run(ctx, f.Cluster, f.job); !errors.Is(err, context.Canceled) {
			f.Fatalf("got the error %v", err)
		}
		if f.Runner == Slurm {
			live, err := slurm(f.Context(), "", "squeue", "--jobs="+id, "--noheader", "--states=PENDING,RUNNING")
			if err != nil || live != "" {
				f.Errorf("the queue holds %q (%v)", live, err)
			}
		}
	})
}

func TestUnsoundOutputsAreRedone(t *testing.T) {
	f := newFixture(t, Local, nil)
	f.Shards = 5
	other := newFixture(t, Local, nil)
	other.Shards = 5
	job, otherJob := f.finished(), other.finished()
	rewrite := func(shard int, from string, change func([]byte) []byte) {
		data, err := os.ReadFile(from)
		check.OK(t, errors.Join(err, os.WriteFile(job.outputPath(shard), change(data), 0o666)))
	}
	rewrite(1, job.outputPath(1), func(data []byte) []byte { return data[:len(data)-1] })
	rewrite(2, job.outputPath(2), func(data []byte) []byte { data[130] ^= 1; return data })
	rewrite(3, job.outputPath(5), slices.Clone)
	rewrite(4, otherJob.outputPath(4), slices.Clone)
	f.succeeds(2, 2, 2, 2, 1)
}

func TestOutputsAreTiedToTheInputs(t *testing.T) {
	f := newFixture(t, Local, map[int][]string{1: {"edit"}})
	f.Shards, f.Tries, f.job.Spec.Input = 1, 1, testdir.Write(t, "input", "first")
	fingerprint := func() {
		var err error
		f.job.Inputs, err = Fingerprint(f.job.Spec.Input)
		check.OK(t, err)
	}
	fingerprint()
	f.fails("input has changed") // during the shard
	f.fails("input has changed") // before it
	fingerprint()
	f.finished()
	check.OK(t, os.WriteFile(f.job.Spec.Input, []byte("third"), 0o666))
	fingerprint()
	f.succeeds(3)
}

func TestShardsByHand(t *testing.T) {
	f := newFixture(t, Manual, map[int][]string{2: {"fail"}})
	for _, missing := range []string{"(1-4 of 4)", "(2 of 4)"} {
		f.fails(ErrPending.Error(), missing)
		jobs, err := os.ReadDir(f.Dir)
		check.OK(t, err)
		_ = exec.Command("sh", filepath.Join(f.Dir, jobs[0].Name(), "commands")).Run() // Run is the judge
	}
	f.succeeds(1, 2, 1, 1)
}

func TestMoreShardsThanWork(t *testing.T) {
	f := newFixture(t, Local, nil)
	f.Shards = numbers + 2
	f.succeeds()
}

func TestSlurmUsesBothNodes(t *testing.T) {
	f := newFixture(t, Slurm, map[int][]string{1: {"meet"}})
	f.Shards, f.Threads = 2, 2 // a node's worth
	f.succeeds(1, 1)
	if first, second := f.job.Spec.runsOf(1), f.job.Spec.runsOf(2); slices.Equal(first, second) {
		t.Errorf("both ran %s", first)
	}
}

func TestSlurmCancelsADependentJob(t *testing.T) {
	f := newFixture(t, Slurm, nil)
	failing, err := slurm(t.Context(), "#!/bin/sh\nexit 1\n", "sbatch", "--parsable", "--output="+os.DevNull)
	check.OK(t, err)
	f.Tries, f.Sbatch = 1, []string{"--dependency=afterok:" + strings.TrimSpace(failing)}
	f.fails("4 of 4 shards failed", "left no log")
}

func TestSbatchsStatusCountsForNothing(t *testing.T) {
	f := newFixture(t, Slurm, map[int][]string{2: {"fail", "quit"}})
	f.Sbatch = []string{"--wait"} // which exits 1, and then 0, with no output either time
	f.succeeds(1, 3, 1, 1)
}

func TestSlurmRefuses(t *testing.T) {
	f := newFixture(t, Slurm, nil)
	f.Sbatch = []string{"--partition=none"}
	f.fails("sbatch failed", "nvalid partition")
}

func TestCheck(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for want, c := range map[string]Cluster{
		"need --cluster":         {Shards: 2},
		"unknown cluster":        {Runner: "sge"},
		"from 1 to 1000":         {Runner: Local, Shards: MaxShards + 1},
		"at least 1":             {Runner: Local, Tries: -1},
		"needs --cluster slurm":  {Runner: Local, Sbatch: []string{"--time=1"}},
		"takes one option":       {Runner: Slurm, Sbatch: []string{"--time=1 --mem=1G"}},
		"SLURM_CLUSTERS":         {Runner: Slurm, Sbatch: []string{"--clusters=other"}},
		"needs Slurm's commands": {Runner: Slurm},
	} {
		check.Fails(t, c.Check(), want)
	}
}
