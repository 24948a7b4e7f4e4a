package tree

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/testdir"
)

func row(id, form, universal, specific string) string {
	return strings.Join([]string{id, form, "_", universal, specific, "_", "_", "_", "_", "_"}, "\t") + "\n"
}

func taggedText() Sentences { return sentences("", "zum Haus", "zu dem |", "") }

func tagFiles() map[string]string {
	const want = "; P:0-1 N:1-2; P:0-1 D:1-2 S:2-3; "
	contraction := row("1-2", "zum", "_", "_") + row("1", "zu", "P", "APPR") + row("2", "dem", "D", "ART")
	conll := "# sent_id = 1\n" + contraction + row("3", "Haus", "_", "N") + row("3.1", "ist", "V", "_") + "\n" + contraction + row("3", "|", "S", "_")
	return map[string]string{
		"\nzum|P Haus|N\nzu|P dem|D ||S\n\n": want,
		conll:                                want,
		"\ufeff\n" + strings.ReplaceAll(conll, "\n", " \r\n") + "\n\n": want,

		"\nzum|P Haus\n":                       `tags:2: want word|TAG, not "Haus"`,
		"\nzum|P Hof|N\n":                      `tags:2: word 2 is "Hof"`,
		"\nzum Haus\n":                         "tags:2: want word|TAG text, or CoNLL-U",
		conll + "\n" + row("1", "a", "D", "_"): "has 5 sentences but the corpus has 4",
		strings.Replace(conll, "|", "Hof", 1):  `tags:8: sentence 3: word 3 is "Hof"`,
		row("1", "zum", "_", "_"):              "tags:1: the word \"zum\" needs a UPOS or XPOS tag",
		row("one", "zum", "P", "_"):            "not the number of a word",
		"\n\n\n\n":                             "no annotation",
	}
}

func TestReadTags(t *testing.T) {
	for content, want := range tagFiles() {
		var p Parser
		trees, err := p.ReadTags(t.Context(), testdir.Write(t, "tags", content), taggedText())
		var spelled []string
		for _, tree := range trees {
			spelled = append(spelled, p.spell(tree))
		}
		if got := strings.Join(spelled, "; "); got != want && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %q, %v, want %q", content, got, err, want)
		}
	}
}

func FuzzReadTags(f *testing.F) {
	for content := range tagFiles() {
		f.Add(content)
	}
	text := taggedText()
	f.Fuzz(func(t *testing.T, content string) {
		trees, _ := new(Parser).ReadTags(t.Context(), testdir.Write(t, "tags", content), text)
		for i, tree := range trees {
			checkTree(t, tree, len(text.Sentence(i)))
		}
	})
}
