package grammar

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
)

func TestFlippedByteIsAnErrorNeverAnotherRule(t *testing.T) {
	rules := drawRules(300)
	sound, path := compiled(t, rules, drawNames(), lossless), filepath.Join(t.TempDir(), "grammar")
	for at := 0; at < len(sound); at += 211 {
		flipped := slices.Clone(sound)
		flipped[at] ^= 1 << (at % 8)
		check.OK(t, os.WriteFile(path, flipped, 0o600))
		g, err := Open(path)
		if err != nil {
			continue
		}
		got, _ := readAll(g)
		if !slices.EqualFunc(got, rules[:len(got)], func(a, b *Rule) bool { return fmt.Sprint(a) == fmt.Sprint(b) }) || g.Check() == nil {
			t.Errorf("damage at byte %d goes unnoticed", at)
		}
		check.OK(t, g.Close())
	}
}

// FuzzPackedGrammar patches a grammar and gives it sound checksums again, so that the decoder meets the nonsense.
func FuzzPackedGrammar(f *testing.F) {
	sound := openBytes(f, compiled(f, drawRules(200), drawNames(), lossless))
	sections := sound.Sections()
	for i := range sections {
		f.Add(uint(i), uint(0), []byte{0xff, 0, 0, 0, 0, 0})
		f.Add(uint(i), uint(37), []byte("patch"))
		f.Add(uint(i), uint(sound.Section(sections[i]).Size()-8), []byte{33, 2})
	}
	f.Fuzz(func(t *testing.T, section, at uint, patch []byte) {
		var out bytes.Buffer
		w := binfmt.NewWriter(&out, format(packedVersion))
		for i, name := range sections {
			content := sound.Section(name).Copy()
			if uint(i) == section%uint(len(sections)) {
				copy(content[at%uint(len(content)+1):], patch)
			}
			w.Section(name)
			w.Append(content)
		}
		check.Must(w.Finish())
		g, err := Open(testdir.Write(t, "grammar", out.String()))
		if err == nil {
			err = errors.Join(g.Check(), g.Close())
		}
		if err != nil && !errors.Is(err, binfmt.ErrDamaged) {
			t.Errorf("got %v", err)
		}
	})
}

func FuzzRecord(f *testing.F) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 10 {
		f.Add(drawRule(r).AppendRecord(nil))
	}
	f.Fuzz(func(t *testing.T, record []byte) {
		var rule Rule
		if rule.ReadRecord(record) && slices.ContainsFunc(rule.Target, func(s Symbol) bool { return s.IsGap() && s.GapIndex() >= len(rule.Gaps) }) {
			t.Errorf("%+v uses a gap that it does not have", rule)
		}
	})
}
