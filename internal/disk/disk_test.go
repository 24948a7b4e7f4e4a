package disk

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	dir := t.TempDir()
	if _, known := freeBytes(dir); !known {
		t.Skip("this system does not tell the free space")
	}
	var short *Shortage
	if err := Check(dir, 4e18); !errors.As(err, &short) || short.Free <= 0 || !strings.Contains(err.Error(), "4.0 EB of disk is needed in "+dir) {
		t.Errorf("got %v", err)
	}
	if err := errors.Join(Check(dir, 1), Check(filepath.Join(dir, "missing"), 4e18)); err != nil {
		t.Error(err)
	}
}
