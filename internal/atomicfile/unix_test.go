//go:build unix

package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
)

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func TestOnlyWhatWasAbandonedHereIsRemoved(t *testing.T) {
	foreign := testdir.Write(t, TempPrefix+"elsewhere", "")
	dir, kept := filepath.Dir(foreign), map[string]bool{foreign: true}
	var killed []*os.File
	for _, alive := range []bool{true, false} {
		file, err := Create(dir)
		check.OK(t, err)
		defer file.Discard()
		folder, err := CreateFolder(dir)
		check.OK(t, err)
		defer folder.Discard()
		check.OK(t, Write(filepath.Join(folder.Name(), "inside"), writeNew))
		if kept[file.Name()], kept[folder.Name()] = alive, alive; !alive {
			killed = append(killed, file.File, folder.File)
		}
	}
	for _, file := range killed {
		check.OK(t, file.Close())
	}
	check.OK(t, Write(filepath.Join(dir, "next"), writeNew))
	for path, want := range kept {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s should be kept: %v; got %v", path, want, err)
		}
	}
}

func TestWritersInOneFolderSpareEachOther(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 50 {
				if err := Write(filepath.Join(dir, "file"), writeNew); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
}

func TestWriteReplacesNoLinkPipeOrFolder(t *testing.T) {
	target := testdir.Write(t, "target", "old")
	dir := t.TempDir()
	link, pipe := filepath.Join(dir, "link"), filepath.Join(dir, "pipe")
	check.OK(t, errors.Join(os.Symlink(target, link), syscall.Mkfifo(pipe, 0o600)))
	reader, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	check.OK(t, err)
	defer func() { _ = reader.Close() }()
	check.OK(t, errors.Join(Write(link, writeNew), Write(pipe, writeNew)))
	linked, _ := os.ReadFile(target)
	if piped, _ := io.ReadAll(reader); string(linked) != "new" || string(piped) != "new" {
		t.Errorf("the link's file holds %q, and the pipe gave %q", linked, piped)
	}
	check.Fails(t, Write(dir, func(io.Writer) error { return errors.New("it began") }), "is a directory")
}
