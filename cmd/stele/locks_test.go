package main

import (
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/model"
)

func TestEveryCommandThatWritesAModelTakesItsLock(t *testing.T) {
	w := workspaceWithSamples(t, clean)
	w.run(compileCdec)
	defer check.Must(model.Begin(w.path("m"))).Discard()
	for _, line := range []string{
		compileCdec, "import moses.ini --out m", "train --corpus corpus.tsv --work w --out m", "rank m",
		"extract --source source --target target --alignment links --out m", "tune m --dev-source source --dev-target target",
	} {
		got := w.wait(w.command(line))
		if got.status != 1 || !strings.Contains(got.stderr, "another process is writing") || strings.Contains(got.stderr, "round") {
			t.Errorf("stele %s gives %+v", line, got)
		}
	}
}
