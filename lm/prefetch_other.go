//go:build !(amd64 || arm64) || purego

package lm

// prefetch is only a hint, so doing nothing gives the same scores.
func prefetch(_, _, _ *byte) {}
