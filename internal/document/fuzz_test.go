package document

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

// reverse stands for a bad model, which puts the words and the markup in the opposite order.
func reverse(text string) string {
	words := strings.Split(shout(text), " ")
	slices.Reverse(words)
	return strings.Join(words, " ")
}

// A model that changes nothing leaves a page as it is, and any other leaves it readable.
func FuzzHTML(f *testing.F) {
	f.Add([]byte(samplePage))
	f.Add([]byte("<meta charset=sjis><code><i>a</i></b>b<span translate=yes>c &auml <a>d</a>"))
	f.Fuzz(func(t *testing.T, page []byte) {
		for _, format := range []Format{HTML, Text} {
			result, err := Translate(page, Options{Format: format}, each(same, nil))
			if err != nil {
				continue
			}
			if !bytes.Equal(result.Content, page) {
				t.Errorf("as %s, got %q", format, result.Content)
			}
			if _, err := Translate(page, Options{Format: format}, each(reverse, nil)); err != nil {
				t.Error(err)
			}
		}
	})
}

// fuzzCatalog checks that a translated file can be read again, and then has nothing more to fill.
func fuzzCatalog(f *testing.F, format Format, examples []example) {
	for _, e := range examples {
		f.Add([]byte(e.in))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		first, err := Translate(file, Options{Format: format}, each(reverse, nil))
		if err != nil {
			return
		}
		second, err := Translate(first.Content, Options{Format: format}, each(reverse, nil))
		if err != nil || !bytes.Equal(first.Content, second.Content) {
			t.Errorf("first %q, then %q, %v", first.Content, second.Content, err)
		}
	})
}

func FuzzPO(f *testing.F) { fuzzCatalog(f, PO, poExamples()) }

func FuzzXLIFF(f *testing.F) { fuzzCatalog(f, XLIFF, xliffExamples()) }
