//go:build !linux

package extract

func useHugePages[T any]([]T) {}
