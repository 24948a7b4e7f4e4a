package phrase_test

import (
	"bytes"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

func mosesFile(name string) string { return filepath.Join("testdata", "moses", name) }

// compileMoses compiles the system of testdata/moses/moses.ini, with its tables wherever path says.
func compileMoses(t *testing.T, path func(name string) string) *stele.Model {
	t.Helper()
	table := compile.Table{Path: path("phrases"), Table: grammar.Table{Dialect: grammar.MosesPhrase}}
	for i, name := range []string{
		"wbe-msd-bidirectional-fe", "hier-mslr-bidirectional-fe", "phrase-leftright-forward-f", "hier-monotonicity-bidirectional-fe-collapseff",
	} {
		table.Reorderings = append(table.Reorderings, compile.ReorderingTable{Path: path(name), Name: fmt.Sprint("LexicalReordering", i), Type: name})
	}
	config, dir := model.NewPhraseConfig(), filepath.Join(t.TempDir(), "model")
	config.Phrases.DistortionLimit = 4
	sources := compile.Sources{Tables: []compile.Table{table}, LMs: []string{mosesFile("lm.arpa")}, Weights: model.Weights{"LanguageModel": math.Ln10}}
	check.OK(t, compile.Model(t.Context(), sources, config, dir, compile.Options{}))
	return open(t, dir)
}

// readMoses reads Moses's derivations, with the features under their names and in their units here.
func readMoses(t *testing.T) (all []oracle.Derivation) {
	t.Helper()
	lines, err := textio.ReadLines(mosesFile("moses.nbest.gz"))
	check.OK(t, err)
	for _, line := range lines {
		fields := strings.Split(line, "|||")
		d := oracle.Derivation{Text: strings.TrimSpace(fields[1]), Features: map[string]float64{"PassThrough": 1}}
		group, position := "", 0
		for field := range strings.FieldsSeq(fields[2]) {
			value, err := strconv.ParseFloat(field, 64)
			if err != nil {
				group, position = strings.TrimSuffix(field, "="), 0
				continue
			}
			switch group {
			case "LM0":
				d.Features["LanguageModel"], d.Score = value/math.Ln10, value
			case "WordPenalty0":
				d.Features["WordPenalty"] = value / math.Ln10
			case "Distortion0", "PhrasePenalty0":
				d.Features[strings.TrimSuffix(group, "0")] = value
			default:
				d.Features[fmt.Sprint(group, "_", position)] = value
			}
			position++
		}
		all = append(all, d)
	}
	return all
}

func checkAgainstMoses(t *testing.T, m *stele.Model) {
	t.Helper()
	options := stele.Options{NBest: 1000, AllDerivations: true, PopLimit: stele.Unlimited}
	var found []oracle.Derivation
	for _, h := range translate(t, m, strings.Fields("er hat das buch nie gelesen"), options) {
		found = append(found, oracle.Found(h.Tokens, h.Features, h.Score, nil, nil))
	}
	check.OK(t, oracle.CheckBest(found, readMoses(t), options.NBest, false))
}

func TestHasTheDerivationsAndFeaturesOfMoses(t *testing.T) {
	checkAgainstMoses(t, compileMoses(t, mosesFile))
}

func TestExportedTablesGiveTheSameModel(t *testing.T) {
	m, reordering := compileMoses(t, mosesFile), 0
	checkAgainstMoses(t, compileMoses(t, func(name string) string {
		var table bytes.Buffer
		_, err := compile.Export(t.Context(), &table, m.Dir(), grammar.MosesPhrase, compile.ExportOptions{Reordering: reordering})
		check.OK(t, err)
		reordering++
		return testdir.Write(t, name, table.String())
	}))
}
