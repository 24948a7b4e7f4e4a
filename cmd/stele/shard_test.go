package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stele-mt/stele/internal/testkit/toycorpus"
)

// TestShards runs the sessions in testdata/shards with each runner as $RUNNER.
func TestShards(t *testing.T) {
	for _, runner := range []string{"local", "slurm"} {
		t.Run(runner, func(t *testing.T) {
			conf := os.Getenv("STELE_SLURM_CONF")
			if runner == "slurm" && conf == "" {
				t.Skip("STELE_SLURM_CONF is not set; see .ci/slurm")
			}
			testscript.Run(t, testscript.Params{Dir: "testdata/shards", Setup: func(env *testscript.Env) error {
				env.Setenv("RUNNER", runner)
				env.Setenv("SLURM_CONF", conf)
				toycorpus.Write(t, env.WorkDir, "train", 150)
				toycorpus.Write(t, env.WorkDir, "dev", 10)
				return nil
			}})
		})
	}
}
