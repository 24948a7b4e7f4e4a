package text

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
)

func learn(lines ...string) *Language { return Learn(Words, lines, true) }

func english() *Language {
	return learn(
		"The man saw Mr. Smith and the dog.", "We know it's Tom's, and he's sure we don't.", "Then Mr. Jones left, and I asked why.",
		"He has a house, and the house is small.", `She said: "It costs 1,000 or 2.5 dollars," and we said "no."`, "We are 12.", "Tell us about the US now!",
		"It was the 1st, 2nd, 3rd, 4th, 5th, 6th, 7th, 8th or 11th day.",
	)
}

func german() *Language {
	return learn(
		"Das Haus ist groß, und der Hund ist klein.", "Wir essen das Essen am 3. Mai.", "Sie sagt: „Es kostet 1.000 oder 2,5 Euro“, und wir sagen „nein“.",
		"Ist das der Hund?", "Wir essen, und er ist nicht da.",
	)
}

func french() *Language {
	return learn("Voici l’eau et l’homme\u00a0!", "Il a dit «\u00a0oui\u00a0» et l’a fait\u00a0!", "Où est le mot «\u00a0non\u00a0» qu’il aime")
}

func characters() *Language { return Learn(Characters, []string{"ab"}, true) }

func codec(source, target *Language) *Codec { return &Codec{source: source, target: target} }

// rewrite translates a line with a function that stands in for the search.
func rewrite(t testing.TB, c *Codec, text string, r Request, search func(*Sentence) (string, []feature.Link)) string {
	t.Helper()
	line, err := c.Read(text, r)
	check.OK(t, err)
	var translations []string
	for i := range line.Sentences {
		translations = append(translations, line.Sentences[i].Write(search(&line.Sentences[i])))
	}
	return line.Join(translations)
}

// copyWords is the search of a model that knows no word.
func copyWords(s *Sentence) (string, []feature.Link) {
	var links []feature.Link
	for i := range s.Words {
		links = append(links, feature.Link{Source: i, Target: i})
	}
	return strings.Join(s.Words, " "), links
}

// sentences shows the words of a line, with a bar between its sentences.
func sentences(l *Language, text string) string {
	var all []string
	for _, s := range l.read(text).Sentences {
		all = append(all, strings.Join(s.Words, " "))
	}
	return strings.Join(all, " | ")
}

func TestTokensAndTheWayBack(t *testing.T) {
	en, de, fr, tr := english(), german(), french(), learn("Bu kız için iyi.")
	var shares []string
	for i := range 30 {
		shares = append(shares, fmt.Sprintf("oran %%%d oldu", 10+i))
	}
	menus := learn("_Open the file", "_Save the file", "_Close it", "We rename and open it")
	for _, c := range []struct {
		l            *Language
		line, tokens string
	}{
		{en, "The dog isn't Mr. O'Brien's.", "the dog isn 't Mr. O'Brien 's ."},
		{en, "Tom left. We paid $1,000.50 (5%) at 10:30!", "Tom left . | we paid $ ⟨number⟩ ( ⟨number⟩ % ) at ⟨time⟩ !"},
		{en, `"Why?" he asked the boys' well-known aunt...`, `“ why ? ” he asked the boys ' well-known aunt ...`},
		{en, `It ended," he said: "The man."`, `it ended , ” he said : “ the man . ”`},
		{en, "J. Doe came in 1999, e.g. to the U.S.", "J. Doe came in ⟨year⟩ , e.g. to the U.S."},
		{en, "We are 10. Tom is 1.", "we are ⟨number⟩ . | Tom is ⟨1⟩ ."},
		{en, "The 37-year-old was 22nd at -5, pre- and post-war", "the ⟨number⟩ - year-old was ⟨number⟩ ⁀nd at ⟨number⟩ , pre- and post-war"},
		{en, `The house is 30" small.`, `the house is ⟨number⟩ " small .`},
		{en, "¿Qué [ok] ||| and/or 👩‍👩‍👧?", "¿ Qué [ ok ] ||| and / or 👩‍👩‍👧 ?"},
		{en, "THE HOUSE IS SMALL: /a/b", "the house is small : ⟨address⟩"},
		{en, "The house is SMALL in the US.", "the house is small in the US ."},
		{en, "He saw the Dog and the man.", "he saw the dog and the man ."},
		{en, "He said: The dog", "he said : the dog"},
		{en, "  - (The house is small.)\t", "the house is small ."},
		{en, "2. The dog left\r\n\n b) the <b>man</b> left<br/> 😀", "the dog left | the man left"},
		{en, "<p>The dog</p><p>The man</p>", "the dog | the man"},
		{en, "<i>The dog left. The man</i> left.", "the dog left . | the man left ."},
		{en, `The dog left.\nThe **man** left.\n`, "the dog left . | the man left ."},
		{en, "--all      the dog", "the dog"},
		{en, "Tell us a <name> or <code>the dog</code>.", "Tell us a ⟨text⟩ or ⟨code⟩ ."},
		{en, "The file(s) a+b = c", "the file ( s ) a + b = c"},
		{learn("你好，世界。"), "你好，世界。再见%s吧。", "你好 ， 世界 。 | 再见 ⟨text⟩ 吧 。"},
		{en, "यह किताब है।", "यह किताब है ।"},
		{en, "%s: %d", ""},
		{en, "", ""},
		{de, "Wir essen am 3. Mai das Essen.", "wir essen am ⟨number⟩ ⁀. Mai das Essen ."},
		{de, "Er ist 10. Das ist z. B. Dr. Meier.", "er ist ⟨number⟩ . | das ist z. B. Dr. Meier ."},
		{de, "„Das Haus. Der Hund“, sagt er.", "das Haus . | der Hund ” , sagt er ."},
		{fr, "L’ami dit «\u00a0qu’on aime\u00a0» ici\u00a0!", "l’ ami dit “ qu’ on aime ” ici !"},
		{fr, "«\u00a0Il aime\u00a0»", "il aime"},
		{tr, "İyi kız.", "iyi kız ."},
		{learn(strings.Repeat("ni3 hao3 ", 10)), "hao3 ni3 3", "hao3 ni3 ⟨number⟩"},
		{learn("&Open it", "&Save it", "&Close it", "We open and rename it"), "&Open or &rename R&D", "open or rename R&D"},
		{Learn(Characters, []string{"你好世界"}, true), "你用Excel吗", "▁ 你 用 ⟨code⟩ 吗 ▁"},
		{en, `%s에서 "a.txt"를 stat을`, "⟨text⟩ ⁀에서 “ ⟨address⟩ ” ⁀를 stat ⁀을"},
		{learn(shares...), "oran %75 oldu", "oran % ⟨number⟩ oldu"},
		{learn("Sie ist da", "Sie ist hier", "Sie ist, wo Sie sind"), "Er ist 2. Sie ist 3.", "Er ist ⟨number⟩ . | Sie ist ⟨number⟩ ."},
		{menus, "Re_name the file_name", "rename the ⟨code⟩"},
		{characters(), " Né <b>▁東</b> %s 12 ", "▁ N é ▁ ▁▁ 東 ▁ ⟨text⟩ ▁ ⟨number⟩ ▁"},
	} {
		if got := sentences(c.l, c.line); got != c.tokens {
			t.Errorf("%q is read as %q, want %q", c.line, got, c.tokens)
		}
		if got := rewrite(t, codec(c.l, c.l), c.line, Request{}, copyWords); got != c.line {
			t.Errorf("%q comes back as %q", c.line, got)
		}
	}
}

func protectedSpans() []string {
	return []string{
		"%s", "%d", "%1$s", "%(dog)s", "%-10.3f", "%.*s", "%lld", "%@", "%1", "%%", "%PATH%", "%{dog}", "%Y-%m-%d", "%dx%d",
		"{}", "{0}", "{dog:>5}", "{{ the dog }}", "{% if dog %}", "{n, plural, one {# dog} other {# dogs}}", "${dog}", "$HOME", "$1", "$(the dog)", "#{dog}",
		"<%= dog %>", "[[dog]]", ":dog", "`the dog`", `\u00e9`, "&amp;", "&#176;", "M&uuml;ller",
		"https://a.org/b_(c)?q[]=the&d=1", "www.dog.de", "dog.org/the?v=man&t=3", "max+news@dog.org", "mailto:a@b.c", "git@host.org:the/dog.git", "10.0.0.1:80/dog",
		"/home/house", "~/house", "../house", `C:\the\new.txt`, `\\host\dog`, "src/dog.go", "the/small/dog", "dog.txt", "*.txt", ".bashrc",
		"@dog", "#dog", "#7B68EE", "--the-dog", "--dog=house", "-v", "-rf", "--%s", "-%c",
		"the_dog", "__init__", "theDog", "dog.bark()", "std::dog", "dog()", "dog=house", "C++", "C#", "IPv6", "COVID-19", "v1.2.3", "0x1F",
	}
}

func TestProtectedSpans(t *testing.T) {
	l := english()
	for _, span := range protectedSpans() {
		for _, frame := range []string{"The dog %s left.", "We saw %s.", "We saw (%s), too.", `We saw "%s"!`, "%s is small"} {
			text := fmt.Sprintf(frame, span)
			if !slices.ContainsFunc(l.read(text).tokens, func(t token) bool { return t.kind == protected && text[t.start:t.end] == span }) {
				t.Errorf("%s is not protected in %s: %s", span, text, sentences(l, text))
			}
			if got := rewrite(t, codec(l, l), text, Request{}, copyWords); got != text {
				t.Errorf("%q comes back as %q", text, got)
			}
		}
	}
	for _, text := range []string{"and/or", "5% of 100%ig", "$100 or $1.50", "R&D, a & b", "U.S. e.g.", "a < b > c", "well-known - so", "1/2/2020", "wait...what", "#1"} {
		if slices.ContainsFunc(l.read(text).tokens, func(t token) bool { return t.kind == protected || t.kind == tag }) {
			t.Errorf("something is protected in %s: %s", text, sentences(l, text))
		}
	}
}

func TestVariantsGiveTheSameTranslation(t *testing.T) {
	c := codec(english(), english())
	for _, variants := range [][]string{
		{"The café left.", "The cafe\u0301 left.", "The\tcafé\u00a0le\u00adft.", "The café left ."},
		{"It's Tom's dog.", "It’s Tom’s dog.", "It´s Tom`s dog.", "Itʼs Tom‘s dog."},
		{`We saw "the dog" there.`, "We saw “the dog” there.", "We saw „the dog“ there.", "We saw « the dog » there.", "We saw 'the dog' there.", "We saw »the dog« there."},
		{"A well-known 1-2", "A well‐known 1–2", "A well‑known 1‑2"},
		{"The house is small", "The House Is Small"},
	} {
		for _, variant := range variants[1:] {
			if got := rewrite(t, c, variant, Request{}, copyWords); got != variants[0] {
				t.Errorf("%q gives %q, want %q", variant, got, variants[0])
			}
		}
	}
	for _, variants := range [][]string{{"a – b", "a - b", "a—b", "a -- b"}, {"a... b", "a… b"}, {"10 000 a", "10\u00a0000 a", "10\u202f000 a"}} {
		for _, variant := range variants {
			if got, want := sentences(c.source, variant), sentences(c.source, variants[0]); got != want {
				t.Errorf("%q is read as %q, want %q", variant, got, want)
			}
		}
	}
}

func TestIndexFindsWhatASearchFinds(t *testing.T) {
	c := &learn("Ist İyi ılık Straße", "the dog and The Dog, or the DOG", "Он сказал он").Caser
	for _, word := range []string{"ist", "İYİ", "ILIK", "STRAßE", "dog", "Dog", "ОН", "do", "dogs", ""} {
		want := ""
		for line := range strings.Lines(c.forms) {
			if c.lower(usualOf(line)) == c.lower(word) {
				want = strings.TrimSuffix(line, "\n")
			}
		}
		if got := c.entry(word); got != want {
			t.Errorf("%s finds %q, want %q", word, got, want)
		}
	}
}

func stored(t testing.TB, l *Language) []byte {
	t.Helper()
	var file bytes.Buffer
	check.OK(t, l.Write(&file))
	return file.Bytes()
}

func TestFile(t *testing.T) {
	for _, learn := range []func() *Language{english, french, characters} {
		l, file := learn(), stored(t, learn())
		read, err := ReadLanguage(testdir.Write(t, "text", string(file)))
		check.OK(t, err)
		const line = `The l'eau of "Mr. X", 21th!`
		if !bytes.Equal(stored(t, l), file) || !bytes.Equal(stored(t, read), file) ||
			rewrite(t, codec(read, read), line, Request{}, copyWords) != rewrite(t, codec(l, l), line, Request{}, copyWords) {
			t.Error("a stored language differs from a fresh one")
		}
		file[bytes.Index(file, []byte("Elides"))]++
		if _, err := ReadLanguage(testdir.Write(t, "text", string(file))); err == nil {
			t.Error("a damaged file was read")
		}
	}
}

func TestWholeLinesKeepAllTheirTokens(t *testing.T) {
	l := Learn(Words, []string{"We saw the dog."}, false)
	const line, tokens = `The 37-year-old saw "Mr. X" (8th) on 3. May: 1,000 a.org`, `the 37-year-old saw " Mr. X " ( 8th ) on 3. May : 1,000 a.org`
	if got := strings.Join(l.Encode(line), " "); got != tokens {
		t.Errorf("got %q", got)
	}
	if got := l.joinWhole(tokens, line); got != line {
		t.Errorf("got %q", got)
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
		l, same := learn(seen...), 0
		for _, line := range unseen {
			if rewrite(t, codec(l, l), line, Request{}, copyWords) == line {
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

func BenchmarkReadLanguage(b *testing.B) {
	lines := make([]string, 100_000)
	for i := range lines {
		lines[i] = "a word" + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(i))
	}
	path := testdir.Write(b, "text", string(stored(b, learn(lines...))))
	for b.Loop() {
		check.Must(ReadLanguage(path))
	}
}

// BenchmarkLine times all the text handling of one line of news.
func BenchmarkLine(b *testing.B) {
	lines, err := textio.ReadLines(testdir.Data(b, "news-de-en", "test.raw.de"))
	check.OK(b, err)
	l := learn(lines...)
	c := codec(l, l)
	for i := 0; b.Loop(); i++ {
		rewrite(b, c, lines[i%len(lines)], Request{}, copyWords)
	}
}
