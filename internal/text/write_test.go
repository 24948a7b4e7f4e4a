package text

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/testkit/check"
)

// answer is a search that gives the same translation for any sentence. A word is linked to the source word after its @.
func answer(translation string) func(*Sentence) (string, []feature.Link) {
	return func(*Sentence) (string, []feature.Link) {
		var links []feature.Link
		words := strings.Fields(translation)
		for i := range words {
			if word, source, isLinked := strings.Cut(words[i], "@"); isLinked {
				words[i], links = word, append(links, feature.Link{Source: check.Must(strconv.Atoi(source)), Target: i})
			}
		}
		return strings.Join(words, " "), links
	}
}

func TestWrite(t *testing.T) {
	en, de := english(), german()
	deEn, enDe := codec(de, en), codec(en, de)
	cherokee, georgian := learn("ᎣᏏᏲ ᎡᎶᎯ ᏣᎳᎩ.", "ᏣᎳᎩ ᎣᏏᏲ."), learn("სახლი პატარაა, Tom.", "ძაღლი დიდია.")
	for _, c := range []struct {
		name                      string
		codec                     *Codec
		source, translation, want string
	}{
		{"tags follow their words", deEn, "Er hat <b>das Haus</b> <i>gesehen</i>.", "he@0 saw@4 the@2 house@3 .@5", "He <i>saw</i> <b>the house</b>."},
		{"a stray link does not widen a tag", deEn, "<b>a</b> b c d e", "a@0 b@1 c@2 d@3 e@0", "<b>a</b> b c d e"},
		{"crossing links stay nested", deEn, "<b>a b</b> <i>c d</i>", "a@0 c@2 b@1 d@3", "<b>a c b</b> <i>d</i>"},
		{"an unlinked word keeps its tag", deEn, "a <b>b</b> c", "a@0 x c@2", "a <b>x</b> c"},
		{"a tag inside a word", deEn, "Das <b>H</b>aus ist", "the@0 house@1 is@2", "The <b>house</b> is"},
		{"a footnote follows its word", deEn, "a b<x/> c", "b@1 a@0 c@2", "b<x/> a c"},
		{"named placeholders move", deEn, "a {x} b {y}", "⟨text⟩@3 b@2 ⟨text⟩@1", "{y} b {x}"},
		{"unnamed ones do not", deEn, "a %s b %d", "⟨number⟩@3 b@2 ⟨text⟩@1", "%s b %d"},
		{"nor do tags that hold them", deEn, `a <a href="%s">b</a> %d`, "⟨number⟩@4 a@0 ⟨entity⟩@1 b@2 ⟨entity⟩@3", `<a href="%s">a</a> b %d`},
		{"a lost number returns", deEn, "a 16 b", "a@0 b@2", "a 16 b"},
		{"an invented one goes", deEn, "a %s b", "a@0 ⟨text⟩@1 ⟨text⟩@1 ⟨number⟩ % b@2", "a %s b"},
		{"separators", deEn, "a 1.000,5 2,5-3,5 1.2.2020", "a@0 ⟨number⟩@1 ⟨number⟩@2 ⟨number⟩@3", "a 1,000.5 2.5-3.5 1.2.2020"},
		{"versions", enDe, "a Python 3.10 b 3.10", "a@0 Python@1 ⟨number⟩@2 b@3 ⟨number⟩@4", "a Python 3.10 b 3,10"},
		{"other digits", deEn, "a ١٢", "a@0 ⟨number⟩@1", "a 12"},
		{"ordinals agree", deEn, "am 22. Mai", "May@3 ⟨number⟩@1 ⁀th@2", "May 22nd"},
		{"or have no suffix, if the text does not show it", deEn, "am 9. Mai", "May@3 ⟨number⟩@1 ⁀th@2", "May 9"},
		{"quotes of the target", enDe, `a "b 'c' d" e`, "a@0 “@1 b@2 “@3 c@4 ”@5 d@6 ”@7 e@8", "a „b 'c' d“ e"},
		{"a lost quote returns", deEn, "a „b c“ d", "a@0 “@1 b@2 c@3 d@5", `a "b c" d`},
		{"swapped brackets", deEn, "a (b) c", "a@0 )@3 b@2 (@1 c@4", "a (b) c"},
		{"brackets around other words", deEn, "a (b) c d", "a@0 (@1 b@2 c@4 d@5 )@3", "a (b) c d"},
		{"added quotes stay in pairs", enDe, "a %s b", "a@0 “ ⟨text⟩@1 ” b@2", "a „%s“ b"},
		{"and go alone", enDe, "a %s b", "a@0 “ ⟨text⟩@1 b@2", "a %s b"},
		{"a rare mark", deEn, "a → b", "a@0 parking@1 b@2", "a → parking b"},
		{"capitals", deEn, "DAS HAUS IST GROSS: %s", "the@0 house@1 is@2 big@3 :@4 ⟨text⟩@5", "THE HOUSE IS BIG: %s"},
		{"title case", enDe, "The House Is Small", "das@0 Haus@1 ist@2 klein@3", "Das Haus ist klein"},
		{"a small start", deEn, "das Haus", "the@0 house@1", "the house"},
		{"a source with no case", deEn, "犬", "the dog@0", "The dog"},
		{"letters that Unicode calls capitals", codec(cherokee, en), "ᎣᏏᏲ ᎡᎶᎯ ᏣᎳᎩ.", "the@0 dog@1 .@3", "The dog."},
		{"a script with no capitals", codec(en, georgian), "THE HOUSE", "სახლი@1", "სახლი"},
		{"a text with none", codec(en, learn("all in small letters.")), "The house", "all@0", "all"},
		{"a blank that is copied", codec(characters(), en), "a b", "a@1 ▁@2 b@3", "A b"},
		{"characters keep their spelling", codec(characters(), Learn(Characters, []string{"it’s"}, true)), "d'", "▁ d@1 '@2 ▁", "d'"},
		{"characters to words", codec(characters(), en), "犬。<b>家</b>", "the dog@1 .", "The dog. <b>The dog.</b>"},
	} {
		if got := rewrite(t, c.codec, c.source, Request{}, answer(c.translation)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// useTerms is a search that copies all but the spans with given translations.
func useTerms(s *Sentence) (string, []feature.Link) {
	var words []string
	var links []feature.Link
	for position := 0; position < len(s.Words); {
		choice := input.Choice{Span: input.Span{Start: position, End: position + 1}, Translations: []input.Translation{{Words: s.Words[position : position+1]}}}
		if s.Extras != nil {
			if at := slices.IndexFunc(s.Extras.Choices, func(c input.Choice) bool { return c.Start == position }); at >= 0 {
				choice = s.Extras.Choices[at]
			}
		}
		for _, word := range choice.Translations[0].Words {
			words, links = append(words, word), append(links, feature.Link{Source: position, Target: len(words)})
		}
		position = choice.End
	}
	return strings.Join(words, " "), links
}

func TestTerms(t *testing.T) {
	de := german()
	for _, c := range []struct{ source, target, line, want string }{
		{"Essen", "food", "Wir essen das Essen.", "Wir essen das food."},
		{"essen", "eat", "Essen wir?", "eat wir?"},
		{"Windows 10", "TERM", "Wir essen Windows 10. Das Haus", "Wir essen TERM. Das Haus"},
		{"Vitamin C", "TERM", "Wir essen Vitamin C. Tom nicht.", "Wir essen TERM. Tom nicht."},
		{"McDonald's", "TERM", "Wir essen McDonald’s.", "Wir essen TERM."},
		{"Haus", "npm", "HAUS IST KLEIN.", "npm IST KLEIN."},
		{"x", "(%s) sind", "x %d", "(%s) sind %d"},
		{"x", "„a“,b", "das x ist", "das „a“,b ist"},
		{"1. FC", "TERM", "1. FC Haus", "TERM Haus"},
		{"Yahoo! Mail", "TERM", "das <b>Yahoo!</b> Mail", "das <b>TERM</b>"},
		{"Haus", "TERM", "das /a/Haus", "das /a/Haus"},
	} {
		glossary := check.Must(input.NewGlossary([]input.Term{{Source: c.source, Target: c.target}}))
		if got := rewrite(t, codec(de, de), c.line, Request{Glossary: glossary}, useTerms); got != c.want {
			t.Errorf("%s in %q gives %q, want %q", c.source, c.line, got, c.want)
		}
	}
	glossary := check.Must(input.NewGlossary([]input.Term{{Source: "b c", Target: "X Y"}}))
	if got := rewrite(t, codec(characters(), characters()), "ab cd bc", Request{Glossary: glossary}, useTerms); got != "aX Yd bc" {
		t.Errorf("characters gave %q", got)
	}
	const marked = `- Das ist %s. Das <n translation="R&D 2">Haus 1</n> ist.`
	if got := rewrite(t, codec(de, de), marked, Request{Markup: input.Exclusive}, useTerms); got != "- Das ist %s. Das R&D 2 ist." {
		t.Errorf("markup gave %q", got)
	}
}

func TestPairsTieWhatMustBeKept(t *testing.T) {
	c := codec(german(), english())
	for _, p := range []struct{ source, target, want string }{
		{"a 3 b 1.000", "1,000 c 3", "a ⟨number⟩ b ⟨number⟩ | ⟨number⟩ c ⟨number⟩ | 1-2 3-0"},
		{"um 17 Uhr", "at five", "um ⟨unmatched⟩ Uhr | at five |"},
		{"um 17 Uhr", "at 5", "um ⟨unmatched⟩ Uhr | at ⟨unmatched⟩ | 1-1"},
		{"halb drei", "2:30", "halb drei | 2:30 |"},
		{"a (b) %s", "%1$s a b {x}", "a ⟨unmatched⟩ b ⟨unmatched⟩ ⟨text⟩ | ⟨text⟩ a b | 4-0"},
		{"- <b>a</b> → b", "a → b", "a → b | a → b | 1-1"},
	} {
		pair := c.Pair(p.source, p.target)
		got := strings.Join(pair.Source, " ") + " | " + strings.Join(pair.Target, " ") + " |"
		for _, tie := range pair.Ties {
			got += fmt.Sprintf(" %d-%d", tie.Source, tie.Target)
		}
		if got != p.want {
			t.Errorf("%s and %s give %q, want %q", p.source, p.target, got, p.want)
		}
	}
}

func TestNumbersThatTheCorpusSpellsOutAreWords(t *testing.T) {
	sources, targets := slices.Repeat([]string{"12 a"}, 20), slices.Repeat([]string{"twelve a"}, 20)
	source, target := Learn(Characters, sources, true), learn(targets...)
	Compare(source, target, sources, targets)
	if got := codec(source, target).Pair("12", "twelve"); strings.Join(got.Source, " ") != "▁ 1 2 ▁" {
		t.Errorf("got %q", got.Source)
	}
}

func TestLongLinesAreCutAtBlanks(t *testing.T) {
	text := strings.Repeat("abcdefg ", 100)
	for _, l := range []*Language{characters(), english()} {
		line := strings.Repeat(text, 3)
		for _, s := range l.read(line).Sentences {
			if len(s.Words) > MaxWords || strings.Count(strings.Join(s.Words, ""), "abcdefg") != strings.Count(strings.Join(s.Words, ""), "a") {
				t.Fatalf("a sentence has these %d words: %q", len(s.Words), s.Words)
			}
		}
		if got := rewrite(t, codec(l, l), line, Request{}, copyWords); got != line {
			t.Errorf("got %q", got)
		}
	}
}
