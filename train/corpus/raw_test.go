package corpus

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
)

// fileCase is a corpus, and either its two sides as %q prints them or a part of its error.
type fileCase struct {
	content string
	sides   Sides
	want    string
}

func (c fileCase) check(t *testing.T, path string) {
	t.Helper()
	raw, err := ReadRawFile(path, c.sides)
	if !strings.HasPrefix(c.want, "[") {
		check.Fails(t, err, c.want)
	} else if got := fmt.Sprintf("%q%q", raw.Source, raw.Target); got != c.want || err != nil {
		t.Errorf("%.80q with %+v: got %s, %v; want %s", c.content, c.sides, got, err, c.want)
	}
}

// checkFiles writes each case's content to a file of the given name.
func checkFiles(t *testing.T, name string, cases []fileCase) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	for _, c := range cases {
		check.OK(t, textio.WriteBytes(path, []byte(c.content)))
		c.check(t, path)
	}
}

func checkInStep(t *testing.T, raw Raw) {
	t.Helper()
	if len(raw.Source) != len(raw.Target) || strings.Contains(strings.Join(append(raw.Source, raw.Target...), ""), "\n") {
		t.Errorf("the sides are out of step: %q", raw)
	}
}

func TestReadRaw(t *testing.T) {
	source := testdir.Write(t, "de", "Ja.\r\n\r\nNein.")
	raw, err := ReadRaw(source, testdir.Write(t, "en", "Yes.\nWell\nNo.\n"))
	if got := fmt.Sprintf("%q%q", raw.Source, raw.Target); err != nil || got != `["Ja." "" "Nein."]["Yes." "Well" "No."]` {
		t.Errorf("got %s, %v", got, err)
	}
	_, err = ReadRaw(source, testdir.Write(t, "en", "Yes.\n"))
	check.Fails(t, err, "de has 3 lines", "en has 1")
}
