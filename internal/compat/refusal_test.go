package compat_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/compat"
	"github.com/stele-mt/stele/internal/testkit/check"
)

func TestWhatWouldChangeAScoreIsRefusedByName(t *testing.T) {
	for _, c := range []struct{ config, file, old, replacement, want string }{
		{"phrase.ini", "", "Distortion\n", "TargetNGramFeature n=1\n", "phrase.ini:14: the feature TargetNGramFeature is not"},
		{"operations.ini", "", "support-features=yes", "support-features=no", "num-features=1 with support-features=no"},
		{"operations.ini", "", "output-factor=0 support", "output-factor=1 support", "a factor that a table does not write"},
		{"phrase.ini", "", "PhraseDictionaryMemory", "PhraseDictionaryCompact", "text table that phrases was built from"},
		{"phrase.ini", "", "path=phrases", "path=.", "is a binary table"},
		{"phrase.ini", "", "path=phrases", "path=lost", "there is no file lost"},
		{"phrase.ini", "lm.arpa", `\data\`, "mmap lm http://kheafield.com/code incomplete", "build_binary did not finish"},
		{"phrase.ini", "lm.arpa", `\data\`, "iARPA\n\\data\\", "compile-lm"},
		{"phrase.ini", "", "KENLM", "IRSTLM", "IRSTLM"},
		{"phrase.ini", "", "order=3", "order=3 tuneable-components=1", "the argument tuneable-components of KENLM"},
		{"phrase.ini", "", "[mapping]", "[lminimum-bayes-risk]\n1\n[mapping]", "lminimum-bayes-risk"},
		{"phrase.ini", "", "[mapping]", "[phrase-drop-allowed]\ntrue\n[mapping]", "phrase-drop-allowed"},
		{"phrase.ini", "", "0 T 0", "0 T 0\n0 G 0", "a generation step"},
		{"phrase.ini", "", "0 T 0", "0 T 1", "names no table"},
		{"phrase.ini", "", "TM= 0.21 0.17", "TM= 0.21", "TM has 2 scores but 1 weights"},
		{"phrase.ini", "", "LM0= 0.5", "LM0= 0.5\nLM1= 0.1", "LM1, which is no feature"},
		{"phrase.ini", "", "LM0= 0.5", "LM0= 0,5", `phrase.ini:24: "0,5" is not a finite number`},
		{"hiero.ini", "", "[search-algorithm]\n3", "[search-algorithm]\n7", "search-algorithm 7"},
		{"hiero.ini", "glue.moses", "<s> [X] ||| <s> [S] ||| 1 ||| 0-0\n", "", "no table has a glue rule"},
		{"hiero.ini", "rules.moses", "le [X]", "le [DT]", "rules.moses:1: source syntax"},
		{"old-phrase.ini", "", "0 0 0 2 phrases", "1 0 0 2 phrases", "PhraseDictionaryBinary is a binary table"},
		{"old-phrase.ini", "", "8 0 3", "0 0 2", "an order of 2"},
		{"old-phrase.ini", "", "0.17\n", "0.17\n0.3\n", "[weight-t] has more weights"},
		{"old-phrase.ini", "", "0.16\n", "", "[weight-d] has too few weights"},
		{"old-phrase.ini", "", "[weight-w]", "[generation-file]\n0 1 2 x\n[weight-w]", "generation-file"},
		{"cdec.ini", "", "=scfg", "=t2s", "the formalism t2s"},
		{"cdec.ini", "", "WordPenalty", "RuleShape", "cdec.ini:6: the feature RuleShape"},
		{"cdec.ini", "", "KLanguageModel", "KLanguageModel -x", "the argument -x"},
		{"cdec.ini", "", "grammar=", "weights2=weights\ngrammar=", "the option weights2"},
		{"cdec.ini", "rules.cdec", "[S] ||| [NP] dort", "[X] ||| [S] dort", "rules.cdec:10"},
		{"features.cdec.ini", "glue.cdec", "[X] ||| [NP] ||| [1]", "[X] ||| le ||| a", "glue.cdec:3"},
		{"joshua.config", "", "OOVPenalty\n", "RuleShape\n", "joshua.config:4: the feature RuleShape"},
		{"joshua.config", "", "top-n = 5", "search = stack", "search = stack"},
		{"joshua.config", "", "thrax pt", "moses pt", "a tm of the type moses"},
		{"joshua.config", "", "pt 12", "pt -1", "rules.joshua:1"},
		{"input", "", "", "", "is not a moses.ini"},
	} {
		t.Run(c.want, func(t *testing.T) {
			enterSystems(t)
			if c.file == "" {
				c.file = c.config
			}
			replaceIn(t, c.file, c.old, c.replacement)
			system, err := compat.Read(c.config, "")
			if err == nil {
				err = system.Compile(t.Context(), "model", compile.Options{})
			}
			check.Fails(t, err, c.want)
		})
	}
}

func configurations() []string {
	return []string{"hiero.ini", "old-hiero.ini", "syntax.ini", "old-phrase.ini", "factored.ini", "operations.ini", "features.cdec.ini", "joshua.config"}
}

func TestConfigurationsAsPeopleSaveThem(t *testing.T) {
	enterSystems(t)
	for _, config := range configurations() {
		clean, err := compat.Read(config, "")
		check.OK(t, err)
		text, err := os.ReadFile(config)
		check.OK(t, err)
		saved := strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(string(text)), " ", " \t"), "\n", " \r\n\r\n\t")
		check.OK(t, os.WriteFile(config, []byte("\ufeff"+saved), 0o600))
		if got, err := compat.Read(config, ""); err != nil || !reflect.DeepEqual(got, clean) {
			t.Errorf("%s: got %+v, %v\nwant %+v", config, got, err, clean)
		}
	}
}

func TestPathsStartAtTheConfigurationAndThenAtTheCurrentFolder(t *testing.T) {
	enterSystems(t)
	check.OK(t, os.Mkdir("moved", 0o700))
	check.OK(t, os.Link("phrase.ini", "moved/moses.ini"))
	check.OK(t, os.Link("phrases", "moved/phrases.gz"))
	system, err := compat.Read("moved/moses.ini", "")
	check.OK(t, err)
	if table, lm := system.Sources.Tables[0].Path, system.Sources.LMs[0]; table != filepath.Join("moved", "phrases.gz") || lm != "lm.arpa" {
		t.Errorf("got %s and %s", table, lm)
	}
}

func FuzzMosesFlags(f *testing.F) {
	archive, err := txtar.ParseFile("testdata/systems.txtar")
	check.OK(f, err)
	dir := f.TempDir()
	check.OK(f, txtar.Write(archive, dir))
	f.Add("-n-best-list out 10 distinct -threads 2 -xml-input exclusive")
	f.Add("-dl 3 -weight-overwrite LM0=1 -start-translation-id=4 -inputtype 2")
	f.Fuzz(func(t *testing.T, flags string) {
		if strings.ContainsAny(flags, `/\`) || strings.Contains(flags, "..") {
			t.Skip("it might name a file outside the test's folder")
		}
		arguments := append([]string{"-f", filepath.Join(dir, configurations()[0])}, strings.Fields(flags)...)
		if run, err := compat.ParseMosesRun(arguments); err == nil && (run.Threads < 0 || run.Options.NBest < 0) {
			t.Errorf("a negative number is accepted: %+v", run)
		}
	})
}

func FuzzRead(f *testing.F) {
	archive, err := txtar.ParseFile("testdata/systems.txtar")
	check.OK(f, err)
	dir := f.TempDir()
	check.OK(f, txtar.Write(archive, dir))
	for _, file := range archive.Files {
		if slices.Contains(configurations(), file.Name) {
			f.Add(string(file.Data))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, `/\`) || strings.Contains(text, "..") {
			t.Skip("it might name a file outside the test's folder")
		}
		path := filepath.Join(dir, "fuzzed")
		check.OK(t, os.WriteFile(path, []byte(text), 0o600))
		if system, err := compat.Read(path, ""); err == nil && len(system.Sources.Tables) == 0 {
			t.Error("a system with no table is accepted")
		}
	})
}
