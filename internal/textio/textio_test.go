package textio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ulikunitz/xz"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
)

func TestSavedFormsReadAlike(t *testing.T) {
	var packed bytes.Buffer
	packer, err := xz.NewWriter(&packed)
	check.OK(t, err)
	_, err = io.WriteString(packer, "é\n\nb\n")
	check.OK(t, errors.Join(err, packer.Close()))
	for _, content := range []string{
		"é\n\nb\n", "é\n\nb", "é\r\n\r\nb\r\n", "\ufeffé\n\nb\n", "\xff\xfe\xe9\x00\n\x00\n\x00b\x00", "\xfe\xff\x00\xe9\x00\n\x00\n\x00b", packed.String(),
	} {
		got, err := ReadLines(testdir.Write(t, "text", content))
		if err == nil && content != packed.String() && slices.Equal(got, []string{"é", "", "b"}) {
			got, err = NewLines(iotest.OneByteReader(strings.NewReader(content)), "pipe").All()
		}
		if err != nil || !slices.Equal(got, []string{"é", "", "b"}) {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
}

type unread struct{ *testing.T }

func (u unread) Read([]byte) (int, error) {
	u.Error("reads past a whole line")
	return 0, io.EOF
}

func TestShortFirstLineIsNotHeldBack(t *testing.T) {
	for _, line := range []string{"\n", "a\n", "\ufeff\n"} {
		if !NewLines(io.MultiReader(strings.NewReader(line), unread{t}), "pipe").Next() {
			t.Errorf("%q is no line", line)
		}
	}
}

func TestFaultsNameFileLineAndCause(t *testing.T) {
	for content, cause := range map[string]string{
		"a\ncaf\xe9\n": "not UTF-8", "a\n\x00b\x00": "NUL byte", "a\n" + strings.Repeat("b", MaxLine+1): "longer than the limit",
	} {
		_, err := ReadLines(testdir.Write(t, "text", content))
		check.Fails(t, err, "text:2: ", cause)
	}
	_, err := ReadLines(testdir.Write(t, "text", "a\rb\r"))
	check.Fails(t, err, "text:1: ", "CR alone")
}

func TestWrittenFilesReadBackUnlessTruncated(t *testing.T) {
	text := strings.Repeat("some words\n", 5000)
	for _, name := range []string{"plain", "a.gz", "a.zst"} {
		path := filepath.Join(t.TempDir(), name)
		check.OK(t, WriteFile(path, func(w *bufio.Writer) error { w.WriteString(text); return nil }))
		check.Fails(t, WriteFile(path, func(w *bufio.Writer) error { w.WriteString("half"); return io.ErrShortWrite }), "short write")
		lines, err := ReadLines(path)
		if entries, _ := os.ReadDir(filepath.Dir(path)); err != nil || strings.Join(lines, "\n")+"\n" != text || len(entries) != 1 {
			t.Errorf("%s: %d lines, %v, in a folder of %v", name, len(lines), err, entries)
		}
		if stored, _ := os.ReadFile(path); name != "plain" {
			_, err := ReadLines(testdir.Write(t, name, string(stored[:len(stored)-3])))
			check.Fails(t, err, name)
		}
	}
}

func TestOnlyASCIIBlanksEndAWord(t *testing.T) {
	if got := Fields(" a\u00a0b\t\tc\vd \r\n"); !slices.Equal(got, []string{"a\u00a0b", "c\vd"}) {
		t.Errorf("got %q", got)
	}
}
