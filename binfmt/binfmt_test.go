package binfmt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
)

func testFormat() Format { return Format{Kind: "test", Version: 3} }

func container(t testing.TB, write func(*Writer)) []byte {
	var out bytes.Buffer
	w := NewWriter(&out, testFormat())
	write(w)
	_, err := w.Finish()
	check.OK(t, err)
	return out.Bytes()
}

func openBytes(t testing.TB, data []byte) (*File, error) {
	f, err := Open(testdir.Write(t, "file", string(data)), testFormat())
	if err == nil {
		t.Cleanup(func() { check.OK(t, f.Close()) })
	}
	return f, err
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

func TestSectionsReadBack(t *testing.T) {
	sizes := []int{0, 1, 63, 64, blockSize - 1, blockSize, blockSize + 1, 5 << 20}
	data := container(t, func(w *Writer) {
		for _, size := range sizes {
			w.Section(fmt.Sprint(size))
			for chunk := range slices.Chunk(noise(size), 1000) {
				w.Append(chunk)
			}
		}
		spool, err := NewSpool(t.TempDir())
		check.OK(t, err)
		defer spool.Discard()
		spool.AppendUint64(7)
		spool.AppendUint64(1 << 40)
		w.WriteSpool("sixteen-byte-key", spool)
		WriteJSON(w, "json", []int{1, 2})
	})
	path, r := testdir.Write(t, "file", string(data)), rand.New(rand.NewPCG(1, 1))
	for _, open := range []func(string, Format) (*File, error){Open, OpenInPlace} {
		f, err := open(path, testFormat())
		check.OK(t, err)
		for _, size := range sizes {
			section, want := f.Section(fmt.Sprint(size)), noise(size)
			start := r.IntN(size + 1)
			if !bytes.Equal(section.Append(nil, int64(start), int64(size)), want[start:]) || !bytes.Equal(section.Copy(), want) || section.start%sectionStep != 0 {
				t.Errorf("the section of %d bytes differs", size)
			}
		}
		if start, end := f.Section("sixteen-byte-key").Range(0); start != 7 || end != 1<<40 || !slices.Equal(ReadJSON[[]int](f, "json"), []int{1, 2}) {
			t.Error("the spool or the JSON differs")
		}
		if f.view != nil && !bytes.Equal(f.Section("64").Unchecked(), noise(64)) {
			t.Error("the view differs")
		}
		check.OK(t, errors.Join(f.Verify(), f.Close()))
	}
	if !IsContainer(path) || IsContainer(testdir.Write(t, "text", "some plain text")) || IsContainer(t.TempDir()) {
		t.Error("IsContainer is wrong")
	}
}

func TestWrongFilesHaveTheirOwnErrors(t *testing.T) {
	path := testdir.Write(t, "file", string(container(t, func(*Writer) {})))
	for format, want := range map[Format]error{
		{"other", 3, 0}: ErrKind, {"tes", 3, 0}: ErrKind,
		{"test", 2, 0}: ErrVersion, {"test", 2, 1}: ErrVersion, {"test", 4, 0}: ErrVersion, {"test", 5, 4}: ErrVersion,
	} {
		if _, err := Open(path, format); !errors.Is(err, want) {
			t.Errorf("%v: got %v", format, err)
		}
	}
}

func TestEveryByteIsChecked(t *testing.T) {
	sound := container(t, func(w *Writer) { w.Section("a"); w.Append(noise(5000)) })
	path := filepath.Join(t.TempDir(), "file")
	noticed := func(data []byte) bool {
		check.OK(t, os.WriteFile(path, data, 0o600))
		f, err := Open(path, testFormat())
		return err != nil || errors.Join(f.Verify(), f.Close()) != nil
	}
	for at := range sound {
		if at > 2*headerSize && at < 2*blockSize && at%97 != 0 {
			continue
		}
		flipped := slices.Clone(sound)
		if flipped[at] ^= 1 << (at % 8); !noticed(flipped) || !noticed(sound[:at]) {
			t.Errorf("damage at byte %d goes unnoticed", at)
		}
	}
}

func TestBlockIsCheckedOnFirstUse(t *testing.T) {
	data := container(t, func(w *Writer) { w.Section("a"); w.Append(noise(3 * blockSize)) })
	data[2*blockSize+10]++
	f, err := openBytes(t, data)
	check.OK(t, err)
	f.Section("a").Append(nil, 0, blockSize)
	check.OK(t, f.Err())
	if got := f.Section("a").Append(nil, blockSize, 2*blockSize); !errors.Is(f.Err(), ErrDamaged) || slices.Max(got) != 0 {
		t.Errorf("reading into a damaged block gives %v", f.Err())
	}
}

func TestReadsOutsideASectionAreDamage(t *testing.T) {
	data := container(t, func(w *Writer) { w.Section("a"); w.Append(noise(20)) })
	for name, read := range map[string]func(*File){
		"missing":  func(f *File) { f.Section("b").Copy() },
		"past":     func(f *File) { f.Section("a").Range(1) },
		"before":   func(f *File) { f.Section("a").Read(make([]byte, 1), -1) },
		"reversed": func(f *File) { f.Section("a").Append(nil, 5, 4) },
		"json":     func(f *File) { ReadJSON[int](f, "a") },
	} {
		f, err := openBytes(t, data)
		check.OK(t, err)
		if read(f); !errors.Is(f.Err(), ErrDamaged) {
			t.Errorf("%s: got %v", name, f.Err())
		}
	}
}

func TestStringsAgreeWithASlice(t *testing.T) {
	for _, list := range [][]string{nil, {""}, {"a", "", string(noise(300))}, numbers(3000)} {
		f, err := openBytes(t, container(t, func(w *Writer) { w.WriteStrings("words", list) }))
		check.OK(t, err)
		stored := f.Strings("words")
		for _, text := range slices.Concat(list, numbers(10), []string{"absent"}) {
			want := slices.Index(list, text)
			if id, ok := stored.Find([]byte(text)); ok != (want >= 0) || ok && (int(id) != want || stored.Name(id) != text) {
				t.Errorf("%q has the id %d, %v; want %d", text, id, ok, want)
			}
		}
		if check.OK(t, f.Err()); stored.Len() != len(list) {
			t.Errorf("got %d strings, want %d", stored.Len(), len(list))
		}
	}
}

func numbers(n int) (list []string) {
	for i := range n {
		list = append(list, strconv.Itoa(i))
	}
	return list
}

func TestCursor(t *testing.T) {
	for shift := range 64 {
		record := AppendFloat(binary.AppendUvarint(nil, 1<<shift), -1.5)
		for length := range len(record) + 1 {
			c := Cursor{Data: record[:length]}
			number, value := c.Uint(), c.Float()
			if whole := length == len(record); c.Overrun() == whole || whole && (number != 1<<shift || value != -1.5) {
				t.Errorf("%d bytes of %x give %d and %v", length, record, number, value)
			}
		}
	}
	if c := (Cursor{Data: []byte{100, 0}}); c.Count() != 0 || !c.Overrun() {
		t.Error("a count longer than its record is believed")
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestWriteErrorReachesFinish(t *testing.T) {
	w := NewWriter(fullDisk{}, testFormat())
	w.Append(noise(3 << 20))
	_, err := w.Finish()
	check.Fails(t, err, "no space left")
}

// sparseFile skips over zeros, so that a huge file takes no time or space.
type sparseFile struct {
	*os.File
	zeros []byte
}

func (f sparseFile) Write(data []byte) (int, error) {
	if !bytes.Equal(data, f.zeros) {
		return f.File.Write(data)
	}
	_, err := f.Seek(int64(len(data)), io.SeekCurrent)
	return len(data), err
}

func TestOffsetsPast4GiB(t *testing.T) {
	if strconv.IntSize < 64 || runtime.GOOS == "windows" {
		t.Skip("needs 64-bit addresses and sparse files")
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "file"))
	check.OK(t, err)
	zeros := make([]byte, 2<<20)
	w := NewWriter(sparseFile{file, zeros}, testFormat())
	w.Section("large")
	for range 2049 {
		w.Append(zeros)
	}
	w.Append([]byte("end"))
	w.WriteStrings("words", []string{"far", "away"})
	_, err = w.Finish()
	check.OK(t, errors.Join(err, file.Close()))
	f, err := Open(file.Name(), testFormat())
	check.OK(t, err)
	large := f.Section("large")
	if end := large.Append(nil, large.Size()-3, large.Size()); large.Size() <= 1<<32 || string(end) != "end" || f.Strings("words").Name(1) != "away" {
		t.Errorf("a section of %d bytes ends in %q", large.Size(), end)
	}
	check.OK(t, errors.Join(f.Err(), f.Close()))
}
