// Package fault survives reading a mapped file that has become unreadable.
//
// When another program truncates a mapped file, or its disk fails, a read of the
// lost pages kills the process. Go can turn that into a panic, but only for the
// goroutine that asks, so each goroutine that reads a mapping runs under Guard.
package fault

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// ErrDamaged is the cause of Guard's error.
var ErrDamaged = errors.New("the file is damaged or truncated")

// Guard runs read, and returns an error in place of such a crash.
func Guard(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = fmt.Errorf("a model file became unreadable while in use: %w", ErrDamaged)
		default:
			panic(cause)
		}
	}()
	return read()
}
