//go:build linux || darwin || freebsd

package disk

import "golang.org/x/sys/unix"

func freeBytes(dir string) (free int64, known bool) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	return int64(stat.Bavail) * int64(stat.Bsize), err == nil && stat.Blocks > 0 //nolint:unconvert // the types differ between systems
}
