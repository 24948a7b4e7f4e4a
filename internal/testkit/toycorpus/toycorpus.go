// Package toycorpus makes a small word-aligned corpus for tests of training. Its
// source has the verb last and its target has it second, and one word in each
// class has two translations, so there is something to learn and to tune.
package toycorpus

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Write puts NAME.src, NAME.tgt, NAME.align and NAME.tgt.tree into dir, with a
// line for each pair. The text depends on the name.
func Write(t testing.TB, dir, name string, pairs int) {
	t.Helper()
	var seed [32]byte
	copy(seed[:], name)
	random := rand.New(rand.NewChaCha8(seed))
	word := func(class string) (source, target string) {
		n := random.IntN(12)
		if n == 0 && random.IntN(2) == 0 {
			return class + "0", strings.ToUpper(class) + "x"
		}
		return fmt.Sprint(class, n), fmt.Sprint(strings.ToUpper(class), n)
	}
	files := map[string][]byte{}
	for range pairs {
		var source, target [5]any
		for i, class := range [...]string{"a", "n", "a", "n", "v"} {
			source[i], target[i] = word(class)
		}
		for suffix, line := range map[string]string{
			"src":      fmt.Sprintf("%s %s %s %s %s", source[:]...),
			"tgt":      fmt.Sprintf("%[1]s %[2]s %[5]s %[3]s %[4]s", target[:]...),
			"align":    "0-0 1-1 2-3 3-4 4-2",
			"tgt.tree": fmt.Sprintf("(S (NP (A %[1]s) (N %[2]s)) (VP (V %[5]s) (NP (A %[3]s) (N %[4]s))))", target[:]...),
		} {
			files[suffix] = fmt.Appendln(files[suffix], line)
		}
	}
	for suffix, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name+"."+suffix), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
