// Package check holds the assertions about errors that most tests need.
package check

import (
	"strings"
	"testing"
)

// OK ends the test if err is not nil.
func OK(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Fails reports a failure unless err is an error whose message holds all the given parts.
func Fails(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range append(parts, "") {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, parts)
			return
		}
	}
}

// Must returns value, and panics if err is not nil. Unlike OK, it fits inside an expression.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
