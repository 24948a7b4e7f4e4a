package stele_test

import (
	"encoding/binary"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/compat"
	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/model"
)

// These targets follow what a parser accepts into a search, where each package's own stop at the parser.

const storedInput = "Wir haben das Fenster nicht geschlossen, Ada."

// storedModels returns copies of a chart model and a phrase-based one, both with tokenisers.
func storedModels(t testing.TB) (dirs []string) {
	for _, name := range []string{"hiero", "chunk"} {
		dir := t.TempDir()
		check.OK(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata/format-1", name))))
		check.OK(t, compile.Reweigh(t.Context(), dir, nil, 1))
		dirs = append(dirs, dir)
	}
	return dirs
}

// answer checks that a line gets an error, or else a result that can be printed in every form.
func answer(t *testing.T, m *stele.Model, line string, options stele.Options) {
	t.Helper()
	options.NBest, options.PopLimit, options.Links, options.Tree = 3, 10, true, true
	for _, options.Search = range []stele.Search{stele.Guided, stele.Cube} {
		result, err := m.Translate(t.Context(), line, options)
		if err != nil {
			return
		}
		listed := string(compat.AppendNBest(nil, &result))
		if _, err := json.Marshal(result.Report()); err != nil || listed == "" {
			t.Errorf("the result is %s, %v", listed, err)
		}
	}
}

func FuzzInputLines(f *testing.F) {
	var models []*stele.Model
	for _, dir := range storedModels(f) {
		models = append(models, open(f, dir))
	}
	f.Add(storedInput, "das Fenster\tthe \"\"pane\"\"\r\n\n\"Ada\"\tAda L.")
	f.Add(`<seg id="1"> <zone>Wir <wall/> haben</zone> <n translation="a||b c" prob="0.5||1" span="2-3">das</n> Haus </seg>`, "")
	f.Add(`((('wir',0.5,1),('*EPS*',1,2),),(('das',{'Glue':2},1),),(('Fenster',1),),)`, "")
	f.Fuzz(func(t *testing.T, line, terms string) {
		glossary, _ := stele.ReadGlossary(testdir.Write(t, "glossary", terms))
		for _, m := range models {
			answer(t, m, line, stele.Options{Input: stele.Input{Lattices: true}})
			for _, policy := range []input.Policy{"", input.Exclusive, input.Constraint} {
				answer(t, m, line, stele.Options{Glossary: glossary, Input: stele.Input{Markup: policy, Segments: true}})
			}
		}
	})
}

func FuzzCompiledTables(f *testing.F) {
	const arpa = "\\data\\\nngram 1=4\nngram 2=1\n\\1-grams:\n-9 <s> -1\n-1 </s>\n-1 A -0.5\n-2 B\n\\2-grams:\n-0.5 A B\n\\end\\\n"
	const weights = "F 1\nT_0 2\nR_0 1\nLanguageModel 1\nNOMATCH -1"
	f.Add(uint(0), "[X] ||| a ||| A ||| F=1 ||| 0-0\n[Y] ||| [X] b [X] ||| [2] B [1] ||| 2\n[X] ||| [Y] ||| [1]", "", arpa, weights)
	f.Add(uint(1), "[GOAL] ||| <s> ||| <s> ||| 0\n[GOAL] ||| [GOAL,1] [X,2] ||| [GOAL,1] [X,2] ||| -1\n[X] ||| a ||| ||| 1", "", arpa, weights)
	f.Add(uint(2), "a [X][Y] [X] ||| [X][Y] A [X] ||| 0.5 ||| 1-0 0-1\nb [X] ||| B [Y] ||| 1", "", arpa, weights)
	f.Add(uint(3), "a b ||| B A ||| 0.5 ||| 0-1 1-0 ||| 1 1 1 ||| s 1\na ||| A ||| 1", "a ||| A ||| 0.5 0.2 0.3 1 0 0.1", arpa, weights)
	dialects := []grammar.Dialect{grammar.Cdec, grammar.Joshua, grammar.Moses, grammar.MosesPhrase}
	f.Fuzz(func(t *testing.T, dialect uint, rules, reordering, arpa, weightsText string) {
		table := compile.Table{Path: testdir.Write(t, "rules", rules), Table: grammar.Table{Dialect: dialects[dialect%4], Name: "T"}}
		config, dir := model.NewConfig(), t.TempDir()
		if table.Dialect == grammar.MosesPhrase {
			config = model.NewPhraseConfig()
			table.Reorderings = []compile.ReorderingTable{{Path: testdir.Write(t, "reordering", reordering), Name: "R", Type: model.DefaultReorderingType}}
		}
		weights, err := model.ReadWeights(testdir.Write(t, "weights", weightsText))
		sources := compile.Sources{Tables: []compile.Table{table}, LMs: []string{testdir.Write(t, "lm", arpa)}, Weights: weights}
		if err != nil || compile.Model(t.Context(), sources, config, dir, compile.Options{Threads: 1}) != nil {
			return
		}
		m := open(t, dir)
		check.OK(t, m.Check())
		for _, match := range []model.Match{model.Strict, model.Soft} {
			answer(t, m, "a b a c a b", stele.Options{Match: match})
		}
	})
}

// tryContent gives a file of a model other content for the length of one translation.
func tryContent(t *testing.T, path string, content []byte) {
	sound, err := os.ReadFile(path)
	check.OK(t, err)
	check.OK(t, os.WriteFile(path, content, 0o600))
	defer func() { check.OK(t, os.WriteFile(path, sound, 0o600)) }()
	if m, err := stele.Open(filepath.Dir(path)); err == nil {
		answer(t, m, storedInput, stele.Options{})
		_ = m.Check() // any error will do
		check.OK(t, m.Close())
	}
}

func FuzzEditedModels(f *testing.F) {
	dirs := storedModels(f)
	for i, dir := range dirs {
		text, err := os.ReadFile(filepath.Join(dir, model.ConfigFile))
		check.OK(f, err)
		f.Add(uint(i), string(text))
		for _, number := range []string{" = 20\n", " = 6\n", " = 100\n"} {
			f.Add(uint(i), strings.ReplaceAll(string(text), number, " = 9223372036854775807\n"))
			f.Add(uint(i), strings.ReplaceAll(string(text), number, " = 2147483648\n"))
		}
		f.Add(uint(i), strings.Replace(string(text), "[search]", "[[copy.other]]\nlabel = 'GOAL'\nvalue = nan\n[search]", 1))
		f.Add(uint(i), strings.Replace(string(text), "[format]", "[input]\nword_feature = 'PassThrough'\nword_value = inf\n[format]", 1))
	}
	f.Fuzz(func(t *testing.T, which uint, text string) {
		tryContent(t, filepath.Join(dirs[which%uint(len(dirs))], model.ConfigFile), []byte(text))
	})
}

// patched returns a binary file with other bytes at some place in its data, under checksums that fit them.
func patched(file []byte, at uint, patch []byte) []byte {
	const block, footer = 4096, 32
	file = slices.Clone(file)
	size := binary.LittleEndian.Uint64(file[len(file)-footer:])
	data, sums := file[:size], file[size:]
	copy(data[at%uint(size):], patch)
	for i := range len(data) / block {
		binary.LittleEndian.PutUint64(sums[8*i:], xxhash.Sum64(data[i*block:][:block]))
	}
	return file
}

func FuzzBadContentUnderGoodChecksums(f *testing.F) {
	var paths []string
	for _, dir := range storedModels(f) {
		found, _ := filepath.Glob(filepath.Join(dir, "*.stele"))
		paths = append(paths, found...)
	}
	for i := range paths {
		f.Add(uint(i), uint(70), []byte{0xff, 0x7f})
	}
	f.Fuzz(func(t *testing.T, which, at uint, patch []byte) {
		path := paths[which%uint(len(paths))]
		sound, err := os.ReadFile(path)
		check.OK(t, err)
		tryContent(t, path, patched(sound, at, patch))
	})
}
