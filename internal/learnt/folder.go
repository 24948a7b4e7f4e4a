package learnt

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stele-mt/stele/internal/atomicfile"
	"github.com/stele-mt/stele/model"
)

// Folder is the path of the folder, inside a model's, that holds what the model has learnt.
// Writers lock it, and not the model, so that a model can learn while it is tuned or trained.
type Folder string

// FolderOf returns the Folder of the model in dir. It need not exist.
func FolderOf(dir string) Folder { return Folder(filepath.Join(dir, model.LearntDir)) }

// PairsPath returns the path of the file of pairs.
func (f Folder) PairsPath() string { return filepath.Join(string(f), "pairs") }

func (f Folder) indexPath() string { return filepath.Join(string(f), "index") }

// Exists reports whether there is a file of pairs.
func (f Folder) Exists() bool {
	_, err := os.Stat(f.PairsPath())
	return err == nil
}

// lock waits for other writers.
func (f Folder) lock(ctx context.Context) (*atomicfile.Lock, error) {
	const pause = 2 * time.Millisecond
	for ctx.Err() == nil {
		lock, err := atomicfile.TryLock(string(f))
		if !errors.Is(err, atomicfile.ErrLocked) {
			return lock, err
		}
		time.Sleep(pause)
	}
	return nil, ctx.Err()
}

// Append stores pairs, and returns once they are on disk. After an error it has stored none.
func (f Folder) Append(ctx context.Context, pairs []Pair) error {
	var lines []byte
	now := time.Now()
	for _, pair := range pairs {
		if err := pair.Validate(); err != nil {
			return err
		}
		pair.Time = now
		lines = appendRecord(lines, pair)
	}
	if len(lines) == 0 {
		return nil
	}
	if err := os.Mkdir(string(f), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	lock, err := f.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Unlock()
	file, err := os.OpenFile(f.PairsPath(), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // Sync has reported all that matters
	return f.appendLines(file, lines)
}

func (f Folder) appendLines(file *os.File, lines []byte) error {
	end, tail, err := lastLine(file)
	if err != nil {
		return err
	}
	if isTorn(tail) {
		end -= int64(len(tail))
	} else {
		lines = append([]byte{'\n'}, lines...)
	}
	if err := file.Truncate(end); err != nil {
		return err
	}
	if end == 0 {
		atomicfile.SyncFolder(filepath.Dir(string(f)))
		atomicfile.SyncFolder(string(f))
	}
	_, err = file.WriteAt(lines, end)
	if err = cmp.Or(err, file.Sync()); err != nil {
		return errors.Join(fmt.Errorf("nothing was learnt: %w", err), file.Truncate(end))
	}
	return nil
}

// lastLine returns the size of a file, and what follows its last newline.
func lastLine(file *os.File) (size int64, line []byte, err error) {
	size, err = file.Seek(0, io.SeekEnd)
	for length := int64(1); err == nil; length *= 64 {
		line = make([]byte, min(length, size))
		_, err = file.ReadAt(line, size-int64(len(line)))
		if at := bytes.LastIndexByte(line, '\n'); at >= 0 || length >= size {
			return size, line[at+1:], err
		}
	}
	return 0, nil, err
}

// read returns the lines of the file of pairs from an offset on. A file that is absent has none.
func (f Folder) read(offset int) ([]byte, error) {
	file, err := os.Open(f.PairsPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it is only read
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	// The spare room saves a copy of all when the next pairs are appended.
	size := max(int(info.Size())-offset, 0)
	content := make([]byte, size, size+size/16)
	n, err := file.ReadAt(content, int64(offset))
	if errors.Is(err, io.EOF) { // a failed write was taken back meanwhile
		err = nil
	}
	return content[:n], err
}

// List returns the latest pair for each source, in the order in which those were learnt.
func (f Folder) List() ([]Pair, error) {
	content, err := f.read(0)
	if err != nil {
		return nil, err
	}
	records, err := parseRecords(f.PairsPath(), withoutTornTail(content), 0)
	var pairs []Pair
	seen := map[string]bool{}
	for _, r := range slices.Backward(records) {
		if !seen[r.Source] {
			pairs, seen[r.Source] = append(pairs, r.Pair), true
		}
	}
	slices.Reverse(pairs)
	return pairs, err
}

// Forget removes all that was learnt for the given sources, however their blanks
// were written, and returns how many pairs of List that was.
func (f Folder) Forget(ctx context.Context, sources []string) (int, error) {
	lock, err := f.lock(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	defer lock.Unlock()
	pairs, err := f.List()
	if err != nil {
		return 0, err
	}
	doomed, count := map[string]bool{}, len(pairs)
	for _, source := range sources {
		doomed[keyOf(source)] = true
	}
	pairs = slices.DeleteFunc(pairs, func(p Pair) bool { return doomed[keyOf(p.Source)] })
	if len(pairs) == count {
		return 0, nil
	}
	var lines []byte
	for _, pair := range pairs {
		lines = appendRecord(lines, pair)
	}
	// The index goes first, so that it never holds words that the pairs have lost.
	if err := f.removeAllBut(f.PairsPath()); err != nil {
		return 0, err
	}
	defer atomicfile.SyncFolder(string(f))
	return count - len(pairs), atomicfile.Write(f.PairsPath(), func(w io.Writer) error {
		_, err := w.Write(lines)
		return err
	})
}

// ForgetAll removes every pair, even from a damaged file.
func (f Folder) ForgetAll(ctx context.Context) error {
	lock, err := f.lock(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer lock.Unlock()
	defer atomicfile.SyncFolder(string(f))
	return f.removeAllBut("")
}

// removeAllBut removes the index, the pairs and what killed writers left, but for the file at the path kept.
func (f Folder) removeAllBut(kept string) error {
	entries, err := os.ReadDir(string(f))
	for _, entry := range entries {
		path := filepath.Join(string(f), entry.Name())
		isOurs := path == f.indexPath() || path == f.PairsPath() || strings.HasPrefix(entry.Name(), atomicfile.TempPrefix)
		if isOurs && path != kept {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}
