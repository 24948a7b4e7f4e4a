package unknown_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/unknown"
)

func writeLexicon(t testing.TB) string {
	var entries []unknown.Entry
	for _, line := range []string{
		"Arbeit work", "Haus house", "Johann Johann", "Markt market", "Meier Meier", "Merkel Merkel", "Regierung government",
		"Stein stone", "Tür door", "kleine small", "laufen run",
	} {
		word, text, _ := strings.Cut(line, " ")
		entries = append(entries, unknown.Entry{Word: word, Count: 5, Translations: []unknown.Translation{{Text: text, Share: 0.8}}})
	}
	var file bytes.Buffer
	check.OK(t, unknown.WriteLexicon(&file, entries, unknown.Script{Native: []string{"Latin"}}))
	return testdir.Write(t, "lexicon", file.String())
}

func guesserOf(t testing.TB, path string) unknown.Guesser {
	lexicon := check.Must(unknown.OpenLexicon(path))
	t.Cleanup(func() { check.OK(t, lexicon.Close()) })
	return unknown.Guesser{Lexicon: lexicon}
}

func textsOf(guesses []unknown.Guess) (texts []string) {
	for _, guess := range guesses {
		texts = append(texts, guess.Text)
	}
	return texts
}

func TestGuessesByStemAndByParts(t *testing.T) {
	g := guesserOf(t, writeLexicon(t))
	for word, want := range map[string][]string{
		"kleinem": {"small"}, "Regierungen": {"government"}, "Arbeitsmarkt": {"work market"}, "Steinhausmarkt": {"stone house market"},
		"Merkel-Regierung": {"Merkel government"}, "B2-Arbeitsmarkt": {"B2 work market"},
		// Names stay as they are, as does whatever is not a word.
		"Johanna": nil, "Steinmeier": nil, "Johann-Meier": nil, "Kleinem": nil, "Zorblatt": nil, "Haus.": nil, "Haus2": nil, "": nil, "-": nil,
		"Москва": nil, strings.Repeat("Haus", 20): nil,
	} {
		if guesses, copies := g.Guesses(word, false); !slices.Equal(textsOf(guesses), want) || !copies {
			t.Errorf("%s: got %v and copying %v, want %q", word, guesses, copies, want)
		}
	}
	if guesses, _ := g.Guesses("Kleinem", true); fmt.Sprint(textsOf(guesses)) != "[small]" {
		t.Errorf("at the start of a sentence: got %v", guesses)
	}
}

func TestAFlippedByteIsFound(t *testing.T) {
	content := check.Must(os.ReadFile(writeLexicon(t)))
	for at := 0; at < len(content); at += 13 {
		damaged := slices.Clone(content)
		damaged[at] ^= 0x10
		lexicon, err := unknown.OpenLexicon(testdir.Write(t, "damaged", string(damaged)))
		if err != nil {
			continue
		}
		guesses, _ := unknown.Guesser{Lexicon: lexicon}.Guesses("Arbeitsmarkt", false)
		if lexicon.Err() == nil && fmt.Sprint(textsOf(guesses)) != "[work market]" {
			t.Errorf("byte %d: got %v and no error", at, guesses)
		}
		check.OK(t, lexicon.Close())
	}
}

func FuzzGuesses(f *testing.F) {
	g := guesserOf(f, writeLexicon(f))
	f.Add("Merkel-Arbeitsmärkte")
	f.Fuzz(func(t *testing.T, word string) {
		guesses, copies := g.Guesses(word, true)
		if !copies || slices.ContainsFunc(guesses, func(g unknown.Guess) bool { return g.Text == "" || !(g.LogProb <= 0) }) {
			t.Errorf("%q: got %v and copying %v", word, guesses, copies)
		}
	})
}
