package atomicfile

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

func TestAFolderHasOneWriter(t *testing.T) {
	dir := t.TempDir()
	for range 2 {
		first := check.Must(TryLock(dir))
		if _, err := TryLock(dir); !errors.Is(err, ErrLocked) {
			t.Errorf("a second lock gives %v", err)
		}
		first.Unlock()
		first.Unlock()
	}
	if entries := check.Must(os.ReadDir(dir)); len(entries) > 0 {
		t.Errorf("%v is left", entries)
	}
}

// Each holder removes the lock's file, while others have it open.
func TestWritersThatComeAndGoNeverOverlap(t *testing.T) {
	dir := t.TempDir()
	var holders atomic.Int32
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 500 {
				lock, err := TryLock(dir)
				if err != nil {
					continue
				}
				if holders.Add(1) > 1 {
					t.Error("two writers hold the lock")
				}
				_, _ = os.ReadDir(dir)
				holders.Add(-1)
				lock.Unlock()
			}
		})
	}
	writers.Wait()
}
