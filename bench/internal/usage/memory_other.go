//go:build !linux

package usage

import "os"

func forgetOwnPeak() {}

// peakBytes returns 0, for unknown.
func peakBytes(*os.ProcessState) int64 { return 0 }
