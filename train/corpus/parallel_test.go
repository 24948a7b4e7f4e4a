package corpus

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
)

func written(t *testing.T, write func(*bufio.Writer) error) string {
	t.Helper()
	var out strings.Builder
	check.OK(t, textio.Buffered(&out, write))
	return out.String()
}

func threePairs(t testing.TB) *Parallel {
	t.Helper()
	p, err := ReadParallel(
		testdir.Write(t, "de", "\ufeffdas  Haus \r\n\r\n[ok]\t||| das"),
		testdir.Write(t, "en", "the house\nalone\n<s> the\n"))
	check.OK(t, err)
	return p
}

func TestEmptySidesKeepTheirPlace(t *testing.T) {
	p := threePairs(t)
	if got, want := fmt.Sprint(p.Source.AppendWords(nil, 0), p.Source.AppendWords(nil, 1), p.Source.AppendWords(nil, 2)), "[das Haus] [] [[ok] ||| das]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if p.Len() != 3 || p.HasEmptySide(0) || !p.HasEmptySide(1) || p.HasEmptySide(2) {
		t.Error("want three pairs, the second with an empty side")
	}
}

func TestDifferentLengthsAreRefused(t *testing.T) {
	_, err := ReadParallel(testdir.Write(t, "de", "a\nb\n"), testdir.Write(t, "en", "a\nb\nc\n"))
	check.Fails(t, err, "de has 2 lines", "en has 3")
}

func TestLinksAreSortedWithoutRepeats(t *testing.T) {
	p := threePairs(t)
	check.OK(t, p.ReadLinks(testdir.Write(t, "links", "1-1 0-0\t1-1 \r\n\n2-1 2-0")))
	got := written(t, func(w *bufio.Writer) error { return WriteLinks(w, p.Links) })
	if want := "0-0 1-1\n\n2-0 2-1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadLinks(t *testing.T) {
	for content, want := range map[string]string{
		"0-0\n\n1-2\n":     "links:3: link 1-2 is out of range",
		"0-0\n0-0\n\n":     "links:2: link 0-0 is out of range",
		"0-0\n\n0?1\n":     `links:3: "0?1" is not a link`,
		"65536-0\n\n0-0\n": `links:1: "65536-0" is not a link`,
		"0-0\n2-1\n":       "links has 2 lines but the corpus has 3",
	} {
		check.Fails(t, threePairs(t).ReadLinks(testdir.Write(t, "links", content)), want)
	}
}

func FuzzParseLinks(f *testing.F) {
	f.Add([]byte("0-0 2-1 1-2 -1 3- 1-2-3"))
	f.Add([]byte("7-7 0-0 7-7"))
	f.Fuzz(func(t *testing.T, line []byte) {
		links, _ := parseLinks(textio.AppendFields(nil, line))
		for i := 1; i < len(links); i++ {
			if links[i-1].Compare(links[i]) >= 0 {
				t.Fatalf("links out of order: %v", links)
			}
		}
	})
}
