package grammar

import (
	"fmt"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/internal/testkit/check"
)

// The stored models are too small to use every part of the format. This grammar of
// made-up rules has every field, and codes by context. Never regenerate it.
func TestStoredGrammarOfVersion2HasTheSameRules(t *testing.T) {
	const want uint64 = 0x527887a0ff3f9422 // of the rules as they were given to the writer
	g := check.Must(Open("testdata/version-2.stele"))
	defer func() { check.OK(t, g.Close()) }()
	check.OK(t, g.Check())
	digest := xxhash.New()
	for _, rule := range check.Must(readAll(g)) {
		check.Must(fmt.Fprintln(digest, *rule))
	}
	if digest.Sum64() != want {
		t.Errorf("the rules have the hash %#x, want %#x", digest.Sum64(), want)
	}
}
