// Package usage measures what a program takes to run.
package usage

import (
	"bytes"
	"fmt"
	"os/exec"
)

// Usage covers a process and the children that it waited for.
type Usage struct {
	Seconds   float64 // of CPU, user and system
	PeakBytes int64   // resident, in the largest of the processes; 0 where unknown
}

// Run runs cmd. If that fails, the error ends with the last of its standard error.
func Run(cmd *exec.Cmd) (Usage, error) {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	forgetOwnPeak()
	if err := cmd.Run(); err != nil {
		const tail = 1000
		return Usage{}, fmt.Errorf("%s, in %s: %w\n%s", cmd, cmd.Dir, err, complaints.Bytes()[max(complaints.Len()-tail, 0):])
	}
	state := cmd.ProcessState
	return Usage{(state.UserTime() + state.SystemTime()).Seconds(), peakBytes(state)}, nil
}
