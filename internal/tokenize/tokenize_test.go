package tokenize

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
)

func english() *Processor {
	return Train(Words, []string{
		"The man saw Mr. Smith and the dog.", "We know it's Tom's, and he's sure we don't.",
		"Then Mr. Jones left, and I asked why.", "He has an iPhone.",
	})
}

func french() *Processor {
	return Train(Words, []string{
		"Voici l'eau et l'homme\u00a0!", "Il a dit «\u00a0oui\u00a0» et l'a fait\u00a0!", "Où est le mot «\u00a0non\u00a0» qu'il aime",
	})
}

func TestWordsRoundTrip(t *testing.T) {
	en, fr := english(), french()
	tr := Train(Words, []string{"Bu kız için iyi."})
	for _, c := range []struct {
		p            *Processor
		line, tokens string
	}{
		{en, "The dog isn't Mr. O'Brien's.", "the dog isn 't Mr. O'Brien 's ."},
		{en, "Tom left. We paid $1,000.50 (5%) at 10:30!", "Tom left . we paid $ 1,000.50 ( 5 % ) at 10:30 !"},
		{en, `"Why?" he asked the boys' well-known aunt...`, `" why ? " he asked the boys ' well-known aunt ...`},
		{en, `It ended," he said: "The end."`, `it ended , " he said : " the end . "`},
		{en, "See https://a.org/b_(c)?d=1, or (www.b.de) or me@c.org.", "See https://a.org/b_(c)?d=1 , or ( www.b.de ) or me@c.org ."},
		{en, "J. Doe came on 3. May, e.g. to the U.S.", "J. Doe came on 3. May , e.g. to the U.S."},
		{en, "Er rief „ja“, »nein« und ‚so‘.", "Er rief „ ja “ , » nein « und ‚ so ‘ ."},
		{en, "¿Qué [ok] ||| <s> and/or 👩‍👩‍👧?", "¿ Qué [ ok ] ||| < s > and / or 👩‍👩‍👧 ?"},
		{en, "At -5, pre- and post-war", "At -5 , pre- and post-war"},
		{en, "iPhone sales", "iPhone sales"},
		{en, "你好，世界。", "你好 ， 世界 。"},
		{en, "यह किताब है।", "यह किताब है ।"},
		{en, "", ""},
		{fr, "L'ami dit «\u00a0qu'on aime\u00a0» ici\u00a0!", "l' ami dit « qu' on aime » ici !"},
		{tr, "İyi kız.", "iyi kız ."},
	} {
		tokens := c.p.Encode(c.line)
		if got := strings.Join(tokens, " "); got != c.tokens {
			t.Errorf("Encode(%q) = %q, want %q", c.line, got, c.tokens)
		}
		if got := c.p.Decode(tokens, ""); got != c.line {
			t.Errorf("Decode(%q) = %q, want %q", tokens, got, c.line)
		}
	}
}

func TestVariantsGiveTheSameTokens(t *testing.T) {
	p := english()
	want := p.Encode("The café closed.")
	for _, line := range []string{"The cafe\u0301 closed.", " The\tcafé\u00a0 clo\u00adsed. \r", "the café closed ."} {
		if got := p.Encode(line); !slices.Equal(got, want) {
			t.Errorf("Encode(%q) = %q, want %q", line, got, want)
		}
	}
	if got := strings.Join(p.Encode("TOM SAW THE NATO"), " "); got != "Tom saw the NATO" {
		t.Errorf("a line in capitals gave %q", got)
	}
}

func TestCaseFollowsTheSource(t *testing.T) {
	tokens := textio.Fields("the dog . we left the U.S. .")
	for source, want := range map[string]string{
		"Der Hund":  "The dog. We left the U.S.",
		"„der Hund": "the dog. We left the U.S.",
		"犬":         "The dog. We left the U.S.",
		"DER HUND":  "THE DOG. WE LEFT THE U.S.",
	} {
		if got := english().Decode(tokens, source); got != want {
			t.Errorf("after %q got %q, want %q", source, got, want)
		}
	}
	if got := Train(Words, []string{"all in lower case."}).Decode(tokens[:3], ""); got != "the dog." {
		t.Errorf("a lower-case language gave %q", got)
	}
}

func TestCharacters(t *testing.T) {
	p := Train(Characters, nil)
	tokens := p.Encode(" Ne\u0301  ▁東 ")
	if got := strings.Join(tokens, " "); got != "N é ▁ ▁▁ 東" {
		t.Errorf("got %q", got)
	}
	if got := p.Decode(tokens, ""); got != "Né ▁東" {
		t.Errorf("got %q", got)
	}
}

func FuzzEncode(f *testing.F) {
	for _, seed := range []string{"a.b.'c' l'é http://", "'s ▁ \u0600 x", "www.. 1'2 \"", "e\u00ad\u0301 .\u0301", "’\uff9e"} {
		f.Add(seed)
	}
	words, characters := []*Processor{english(), french()}, Train(Characters, nil)
	f.Fuzz(func(t *testing.T, line string) {
		Train(Words, []string{line}).Encode(line)
		if !utf8.ValidString(line) {
			return
		}
		for _, p := range words {
			var s sentence
			p.splitter.split(line, &s)
			want := strings.Join(strings.Fields(norm.NFC.String(strings.Map(visible, line))), "")
			if strings.Join(s.tokens, "") != want || slices.Contains(s.tokens, "") {
				t.Errorf("%q is not split whole: %q", line, s.tokens)
			}
			p.Decode(strings.Split(line, " "), line)
		}
		want := norm.NFC.String(strings.Join(textio.Fields(line), " "))
		if got := characters.Decode(characters.Encode(line), ""); got != want {
			t.Errorf("characters gave %q, want %q", got, want)
		}
	})
}

func stored(t testing.TB, p *Processor) []byte {
	t.Helper()
	var file bytes.Buffer
	check.OK(t, p.Write(&file))
	return file.Bytes()
}

func TestFile(t *testing.T) {
	for _, train := range []func() *Processor{english, french, func() *Processor { return Train(Characters, nil) }} {
		p, file := train(), stored(t, train())
		read, err := Read(testdir.Write(t, "text", string(file)))
		check.OK(t, err)
		const line = "The l'eau of Mr. X!"
		if !bytes.Equal(stored(t, p), file) || !slices.Equal(read.Encode(line), p.Encode(line)) || read.Decode(p.Encode(line), "") != p.Decode(p.Encode(line), "") {
			t.Error("a stored processor differs from a fresh one")
		}
		file[bytes.Index(file, []byte("Elides"))]++
		if _, err := Read(testdir.Write(t, "text", string(file))); err == nil {
			t.Error("a damaged file was read")
		}
	}
}

func TestRoundTripOnRealText(t *testing.T) {
	for _, c := range []struct {
		set, file string
		least     float64
	}{
		{"tatoeba-de-en", "train.de", 99}, {"tatoeba-de-en", "train.en", 99},
		{"news-de-en", "test.raw.de", 95}, {"news-de-en", "test.raw.en", 95},
	} {
		lines, err := textio.ReadLines(testdir.Data(t, c.set, c.file))
		check.OK(t, err)
		var seen, unseen []string
		for i, line := range lines {
			if i%3 == 0 {
				unseen = append(unseen, line)
			} else {
				seen = append(seen, line)
			}
		}
		p, same := Train(Words, seen), 0
		for _, line := range unseen {
			if p.Decode(p.Encode(line), "") == line {
				same++
			}
		}
		percent := 100 * float64(same) / float64(len(unseen))
		t.Logf("%s/%s: %.2f%% of %d unseen lines come back exactly", c.set, c.file, percent, len(unseen))
		if percent < c.least {
			t.Errorf("want at least %v%%", c.least)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	lines := make([]string, 100_000)
	for i := range lines {
		lines[i] = fmt.Sprint("a word", i)
	}
	path := testdir.Write(b, "text", string(stored(b, Train(Words, lines))))
	for b.Loop() {
		if _, err := Read(path); err != nil {
			b.Fatal(err)
		}
	}
}
