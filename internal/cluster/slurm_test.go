package cluster

import (
	"slices"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

func TestEverySpellingOfAnotherClusterIsRefused(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for want, options := range map[string][]string{
		"SLURM_CLUSTERS":         {"--clusters=x", "--cluster=x", "--cluster x", "--clus=x", "-Mx", "-QMx"},
		"most shards to run":     {"--array=1-4%", "--array=%0", "-a%two"},
		"needs Slurm's commands": {"--cluster-constraint=x", "-JMine", "--comment=5%", "--array=%2"},
	} {
		for _, option := range options {
			check.Fails(t, Cluster{Runner: Slurm, Sbatch: []string{option}}.Check(), want)
		}
	}
}

func TestAnArrayCanBeThrottled(t *testing.T) {
	for _, option := range []string{"--array=%2", "--array=0-99%2", "--arr=1%2", "-a1-4%2"} {
		got := Cluster{Sbatch: []string{option}}.sbatchOptions(&folder{dir: "job"}, "name", []int{1, 2, 3, 7})
		if !slices.Contains(got, "--array=1-3,7%2") || slices.Contains(got, option) {
			t.Errorf("%s gives %q", option, got)
		}
	}
}

func TestSlurmRunsAThrottledArray(t *testing.T) {
	f := newFixture(t, Slurm, nil)
	f.Sbatch = []string{"--array=%2"}
	f.succeeds(1, 1, 1, 1)
}
