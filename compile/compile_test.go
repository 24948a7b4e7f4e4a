package compile_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/internal/testkit/synthetic"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/model"
)

func sourcesOf(t *testing.T, dialect grammar.Dialect, rules string) compile.Sources {
	table := compile.Table{Path: testdir.Write(t, "rules", rules), Table: grammar.Table{Dialect: dialect, Name: "TM"}}
	return compile.Sources{Tables: []compile.Table{table}, Weights: model.Weights{"F": 1}}
}

func compiled(t *testing.T, sources compile.Sources, options compile.Options) string {
	t.Helper()
	dir := t.TempDir()
	check.OK(t, compile.Model(t.Context(), sources, model.NewConfig(), dir, options))
	return dir
}

func exported(t *testing.T, dir string, dialect grammar.Dialect, options compile.ExportOptions) (table string, columns []string) {
	t.Helper()
	m, err := stele.Open(dir)
	check.OK(t, err)
	defer func() { check.OK(t, m.Close()) }()
	check.OK(t, m.Check())
	var out bytes.Buffer
	exported, err := compile.Export(t.Context(), &out, m.Dir(), dialect, options)
	columns = exported.Columns
	check.OK(t, err)
	return out.String(), columns
}

// canonical sorts the rules of a cdec table, and the features of each.
func canonical(table string) []string {
	var rules []string
	for line := range strings.Lines(table) {
		fields := strings.Split(line, "|||")
		fields[3] = fmt.Sprint(slices.Sorted(strings.FieldsSeq(fields[3])))
		rules = append(rules, strings.Join(strings.Fields(strings.Join(fields, " ||| ")), " "))
	}
	return slices.Sorted(slices.Values(rules))
}

func TestRulesSurviveEveryDialect(t *testing.T) {
	for seed := range uint64(8) {
		slow, _ := oracle.Random(seed, oracle.Shape{Labels: []string{"X", "NP/NN", "A&&B"}, Unary: true, OwnGlue: true})
		for _, rule := range slow.Grammars[0].Rules {
			for name, value := range rule.Features {
				rule.Features[name] = map[string]float64{"F": 1, "G": 0.0625, "H": 99, "I": -30}[name] * float64(int(value*50)|1) / 8
			}
		}
		original := slow.Grammars[0].String()
		dir := compiled(t, sourcesOf(t, grammar.Cdec, original), compile.Options{})
		for _, dialect := range []grammar.Dialect{grammar.Cdec, grammar.Joshua, grammar.Moses} {
			table, columns := exported(t, dir, dialect, compile.ExportOptions{})
			again, _ := exported(t, compiled(t, sourcesOf(t, dialect, table), compile.Options{}), grammar.Cdec, compile.ExportOptions{})
			for k, name := range columns {
				again = strings.ReplaceAll(again, fmt.Sprintf("TM_%d=", k), name+"=")
			}
			if got, want := canonical(strings.ReplaceAll(again, "TM_", "")), canonical(original); !slices.Equal(got, want) {
				t.Fatalf("through %s:\n%s\nwant\n%s", dialect, strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		}
	}
}

func TestExportSelects(t *testing.T) {
	rules := []string{"[X] ||| a ||| A ||| F=1\n", "[X] ||| a ||| B ||| F=3\n", "[X] ||| b [X,1] ||| [X,1] ||| F=2\n", "[X] ||| c ||| C |||\n"}
	sources := sourcesOf(t, grammar.Cdec, strings.Join(rules[:3], ""))
	sources.Tables = append(sources.Tables, sourcesOf(t, grammar.Cdec, rules[3]).Tables...)
	dir := compiled(t, sources, compile.Options{})
	for want, options := range map[string]compile.ExportOptions{
		strings.Join(rules[1:], ""): {TableLimit: 1}, rules[3]: {Grammar: 2}, rules[2]: {Filter: [][]string{{"b", "z"}}}, "": {Filter: [][]string{{"z", "b"}}},
	} {
		if got, _ := exported(t, dir, grammar.Cdec, options); got != want {
			t.Errorf("%+v: got %q, want %q", options, got, want)
		}
	}
}

func TestFilterThatKeepsNothingStillGivesAModel(t *testing.T) {
	dir := compiled(t, sourcesOf(t, grammar.Cdec, "[X] ||| a ||| A"), compile.Options{Filter: [][]string{{"b"}}})
	if got, _ := exported(t, dir, grammar.Cdec, compile.ExportOptions{}); got != "" {
		t.Errorf("got %q", got)
	}
}

func contents(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	check.OK(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		check.OK(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

func TestBytesDependOnNeitherThreadsNorMemory(t *testing.T) {
	files, err := synthetic.Write(t.Context(), t.TempDir(), synthetic.Size{Words: 2000, Corpus: 3000, Inputs: 20})
	check.OK(t, err)
	first, second := t.TempDir(), t.TempDir()
	check.OK(t, files.Compile(t.Context(), first, compile.Options{Threads: 1}))
	check.OK(t, files.Compile(t.Context(), second, compile.Options{Threads: 5, Memory: 200_000}))
	if !maps.Equal(contents(t, first), contents(t, second)) {
		t.Error("the models differ")
	}
}

func TestFailureLeavesTheOldModelIntact(t *testing.T) {
	dir := compiled(t, sourcesOf(t, grammar.Cdec, "[X] ||| a ||| old"), compile.Options{})
	before := contents(t, dir)
	withLM := func(path string) compile.Sources {
		sources := sourcesOf(t, grammar.Cdec, "[X] ||| a ||| new")
		sources.LMs = []string{path}
		return sources
	}
	grammars, _ := filepath.Glob(filepath.Join(dir, "grammar-*"))
	for want, sources := range map[string]compile.Sources{
		"rules:3: the target side does not use gap 1": sourcesOf(t, grammar.Cdec, "[X] ||| a ||| A\n\n[X] ||| [X,1] a ||| A"),
		"rules:1: the text is not UTF-8":              sourcesOf(t, grammar.Cdec, "[X] ||| caf\xe9 ||| A"),
		"rules holds no rules":                        sourcesOf(t, grammar.Moses, "\n"),
		`lm.arpa:2: expected "ngram 1=COUNT"`:         withLM(testdir.Write(t, "lm.arpa", "\\data\\\nngram 1=x\n")),
		"want a Stele lm file":                        withLM(grammars[0]),
		"mistyped.arpa":                               withLM("mistyped.arpa"),
	} {
		check.Fails(t, compile.Model(t.Context(), sources, model.NewConfig(), dir, compile.Options{}), want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	check.Fails(t, compile.Model(ctx, sourcesOf(t, grammar.Cdec, "[X] ||| a ||| new"), model.NewConfig(), dir, compile.Options{}), "canceled")
	if !maps.Equal(contents(t, dir), before) {
		t.Error("the folder changed")
	}
}

// longTable has more lines than a chunk holds, with new words, labels and features all along.
func longTable(lines int) []string {
	table := make([]string, lines)
	for i := range table {
		table[i] = fmt.Sprintf("[L%d] ||| s%d [X,1] ||| [X,1] t%d ||| F%d=%d.5 ||| 0-1", i/300, i*7%(i/3+1), i/2, i/200, i%50)
	}
	return table
}

func TestLongTableIsTheSameOnAnyThreads(t *testing.T) {
	table := longTable(20_000)
	sources := sourcesOf(t, grammar.Cdec, "\n\n"+strings.Join(table, "\n"))
	one, several := compiled(t, sources, compile.Options{Threads: 1}), compiled(t, sources, compile.Options{Threads: 4})
	if !maps.Equal(contents(t, one), contents(t, several)) {
		t.Error("the models differ")
	}
	text, _ := exported(t, one, grammar.Cdec, compile.ExportOptions{Threads: 1})
	if other, _ := exported(t, one, grammar.Cdec, compile.ExportOptions{Threads: 4}); other != text {
		t.Error("the exported tables differ")
	}
	if got := strings.Split(strings.TrimSpace(text), "\n"); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(table))) {
		t.Errorf("the %d exported rules are not the table's", len(got))
	}
}

func TestFirstBadLineOfALongTableIsNamed(t *testing.T) {
	table := longTable(20_000)
	table[9000], table[19_000] = "[X] ||| a ||| b ||| F=oops", "nonsense"
	err := compile.Model(t.Context(), sourcesOf(t, grammar.Cdec, strings.Join(table, "\n")), model.NewConfig(), t.TempDir(), compile.Options{Threads: 4})
	check.Fails(t, err, "rules:9001", "oops")
}

func TestOnlyQuantizeRounds(t *testing.T) {
	sources := sourcesOf(t, grammar.Cdec, "[X] ||| a ||| b ||| F=-1.3 G=1\n[X] ||| b ||| c ||| F=-20.1")
	for quantize, want := range map[bool]string{
		false: "[X] ||| a ||| b ||| F=-1.3 G=1\n[X] ||| b ||| c ||| F=-20.1\n",
		true:  "[X] ||| a ||| b ||| F=-1.25 G=1\n[X] ||| b ||| c ||| F=-20\n",
	} {
		if got, _ := exported(t, compiled(t, sources, compile.Options{Quantize: quantize}), grammar.Cdec, compile.ExportOptions{}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
