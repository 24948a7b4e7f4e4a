package textio

import (
	"strings"
	"testing"
	"testing/iotest"
)

// A pipe hands over its bytes in pieces of any size.
func FuzzLines(f *testing.F) {
	for _, seed := range []string{"a\r\n\nb", "\ufeffé\n", "\xff\xfea\x00\n\x00", "a\rb\r", "\xef\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		whole, err := NewLines(strings.NewReader(text), "text").All()
		pieces, piecesErr := NewLines(iotest.OneByteReader(strings.NewReader(text)), "text").All()
		if strings.Join(whole, "\n") != strings.Join(pieces, "\n") || len(whole) != len(pieces) || (err == nil) != (piecesErr == nil) {
			t.Errorf("at once: %q, %v; byte by byte: %q, %v", whole, err, pieces, piecesErr)
		}
	})
}
