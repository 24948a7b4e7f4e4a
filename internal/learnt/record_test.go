package learnt

import (
	"errors"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/testkit/check"
)

func samplePairs() []Pair {
	return []Pair{{Source: "a\tb", Target: "c\\n\r\nd"}, {Source: " ü ", Target: "\a"}, {Source: "e", Target: `\`}}
}

// stored returns a folder that holds the sample pairs, and the content of its file.
func stored(t *testing.T) (Folder, []byte) {
	f := FolderOf(t.TempDir())
	check.OK(t, f.Append(t.Context(), samplePairs()))
	return f, check.Must(os.ReadFile(f.PairsPath()))
}

func sameTexts(a, b []Pair) bool {
	return slices.EqualFunc(a, b, func(p, q Pair) bool { return p.Source == q.Source && p.Target == q.Target })
}

func TestAWriteThatIsCutAnywhereCostsOnlyItsOwnPair(t *testing.T) {
	f, content := stored(t)
	whole := 0
	for size := range len(content) {
		if content[size] == '\n' {
			whole++
		}
		check.OK(t, os.WriteFile(f.PairsPath(), content[:size], 0o600))
		want := samplePairs()[:whole:whole]
		if got := check.Must(f.List()); !sameTexts(got, want) {
			t.Fatalf("cut at %d: got %q", size, got)
		}
		next := Pair{Source: "next", Target: "one"}
		check.OK(t, f.Append(t.Context(), []Pair{next}))
		if got := check.Must(f.List()); !sameTexts(got, append(want, next)) {
			t.Fatalf("cut at %d and continued: got %q", size, got)
		}
	}
}

func TestAFlippedBitIsReportedOrHarmless(t *testing.T) {
	_, content := stored(t)
	for bit := range 8 * len(content) {
		damaged := slices.Clone(content)
		damaged[bit/8] ^= 1 << (bit % 8)
		records, err := parseRecords("pairs", withoutTornTail(damaged), 0)
		var got []Pair
		for _, r := range records {
			got = append(got, r.Pair)
		}
		if !errors.Is(err, binfmt.ErrDamaged) && !sameTexts(got, samplePairs()) {
			t.Fatalf("bit %d: got %q, %v", bit, got, err)
		}
	}
}

func FuzzRecords(f *testing.F) {
	for _, p := range samplePairs() {
		f.Add(appendRecord(nil, p), p.Source, p.Target)
	}
	f.Fuzz(func(t *testing.T, content []byte, source, target string) {
		records, _ := parseRecords("pairs", withoutTornTail(content), 0)
		for _, r := range records {
			check.OK(t, r.Validate())
		}
		pair := Pair{source, target, time.Unix(1e9, 0).UTC()}
		if pair.Validate() != nil {
			return
		}
		if records := check.Must(parseRecords("pairs", appendRecord(nil, pair), 0)); len(records) != 1 || records[0].Pair != pair {
			t.Errorf("%q came back as %v", pair, records)
		}
	})
}
