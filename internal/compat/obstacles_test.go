package compat_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/compat"
	"github.com/stele-mt/stele/internal/testkit/check"
)

func TestEveryObstacleIsReportedOnceWithItsRemedy(t *testing.T) {
	for _, c := range []struct {
		config string
		edits  []string // pairs of old and new
		want   []string // a part of each line
	}{
		{
			"phrase.ini",
			[]string{
				"PhraseDictionaryMemory", "PhraseDictionaryCompact", "path=reordering", "path=lost", "path=lm.arpa", "path=gone",
				"Distortion\n", "Distortion\nGeneration name=G path=g\nWordTranslationFeature\n", "LM0= 0.5", "LM0= 0.5\nG= 1 2",
				"0 T 0", "0 T 0\n0 G 0\n[consensus-decoding]\n1",
			},
			[]string{"--rules TM=FILE", "--rules LR=FILE", "one table", "WordTranslationFeature is not supported; remove", "--lm LM0=FILE", "one table", "use minimum-bayes-risk"},
		},
		{"cdec.ini", []string{"rules.cdec", "lost", "WordPenalty", "RuleShape", "lm.arpa", "gone"}, []string{"--rules lost=FILE", "RuleShape is not supported; remove", "--lm LanguageModel=FILE"}},
		{"joshua.config", []string{"rules.joshua", "lost", "OOVPenalty\n", "RuleShape\n", "lm.arpa", "gone"}, []string{"--rules pt=FILE", "RuleShape is not supported; remove", "--lm lm_0=FILE"}},
	} {
		t.Run(c.config, func(t *testing.T) {
			enterSystems(t)
			for edit := range slices.Chunk(c.edits, 2) {
				replaceIn(t, c.config, edit[0], edit[1])
			}
			_, err := compat.Read(c.config, "")
			check.Fails(t, err, "obstacles")
			lines := strings.Split(err.Error(), "\n")[1:]
			for _, want := range c.want {
				at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, want) })
				if at < 0 {
					t.Fatalf("no line has %q:\n%v", want, err)
				}
				lines = slices.Delete(lines, at, at+1)
			}
			if len(lines) > 0 {
				t.Errorf("there is more: %q", lines)
			}
		})
	}
}

func TestStandIns(t *testing.T) {
	for _, c := range []struct {
		config, moved, flags string
		edit                 [2]string
		want                 string // the files that are read, or a part of the error
	}{
		{config: "phrase.ini", moved: "phrases lm.arpa", flags: "rules new.phrases lm new.lm.arpa", want: "new.phrases reordering new.lm.arpa"},
		{config: "phrase.ini", moved: "reordering", flags: "rules new.reordering", want: "phrases new.reordering lm.arpa"},
		{config: "old-phrase.ini", moved: "phrases reordering", flags: "rules new.phrases rules new.reordering", want: "new.phrases new.reordering lm.arpa"},
		{config: "phrase.ini", moved: "phrases reordering", flags: "rules LR=new.reordering rules phrases=new.phrases", want: "new.phrases new.reordering lm.arpa"},
		{config: "phrase.ini", edit: [2]string{"Memory", "Compact"}, flags: "rules phrases", want: "phrases reordering lm.arpa"},
		{config: "operations.ini", moved: "operations.arpa lm.arpa", flags: "lm new.lm.arpa lm new.operations.arpa", want: "linked.phrases new.lm.arpa new.operations.arpa"},
		{config: "hiero.ini", moved: "glue.moses", flags: "rules new.glue.moses", want: "rules.moses new.glue.moses lm.arpa"},
		{config: "hiero.ini", flags: "rules syntax.moses", want: "syntax.moses glue.moses lm.arpa"},
		{config: "cdec.ini", moved: "rules.cdec lm.arpa", flags: "rules new.rules.cdec lm new.lm.arpa", want: "new.rules.cdec cdec.ini new.lm.arpa"},
		{config: "joshua.config", moved: "rules.joshua lm.arpa", flags: "rules pt=new.rules.joshua lm new.lm.arpa", want: "new.rules.joshua joshua.config new.lm.arpa"},
		{config: "phrase.ini", moved: "phrases reordering", flags: "rules new.phrases", want: "--rules LR=FILE"},
		{config: "phrase.ini", flags: "lm lost", want: "there is no file lost"},
		{config: "phrase.ini", flags: "lm LM1=lm.arpa", want: "replaces nothing"},
		{config: "phrase.ini", flags: "lm lm.arpa lm lm.arpa", want: "more files than"},
	} {
		t.Run(c.config+" "+c.flags, func(t *testing.T) {
			enterSystems(t)
			replaceIn(t, c.config, c.edit[0], c.edit[1])
			for name := range strings.FieldsSeq(c.moved) {
				check.OK(t, os.Rename(name, "new."+name))
			}
			var standIns []compat.StandIn
			for flag := range slices.Chunk(strings.Fields(c.flags), 2) {
				standIns = append(standIns, compat.ParseStandIn(compat.FileKind(flag[0]), flag[1]))
			}
			system, err := compat.Read(c.config, "", standIns...)
			if err != nil {
				check.Fails(t, err, c.want)
				return
			}
			var files []string
			for _, table := range system.Sources.Tables {
				files = append(files, table.Path)
				for _, reordering := range table.Reorderings {
					files = append(files, reordering.Path)
				}
			}
			got := strings.Join(slices.Concat(files, system.Sources.LMs, system.Sources.Operations), " ")
			if got != c.want || len(system.Replaced) != len(standIns) {
				t.Errorf("got %s, want %s; the notes are %q", got, c.want, system.Replaced)
			}
		})
	}
}

func TestSettingsForOutputAndServingAreListedAndDropped(t *testing.T) {
	enterSystems(t)
	replaceIn(t, "phrase.ini", "[mapping]", "[server]\n[server-port]\n8080\n[include-segmentation-in-n-best]\ntrue\n[mapping]")
	want := []string{"server", "server-port", "include-segmentation-in-n-best"}
	system, err := compat.Read("phrase.ini", "")
	check.OK(t, err)
	if !slices.Equal(system.Ignored, want) {
		t.Errorf("the file: got %q", system.Ignored)
	}
	run, err := compat.ParseMosesRun(strings.Fields("-f phrase.ini -text-type test -osg graph -tt"))
	check.OK(t, err)
	if !slices.Equal(run.Ignored, append(want, "text-type", "output-search-graph", "report-segmentation-enriched")) {
		t.Errorf("the command line: got %q", run.Ignored)
	}
}
