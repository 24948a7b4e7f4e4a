//go:build (amd64 || arm64) && !purego

package lm

// prefetch starts to bring three bytes into the cache, and does not wait for them.
//
//go:noescape
func prefetch(a, b, c *byte)
