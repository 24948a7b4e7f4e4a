package pairing

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/textio"
)

// madeUp returns sentences and their word-for-word translations.
func madeUp(pairs int) (source, target []string) {
	random := rand.New(rand.NewPCG(1, 2))
	words := rand.NewZipf(random, 1.1, 2, 500)
	for range pairs {
		var sentence []string
		for range 3 + random.IntN(8) {
			sentence = append(sentence, fmt.Sprint("s", words.Uint64()))
		}
		source = append(source, strings.Join(sentence, " "))
		target = append(target, strings.ReplaceAll(source[len(source)-1], "s", "t"))
	}
	return source, target
}

// rotate moves the lines from first on up by n, and puts those that drop out at the end.
func rotate(lines []string, first, n int) []string {
	return slices.Concat(lines[:first], lines[first+n:], lines[first:first+n])
}

func expect(t *testing.T, name string, source, target []string, want *Mismatch) {
	t.Helper()
	got := check.Must(Find(t.Context(), source, target, 0))
	near := func(a, b int) bool { return max(a-b, b-a) <= len(source)/20 }
	if (got == nil) != (want == nil) || got != nil && (got.Offset != want.Offset || !near(got.First, want.First) || !near(got.End, want.End)) {
		t.Errorf("%s: got %+v, want %+v", name, got, want)
	}
}

func TestMismatchesAreFoundAndPlaced(t *testing.T) {
	const n = 1200
	source, target := madeUp(n)
	expect(t, "a target is missing", source, rotate(target, 0, 1), &Mismatch{End: n, Offset: -1})
	expect(t, "sources are missing", rotate(source, 700, 2), target, &Mismatch{First: 700, End: n, Offset: 2})
	expect(t, "a later slip undoes it", rotate(source, 800, 1), rotate(target, 400, 1), &Mismatch{First: 400, End: 800, Offset: -1})
	expect(t, "many are missing", source, rotate(target, 500, 50), &Mismatch{First: 500, End: n})
	expect(t, "one side is sorted", source, slices.Sorted(slices.Values(target)), &Mismatch{End: n})
}

func TestUsableCorporaPass(t *testing.T) {
	source, target := madeUp(1200)
	for _, n := range []int{0, 1, 9, 60, 200, 1200} {
		expect(t, fmt.Sprint(n, " pairs"), source[:n], target[:n], nil)
	}
	noisy, terms, translations := slices.Clone(target), make([]string, 1200), make([]string, 1200)
	for i := range noisy {
		if i%5 < 2 {
			noisy[i] = target[(i+600)%1200]
		}
		terms[i], translations[i] = fmt.Sprint("term", i), strings.Repeat("x", 1+i*i%13)+fmt.Sprint(i)
	}
	expect(t, "two pairs in five are noise", source, noisy, nil)
	expect(t, "no word recurs", terms, translations, nil)
	expect(t, "one pair", slices.Repeat(source[:1], 1200), slices.Repeat(target[:1], 1200), nil)
}

func TestIDs(t *testing.T) {
	source, target := madeUp(20)
	var ids, amounts []string
	for i := range source {
		ids, amounts = append(ids, fmt.Sprint(1000+i)), append(amounts, fmt.Sprint(1000+i, " euros"))
	}
	if !AreIDs(ids, target) || AreIDs(source, target) || AreIDs(ids, amounts) || AreIDs(ids, ids) {
		t.Error("ids are taken for text, or text for ids")
	}
}

func TestSharedCorpora(t *testing.T) {
	data := os.Getenv("STELE_DATA")
	if data == "" {
		t.Skip("STELE_DATA is not set")
	}
	const n = 3000
	for set, sides := range map[string][2]string{
		"news-de-en": {"de", "en"}, "kyoto-ja-en": {"ja", "en"}, "europarl-fr-en": {"fr", "en"},
		"tatoeba-de-en": {"de", "en"}, "news-ru-en": {"ru", "en"}, "software-en-de": {"en", "de"},
	} {
		source := check.Must(textio.ReadLines(filepath.Join(data, set, "train."+sides[0])))[:n]
		target := check.Must(textio.ReadLines(filepath.Join(data, set, "train."+sides[1])))[:n]
		expect(t, set, source, target, nil)
		expect(t, set+", slipped", source, rotate(target, 2000, 1), &Mismatch{First: 2000, End: n, Offset: -1})
	}
}
