//go:build !linux && !darwin && !freebsd && !windows

package disk

func freeBytes(string) (free int64, known bool) { return 0, false }
