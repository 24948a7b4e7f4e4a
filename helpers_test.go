package stele_test

import (
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/compat"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/internal/testkit/synthetic"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

func open(t testing.TB, dir string) *stele.Model {
	t.Helper()
	m, err := stele.Open(dir)
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, m.Close()) })
	return m
}

func translate(t testing.TB, m *stele.Model, line string, options stele.Options) stele.Result {
	t.Helper()
	result, err := m.Translate(t.Context(), line, options)
	check.OK(t, err)
	return result
}

// unpruned turns all pruning off.
func unpruned(options stele.Options) stele.Options {
	options.PopLimit, options.TableLimit = stele.Unlimited, stele.Unlimited
	return options
}

// derivations translates words into the oracle's terms. There are none if there is no parse.
func derivations(t testing.TB, m *stele.Model, words []string, options stele.Options) (found []oracle.Derivation) {
	t.Helper()
	options.Links, options.Tree = true, true
	if result := translate(t, m, strings.Join(words, " "), options); result.Failure == nil {
		for _, h := range result.Hypotheses {
			found = append(found, oracle.Found(h.Tokens, h.Features, h.Score, h.Links, h.Tree))
		}
	}
	return found
}

// textModel is a model as the text of its files. Its tables are in cdec's dialect.
type textModel struct {
	rules   []string
	arpa    string
	weights model.Weights
	config  func(*model.Config)
}

func (m textModel) compile(t testing.TB, out string) error {
	sources, config := compile.Sources{Weights: m.weights}, model.NewConfig()
	for _, rules := range m.rules {
		table := grammar.Table{Dialect: grammar.Cdec}
		sources.Tables = append(sources.Tables, compile.Table{Path: testdir.Write(t, "rules", rules), Table: table, MaxSpan: model.DefaultMaxSpan})
	}
	if m.arpa != "" {
		sources.LMs = []string{testdir.Write(t, "lm.arpa", m.arpa)}
	}
	if m.config != nil {
		m.config(&config)
	}
	return compile.Model(t.Context(), sources, config, out, compile.Options{})
}

func (m textModel) open(t testing.TB) *stele.Model {
	t.Helper()
	dir := t.TempDir()
	check.OK(t, m.compile(t, dir))
	return open(t, dir)
}

// smallModel compiles a model that is just large enough for pruning to matter
// and for its files to have many blocks.
func smallModel(t testing.TB) (dir string, files synthetic.Files, input []string) {
	t.Helper()
	files, err := synthetic.Write(t.Context(), t.TempDir(), synthetic.Size{Words: 300, Corpus: 400, Inputs: 6})
	check.OK(t, err)
	dir = t.TempDir()
	check.OK(t, files.Compile(t.Context(), dir, compile.Options{}))
	input, err = textio.ReadLines(files.Input)
	check.OK(t, err)
	return dir, files, append(input, "", "f1 unseen f2")
}

// listing returns all that decoding prints for some lines.
func listing(t testing.TB, m *stele.Model, lines []string, options stele.Options, threads int) (string, error) {
	options.Links, options.Tree = true, true
	results, err := m.TranslateAll(t.Context(), lines, options, threads)
	var text []byte
	for _, result := range results {
		text = compat.AppendNBest(text, &result)
	}
	return string(text), err
}

func mustList(t testing.TB, m *stele.Model, lines []string, options stele.Options) string {
	t.Helper()
	text, err := listing(t, m, lines, options, 1)
	check.OK(t, err)
	return text
}

func featureOf(h stele.Hypothesis, name string) float64 {
	return oracle.Found("", h.Features, 0, nil, nil).Features[name]
}
