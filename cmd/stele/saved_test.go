package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/internal/testkit/check"
)

const (
	compileCdec = "compile --rules ./rules.cdec --lm ./lm.arpa --weights ./weights --out ./m"
	trainRaw    = "train --source ./source --target ./target --no-tuning --out ./m"
	listSource  = "decode ./m --nbest 2 < source"
	extractText = "extract --source ./source --target ./target --alignment ./links --format cdec "
)

// use is a job that reads some kinds of files.
type use struct {
	commands []string
	loose    string // the files in which a blank line is no sentence
	trained  bool   // its model composes accents
}

func uses() map[string]use {
	compile := func(flags string) []string {
		return []string{"compile --lm ./lm.arpa --weights ./weights --out ./m " + flags, listSource}
	}
	return map[string]use{
		"cdec rules":    {commands: []string{compileCdec + " --filter ./source", listSource}, loose: "rules.cdec lm.arpa weights"},
		"joshua rules":  {commands: compile("--format joshua --rules ./rules.joshua"), loose: "rules.joshua"},
		"moses rules":   {commands: compile("--format moses --rules ./rules.moses"), loose: "rules.moses"},
		"phrases":       {commands: compile("--format moses-phrase --rules ./phrases --reordering-table ./reordering"), loose: "phrases reordering"},
		"moses.ini":     {commands: []string{"import ./moses.ini --out ./m", listSource}, loose: "moses.ini phrases lm.arpa"},
		"cdec.ini":      {commands: []string{"import ./cdec.ini --out ./m", listSource}, loose: "cdec.ini weights"},
		"joshua.config": {commands: []string{"import ./joshua.config --out ./m", listSource}, loose: "joshua.config rules.joshua"},
		"segments":      {commands: []string{compileCdec, "decode ./m --segment-grammars --nbest 2 < segments"}, loose: "rules.cdec"},
		"links":         {commands: []string{"align --source ./source --target ./target", extractText}},
		"trees":         {commands: []string{extractText + "--labels samt --target-trees ./penn", extractText + "--labels samt --target-trees ./trees"}},
		"tags": {commands: []string{
			extractText + "--labels boundary --target-tags ./tags", extractText + "--labels boundary --target-tags ./tags.conllu",
		}},
		"lm text":    {commands: []string{"lm build --order 2 --out ./lm < target", "lm score ./lm < output"}},
		"references": {commands: []string{"score --reference ./target --metric all < output"}},
		"tsv":        {commands: []string{"train --corpus ./corpus.tsv --no-tuning --out ./m", listSource}, loose: "corpus.tsv", trained: true},
		"tmx":        {commands: []string{"train --corpus ./corpus.tmx --no-tuning --out ./m", listSource}, loose: "corpus.tmx", trained: true},
		"tokens": {commands: []string{
			"train --tokenized --source ./source --target ./target --dev-source ./source --dev-target ./output --rounds 1 --out ./m",
			listSource, "decode ./m --nbest 2 --glossary ./glossary.tsv < source", "decode ./m --nbest 2 --lattices < lattices",
		}, loose: "glossary.tsv", trained: true},
		"raw text": {commands: []string{
			"train --source ./source --target ./target --dev-source ./source --dev-target ./output --rounds 1 --labels samt --target-trees ./penn --out ./m",
			listSource, "decode ./m --nbest 2 --glossary ./glossary.tsv < source",
			"decode ./m --nbest 2 --xml-input exclusive < markup", "decode ./m --nbest 2 --lattices < lattices",
		}, loose: "glossary.tsv", trained: true},
	}
}

// savedForm is a way to save a file that must not change what it means.
type savedForm func(u use, name, text string) string

func savedForms() map[string]savedForm {
	return map[string]savedForm{
		"CRLF and a byte-order mark": func(_ use, _, text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16 and no final newline": func(_ use, _, text string) string {
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.TrimRight(text, "\n"))
			return text
		},
		"stray blanks, tabs and lines": func(u use, name, text string) string {
			blank, end := " \t ", " \t\n"
			if strings.HasSuffix(name, ".tsv") {
				blank = "  "
			}
			if strings.Contains(" "+u.loose+" ", " "+name+" ") {
				end += "\n \n"
			}
			var saved string
			for line := range strings.Lines(text) {
				saved += " " + strings.ReplaceAll(strings.TrimSuffix(line, "\n"), " ", blank) + end
			}
			return saved
		},
		"decomposed accents": func(u use, _, text string) string {
			if u.trained {
				return norm.NFD.String(text)
			}
			return text
		},
	}
}

func workspaceWithSamples(t *testing.T, save func(name, text string) string) workspace {
	archive, err := txtar.ParseFile("testdata/saved/files.txtar")
	check.OK(t, err)
	w := newWorkspace(t)
	for _, file := range archive.Files {
		w.write(file.Name, save(file.Name, string(file.Data)))
	}
	return w
}

func clean(_, text string) string { return text }

func TestFilesAsPeopleSaveThem(t *testing.T) {
	framed := regexp.MustCompile(`(?m)^(\d+ \|\|\| )?[ \t]*([^|\n]*?) \t( \|\|\||$)`)
	for kind, u := range uses() {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			want := workspaceWithSamples(t, clean).run(u.commands...)
			if strings.Count(want, "\n") < 2 {
				t.Fatalf("clean files give %q", want)
			}
			for form, save := range savedForms() {
				t.Run(form, func(t *testing.T) {
					got := workspaceWithSamples(t, func(name, text string) string { return save(u, name, text) }).run(u.commands...)
					// The translation of raw text keeps the blanks at the ends of its line.
					if got = framed.ReplaceAllString(got, "$1$2$3"); got != want {
						t.Errorf("got\n%s\nwant\n%s", got, want)
					}
				})
			}
		})
	}
}

func TestAnEditedModelAsPeopleSaveIt(t *testing.T) {
	for form, save := range savedForms() {
		w := workspaceWithSamples(t, clean)
		want := w.run(compileCdec, listSource)
		for _, name := range []string{"m/model.toml", "m/weights"} {
			w.write(name, save(use{loose: name}, name, w.read(name)))
		}
		if got := w.run(listSource); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", form, got, want)
		}
	}
}

func TestAnAmbiguousFileIsRefusedWithItsCause(t *testing.T) {
	for _, c := range []struct{ command, file, old, replacement, want string }{
		{trainRaw, "source", "\n", "\n\n", "source has 6 lines but"},
		{trainRaw, "source", "\n", "\r", "source:1: the lines end in CR alone"},
		{trainRaw, "target", "é", "\xe9", "target:1: the text is not UTF-8"},
		{extractText, "links", "\n", "\n\n", "links has 6 lines but the corpus has 3"},
		{compileCdec, "weights", ".", ",", `weights:2: the weight "0,5"`},
		{compileCdec, "rules.cdec", ".", ",", `rules.cdec:1: the feature value "0,1"`},
		{"train --corpus corpus.tsv --out m", "corpus.tsv", "\t", ";", "corpus.tsv:1: want at least 2 columns with tabs"},
		{"score --reference target < output", "target", "coffee\n", "coffee\n\n", "standard input has 3 lines but target has 4"},
	} {
		w := workspaceWithSamples(t, clean)
		w.write(c.file, strings.ReplaceAll(w.read(c.file), c.old, c.replacement))
		if got := w.wait(w.command(c.command)); got.status != 1 || got.stdout != "" || !strings.Contains(got.stderr, c.want) {
			t.Errorf("%s with %q for %q: got %+v, want %q", c.file, c.replacement, c.old, got, c.want)
		}
	}
}

func TestABadLineFailsTheRunButCostsNoOtherLine(t *testing.T) {
	w := workspaceWithSamples(t, clean)
	w.run(compileCdec)
	w.write("mixed", "le\ncaf\xe9\nle\x00\nchat\n")
	got := w.wait(w.command("decode m < mixed"))
	if got.status != 65 || got.stdout != "the\ncaf\xe9\nle\x00\ncat\n" ||
		!strings.Contains(got.stderr, ":2: the text is not UTF-8") || !strings.Contains(got.stderr, ":3: the line holds a NUL") {
		t.Errorf("got %+v", got)
	}
}
