//go:build !linux

package binfmt

func preferHugePages([]byte) {}
