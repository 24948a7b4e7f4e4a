package usage

import (
	"os"
	"runtime/debug"
	"syscall"
)

// forgetOwnPeak resets this process's peak memory, which Linux counts towards that of its next child.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

func peakBytes(state *os.ProcessState) int64 {
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		return int64(usage.Maxrss) << 10 //nolint:unconvert // it has 32 bits on some machines
	}
	return 0
}
