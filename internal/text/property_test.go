package text

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/testkit/check"
)

// garble is the worst of searches: it drops, repeats, shuffles and mislinks words.
func garble(r *rand.Rand) func(*Sentence) (string, []feature.Link) {
	return func(s *Sentence) (string, []feature.Link) {
		var words []string
		var links []feature.Link
		for range r.IntN(2*len(s.Words) + 1) {
			source := r.IntN(len(s.Words))
			word := s.Words[source]
			if r.IntN(5) == 0 {
				word = []string{"x", "(", "]", openQuote, closeQuote, classText, classNumber}[r.IntN(7)]
			}
			if r.IntN(4) > 0 {
				links = append(links, feature.Link{Source: source, Target: len(words)})
			}
			words = append(words, word)
		}
		return strings.Join(words, " "), links
	}
}

// randomLine returns nested text with spans that are all different, and a list of those.
func randomLine(r *rand.Rand, spans *[]string, depth int) string {
	var parts []string
	for range 1 + r.IntN(4) {
		id := 100 + len(*spans)
		switch choice := r.IntN(10); {
		case choice < 3:
			span := fmt.Sprintf([]string{"{a%d}", "%%%dd", "/a%d/b", "7%d", "<x%d/>", "&#%d;"}[r.IntN(6)], id)
			parts, *spans = append(parts, span), append(*spans, span)
		case choice < 5 && depth < 4:
			open, shut := fmt.Sprintf("<t%d>", id), fmt.Sprintf("</t%d>", id)
			*spans = append(*spans, open, shut)
			parts = append(parts, open+randomLine(r, spans, depth+1)+shut)
		case choice < 6 && depth < 4:
			pair := [][2]string{{"(", ")"}, {"[", "]"}, {"“", "”"}}[r.IntN(3)]
			parts = append(parts, pair[0]+"so "+randomLine(r, spans, depth+1)+" so"+pair[1])
		default:
			parts = append(parts, []string{"the", "dog", "small,", "left. The man"}[r.IntN(4)])
		}
	}
	return strings.Join(parts, " ")
}

// isNested is the slow and obvious check: taking out the pairs that hold nothing leaves nothing.
func isNested(marks []string, fit func(open, shut string) bool) bool {
	for i := 0; i+1 < len(marks); i++ {
		if fit(marks[i], marks[i+1]) {
			marks, i = slices.Delete(marks, i, i+2), -1
		}
	}
	return len(marks) == 0
}

func TestAnyTranslationKeepsWhatItMust(t *testing.T) {
	curly := learn("We saw “the dog” and “the man ‹so›”, and left.", "The dog is small.")
	tags, marks, unnamed := regexp.MustCompile(`</?t\d+>`), regexp.MustCompile(`[][()“”‹›]`), regexp.MustCompile(`%\d+d`)
	r := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		var spans []string
		c := []*Codec{codec(curly, curly), codec(characters(), curly)}[r.IntN(2)]
		line := " - " + randomLine(r, &spans, 0) + "\t"
		got := rewrite(t, c, line, Request{}, garble(r))
		isRight := !slices.ContainsFunc(spans, func(span string) bool { return strings.Count(got, span) != 1 }) &&
			strings.HasPrefix(got, " - ") && strings.HasSuffix(got, "\t") && !strings.Contains(got, "⟨") &&
			slices.Equal(unnamed.FindAllString(got, -1), unnamed.FindAllString(line, -1)) &&
			strings.Count(got, "(") == strings.Count(line, "(") &&
			isNested(tags.FindAllString(got, -1), func(open, shut string) bool { return "</"+open[1:] == shut }) &&
			isNested(marks.FindAllString(got, -1), func(open, shut string) bool { return strings.Contains("() [] “” ‹›", open+shut) })
		if !isRight {
			t.Fatalf("%s\ngives\n%s", line, got)
		}
	}
}

// anyTextChecker returns a check that no text breaks a codec, or loses a tag, a protected span or a digit.
func anyTextChecker() func(t *testing.T, text string) {
	old := Learn(Words, []string{"The dog is small."}, false)
	codecs := []*Codec{codec(english(), french()), codec(french(), characters()), codec(characters(), german()), codec(old, old), codec(old, nil)}
	glossary := check.Must(input.NewGlossary([]input.Term{{Source: "a", Target: "<b>"}, {Source: "1 .", Target: "(2"}}))
	return func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		learn(text).Encode(text)
		r := rand.New(rand.NewPCG(uint64(len(text)), 0))
		for _, c := range codecs {
			pair := c.Pair(text, text)
			if slices.ContainsFunc(append(pair.Source, pair.Target...), func(word string) bool { return word == "" || strings.ContainsAny(word, " \t\r\n") }) {
				t.Fatalf("%q has the tokens %q and %q", text, pair.Source, pair.Target)
			}
			rewrite(t, c, text, Request{Glossary: glossary}, useTerms)
			if _, err := c.Read(text, Request{Markup: input.Exclusive}); err == nil {
				rewrite(t, c, text, Request{Markup: input.Exclusive, Glossary: glossary}, useTerms)
			}
			if got := rewrite(t, c, text, Request{}, useTerms); c.isRaw() && digitsOf(got) != digitsOf(text) {
				t.Fatalf("%q gives %q", text, got)
			}
			got := rewrite(t, c, text, Request{}, garble(r))
			for _, token := range check.Must(c.Read(text, Request{})).tokens {
				if typed := text[token.start:token.end]; (token.kind == tag || token.kind == protected) && !strings.Contains(got, typed) {
					t.Fatalf("%q gives %q, without %q", text, got, typed)
				}
			}
		}
	}
}

func fragments() []string {
	return []string{
		" ", " ", " ", " ", "\n", "\u00a0", "a", "The", "Dog", "DOG", "l'", "'s", "é", "\u0301", "\u00ad", "中", "를", "▁", "_", "1", "22", "000", "th",
		".", ".", ",", "!", "。", "-", "–", ":", "/", "\\", "\\n", "%", "%s", "{", "}", "&", "&lt;", "=", "*", "@", "$", "⟨", "⁀", "😀",
		"(", ")", "[", "]", `"`, "'", "„", "“", "«", "»", "`", "<", ">", "<b>", "</b>", "<i>", "</i>", "<p>", "<br>", "<code>", "</code>",
		`<a href="%s">`, "</a>", `<n translation="a 1">`, "</n>", "<wall/>", "<zone>", "</zone>",
	}
}

func TestAnyMixOfFragments(t *testing.T) {
	r, parts, checkText := rand.New(rand.NewPCG(3, 4)), fragments(), anyTextChecker()
	for range 600 {
		var text string
		for range 1 + r.IntN(10) {
			text += parts[r.IntN(len(parts))]
		}
		checkText(t, text)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range append(protectedSpans(), strings.Join(fragments(), "")) {
		f.Add(seed)
	}
	f.Fuzz(anyTextChecker())
}
