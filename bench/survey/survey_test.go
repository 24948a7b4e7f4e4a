package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

const toyJobs = `step = [
  { name = "shared", fixed = 7, run = 'echo shared $N >> "$DATA/ran"' },
  { name = "input", needs = ["shared"], run = 'echo $N > input' },
  { name = "absent", about = "A peer", program = "no-such-program", run = "false" },
  { name = "base", about = "A baseline", run = 'echo base $N >> "$DATA/ran"' },
  { name = "job", about = "A job", size = 200, unit = "lines", needs = ["input"], against = ["absent", "base"], run = 'echo job $(cat input) >> "$DATA/ran"' },
  { name = "job-2", size = 200, against = ["job"], run = "true" },
  { name = "job-large", size = 1, run = 'false "$MODEL"' },
  { name = "broken", size = 1, run = "echo the cause >&2; false; true" },
]`

func runToy(t *testing.T, args ...string) (table, ran string, err error) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	data, work := t.TempDir(), t.TempDir()
	var out bytes.Buffer
	cmd := command([]byte(toyJobs))
	cmd.SetArgs(append(args, "--data", data, "--work", work))
	cmd.SetOut(&out)
	cmd.SetErr(t.Output())
	err = cmd.ExecuteContext(t.Context())
	if left, _ := os.ReadDir(work); len(left) > 0 {
		t.Errorf("%s is left behind", left[0].Name())
	}
	log, _ := os.ReadFile(filepath.Join(data, "ran"))
	return out.String(), string(log), err
}

func TestEachStepRunsOnceForEachSize(t *testing.T) {
	table, ran, err := runToy(t, "job*")
	check.OK(t, err)
	if want := "shared 7\njob 200\njob 2000\nbase 200\nbase 2000\n"; ran != want {
		t.Errorf("ran\n%swant\n%s", ran, want)
	}
	lines := strings.Split(strings.TrimSpace(table), "\n")
	if len(lines) != 4 || !strings.HasPrefix(lines[2], "| `job`: A job | 200 → 2,000 lines |") ||
		!strings.Contains(lines[2], "| A baseline |") || !strings.Contains(lines[3], "| `job` |") {
		t.Errorf("got the table\n%s", table)
	}
	for _, line := range lines {
		if strings.Count(line, "|") != strings.Count(lines[0], "|") {
			t.Errorf("%s has other columns than the head", line)
		}
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	_, _, err := runToy(t, "broken")
	check.Fails(t, err, "broken", "exit status 1\nthe cause")
	_, _, err = runToy(t, "input")
	check.Fails(t, err, `no row matches "input"`, "job job-2 broken")
}

func TestEveryRowHasARivalThatNeedsNoPeer(t *testing.T) {
	all, err := parseSteps(jobsTOML)
	check.OK(t, err)
	rows, err := all.rows(nil, true)
	check.OK(t, err)
	for _, row := range rows {
		if n := len(row.Against); n == 0 || all.named(row.Against[n-1]).Program != "" {
			t.Errorf("%s has no baseline", row.Name)
		}
	}
}
