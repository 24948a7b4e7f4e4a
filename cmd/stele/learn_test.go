//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stele-mt/stele/internal/testkit/check"
)

// writePairs writes new.tsv with pairs that belong to a round.
func (w workspace) writePairs(round, count int) (pairs string) {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "zug %d %d\ttrain %d %d\n", round, i, i, round)
	}
	w.write("new.tsv", text.String())
	return text.String()
}

func TestKillingLearnLosesNothingThatWasAcknowledged(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts many processes")
	}
	w, random := workspaceWithSamples(t, clean), rand.New(rand.NewPCG(1, 1))
	w.run(compileCdec)
	acknowledged := []string{w.writePairs(0, 500)}
	began := time.Now()
	w.run("learn m --corpus new.tsv")
	usual := time.Since(began)
	for round := 1; round <= 12; round++ {
		pairs := w.writePairs(round, 500)
		cmd := w.command("learn m --corpus new.tsv")
		if round%3 == 0 { // which writes the whole file anew
			w.write("new.tsv", "weg\tgone\n")
			w.run("learn m --corpus new.tsv")
			cmd, pairs = w.command("learn m --forget weg"), ""
		}
		check.OK(t, cmd.Start())
		time.Sleep(time.Duration(random.Int64N(int64(2 * usual))))
		_ = cmd.Process.Kill() // it may have ended
		if cmd.Wait() == nil {
			acknowledged = append(acknowledged, pairs)
		}
		list := w.run("learn m --list")
		for i, pairs := range acknowledged {
			if !strings.Contains(list, pairs) {
				t.Fatalf("round %d lost batch %d", round, i)
			}
		}
	}
	w.write("line", "zug 0 7\n")
	if got := w.run("decode m < line"); got != "train 7 0\n" {
		t.Errorf("got %q", got)
	}
}

func TestLearnOnAFullDiskStoresNothing(t *testing.T) {
	w := workspaceWithSamples(t, clean)
	first := w.writePairs(0, 2)
	w.run(compileCdec, "learn m --corpus new.tsv")
	before, second := w.read("m/learnt/pairs"), w.writePairs(1, 200)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", "ulimit -f 4 && exec stele learn m --corpus new.tsv")
	cmd.Dir = w.dir
	if got := w.wait(cmd); got.status != 1 || !strings.Contains(got.stderr, "nothing was learnt") || w.read("m/learnt/pairs") != before {
		t.Errorf("got %v, and the pairs are now\n%s", got, w.read("m/learnt/pairs"))
	}
	if got := w.run("learn m --corpus new.tsv", "learn m --list"); got != first+second {
		t.Errorf("with room again, the pairs are\n%s", got)
	}
}
