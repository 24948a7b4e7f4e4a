//go:build unix

package parallel

import (
	"errors"
	"os"
	"testing"

	"golang.org/x/exp/mmap"

	"github.com/stele-mt/stele/internal/fault"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
)

func TestEveryGoroutineSurvivesATruncatedMapping(t *testing.T) {
	path := testdir.Write(t, "file", "content")
	mapped := check.Must(mmap.Open(path))
	defer func() { _ = mapped.Close() }()
	check.OK(t, os.Truncate(path, 0))
	read := func(_, _ int) (int, error) { return mapped.ReadAt(make([]byte, 2), 0) }
	discard := func(int) error { return nil }
	for name, err := range map[string]error{
		"For":  For(t.Context(), 2, 4, func(_, _ int) error { _, err := read(0, 0); return err }),
		"work": OrderedFor(t.Context(), 2, 1, 4, read, discard),
		"next": Ordered(t.Context(), 2, 1, func() (int, bool, error) { n, err := read(0, 0); return n, true, err }, read, discard),
	} {
		if !errors.Is(err, fault.ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
