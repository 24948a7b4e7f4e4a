package main

import (
	"bytes"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/model"
)

func TestMosesSearchesTheSamePhraseModel(t *testing.T) {
	for _, program := range []string{"moses", "moses2", "build_binary"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	const system = "../../phrase/testdata/moses/"
	dir := t.TempDir()
	table := compile.Table{Path: system + "phrases", Table: grammar.Table{Dialect: grammar.MosesPhrase}, Reorderings: []compile.ReorderingTable{
		{Path: system + model.DefaultReorderingType, Name: "R", Type: model.DefaultReorderingType},
	}}
	check.OK(t, compile.Model(t.Context(), compile.Sources{Tables: []compile.Table{table}, LMs: []string{system + "lm.arpa"}, Weights: model.Weights{
		"LanguageModel": 2, "LanguageModel_OOV": -1, "Distortion": 0.1, "PhrasePenalty": 0.3, "WordPenalty": -1, "PassThrough": -2,
		"TranslationModel0_1": 0.2, "R_0": 0.1, "R_2": 0.2, "R_3": 0.3, "R_5": 0.4,
	}}, model.NewPhraseConfig(), filepath.Join(dir, "model"), compile.Options{}))
	var report bytes.Buffer
	cmd := command()
	cmd.SetArgs([]string{
		"--stele", buildStele(t), "--model", filepath.Join(dir, "model"), "--work", filepath.Join(dir, "work"), "--arpa", system + "lm.arpa",
		"--input", testdir.Write(t, "input", "er hat das buch nie gelesen\ndas buch hat er gelesen\n"), "stele:5000", "moses:5000", "moses2:5000",
	})
	cmd.SetOut(&report)
	cmd.SetErr(io.Discard)
	check.OK(t, cmd.ExecuteContext(t.Context()))
	if strings.Count(report.String(), " | 0.0000 | 2 | ") != 3 {
		t.Fatal(report.String())
	}
}
