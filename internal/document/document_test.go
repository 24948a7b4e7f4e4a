package document

import (
	"errors"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

func TestText(t *testing.T) {
	checkExamples(t, Options{Format: Text}, []example{
		{"layout", "  one \r\n\r\n--- 3\ntwo\tone\rthree", "  ONE \r\n\r\n--- 3\nTWO\tONE\rTHREE", []string{"one", "two", "three"}},
		{"nothing", "", "", nil},
		{"a byte-order mark", "\ufeffé\n", "\ufeffÉ\n", []string{"é"}},
		{"UTF-16", "\xff\xfe\xe9\x00\n\x00", "\xff\xfe\xc9\x00\n\x00", []string{"é"}},
		{"text like a stand-in", "a <g1> b", "A <g1> B", nil},
	})
	checkRefusals(t, Text, [][2]string{
		{"one\ncaf\xe9", "file:2: the text is not UTF-8"},
		{"o\x00n\x00e\x00", "file:1: the line holds a NUL"},
		{"\xff\xfea\x00\n", "file:1: the text is not in the encoding"},
	})
	checkRefusals(t, "docx", [][2]string{{"", `unknown format "docx"`}})
}

func TestLimits(t *testing.T) {
	checkRefusals(t, Text, [][2]string{
		{strings.Repeat("\n", MaxBytes+1), "file: the document is larger than the limit of 64 MiB"},
		{"one\n" + strings.Repeat("a", MaxPassage+1), "file:2: a line, paragraph or message is longer than the limit of 1 MiB"},
	})
	checkRefusals(t, XLIFF, [][2]string{{"<xliff>\n" + strings.Repeat("<group>", MaxDepth), "file:2: elements nest deeper than the limit of 10000"}})
	checkRefusals(t, HTML, [][2]string{{strings.Repeat("<div>\n", MaxDepth+1), "file:10001: elements nest deeper than the limit of 10000"}})
	if !testing.Short() {
		for _, format := range []Format{HTML, XLIFF} {
			checkRefusals(t, format, [][2]string{{"\n<xliff a='" + strings.Repeat("a", MaxTag) + "'>", "file:2: a tag, or what is between two, is longer than the limit of 8 MiB"}})
		}
		checkRefusals(t, Text, [][2]string{{strings.Repeat("a\n", MaxPieces+1), "file:1000001: the document has more than the limit"}})
	}
}

func TestABadTranslationCannotHarmTheMarkup(t *testing.T) {
	const page = `<p>one <b>two <i>three</i></b> <img> four <img alt=""> <code>x</code> &amp; five</p>`
	const apart = `<p>ONE <b>TWO <i>THREE</i></b> <img> FOUR <img alt=""> <code>x</code> &amp; FIVE</p>`
	for name, harm := range map[string]*strings.Replacer{
		"a tag is lost":       strings.NewReplacer("</g2>", ""),
		"a tag is doubled":    strings.NewReplacer("<x1/>", "<x1/><x1/>"),
		"a tag is invented":   strings.NewReplacer("{x1}", "{x1}{x2}"),
		"tags are split":      strings.NewReplacer("<g1>", "< g1 >"),
		"pairs cross":         strings.NewReplacer("</g2></g1>", "</g1></g2>"),
		"a pair is reversed":  strings.NewReplacer("<g2>", "</g2>", "</g2>", "<g2>"),
		"empty tags swap":     strings.NewReplacer("<x1/>", "<x2/>", "<x2/>", "<x1/>"),
		"an entity is broken": strings.NewReplacer("&amp;", "& amp ;"),
	} {
		result, err := Translate([]byte(page), Options{Format: HTML}, each(func(s string) string { return harm.Replace(shout(s)) }, nil))
		if err != nil || string(result.Content) != apart {
			t.Errorf("%s: got %s, %v", name, result.Content, err)
		}
	}
	checkExamples(t, Options{Format: HTML, TextOnly: true}, []example{{"text only", page, apart, []string{"one", "two", "three", "four", "five"}}})
}

func TestTagsMoveWithTheirWordsAndTextStaysText(t *testing.T) {
	translate := func(string) string { return "{x1} <script>\x01 & <g1>zwei</g1> eins" }
	result, err := Translate([]byte(`<p>one <a href="?a&b">two</a> <kbd>k</kbd></p>`), Options{Format: HTML}, each(translate, nil))
	if want := `<p><kbd>k</kbd> &lt;script&gt;  &amp; <a href="?a&b">zwei</a> eins</p>`; err != nil || string(result.Content) != want {
		t.Errorf("got %s, %v", result.Content, err)
	}
}

func TestAFailureCostsNoOtherPassage(t *testing.T) {
	translate := func(s string) string { return strings.ReplaceAll(shout(s), "BAD", "") }
	result, err := Translate([]byte("one\nbad\n\ntwo\nbad"), Options{Format: Text, Name: "file"}, each(translate, nil))
	if err != nil || string(result.Content) != "ONE\nbad\n\nTWO\nbad" || result.Translated != 2 {
		t.Errorf("got %+v, %v", result, err)
	}
	check.Fails(t, errors.Join(result.Failures...), "file:2: the model has no translation", "file:5: ")

	_, err = Translate([]byte("one"), Options{Format: Text}, func([]string) ([]string, error) { return nil, errors.New("stopped") })
	check.Fails(t, err, "stopped")
}
