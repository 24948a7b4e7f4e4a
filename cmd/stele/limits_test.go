package main

import (
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/textio"
)

func TestInputPastALimitIsRefusedByName(t *testing.T) {
	w := workspaceWithSamples(t, clean)
	w.run(compileCdec)
	const deep = 1_000_000
	for _, c := range []struct{ command, content, want string }{
		{"decode m < big", strings.Repeat("a", textio.MaxLine+1), "standard input:1: the line is longer than the limit of 64 MiB"},
		{"compile --rules big --weights weights --out m", "[X] ||| " + strings.Repeat("[X] ", deep) + "||| a", "big:1: a side has 1000000 symbols; the limit is 1000"},
		{extractText + "--labels samt --target-trees big", strings.Repeat("(A ", deep), "big:1: the tree is deeper than the limit of 1000"},
		{extractText + "--labels samt --target-trees big", strings.Repeat(`<tree label="A">`, deep), "big:1: the tree is deeper than the limit of 1000"},
		{"decode m --xml-input exclusive < big", strings.Repeat("<a>", deep), "the limit of 10000 tags"},
		{"decode m --lattices < big", "(" + strings.Repeat("(('a',1,1),),", deep) + ")", "the limit of 200 nodes"},
		{"decode m --glossary big < source", strings.Repeat("a", deep) + "\tb", "big:1: a side is longer than the limit of 200"},
		{"experiment big --out results", "title = " + strings.Repeat("[", 10*deep), "big"},
	} {
		w.write("big", c.content)
		if got := w.wait(w.command(c.command)); got.status != 1 && got.status != 65 || !strings.Contains(got.stderr, c.want) {
			t.Errorf("stele %s: status %d, %.300q; want %q", c.command, got.status, got.stderr, c.want)
		}
	}
}
