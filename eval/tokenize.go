package eval

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Tokenizer names one of sacreBLEU's ways to split a line into words.
type Tokenizer string

// The tokenizers.
const (
	Tokenize13a  Tokenizer = "13a"  // splits off ASCII punctuation, as mteval-v13a does
	TokenizeNone Tokenizer = "none" // splits at white space only
	TokenizeIntl Tokenizer = "intl" // splits off Unicode punctuation and symbols
	TokenizeChar Tokenizer = "char" // makes each character a word
	TokenizeZh   Tokenizer = "zh"   // makes each Chinese character a word; otherwise like 13a
)

type splitter func(line string) []string

func (t Tokenizer) splitter() (splitter, error) {
	switch t {
	case Tokenize13a, "":
		return split13a, nil
	case TokenizeNone:
		return fields, nil
	case TokenizeIntl:
		return splitIntl, nil
	case TokenizeChar:
		return func(line string) []string { return strings.Split(strings.Join(fields(line), ""), "") }, nil
	case TokenizeZh:
		return func(line string) []string {
			return splitASCII(isolate([]rune(strings.TrimFunc(line, isSpace)), isChinese))
		}, nil
	}
	return nil, fmt.Errorf("unknown tokenizer %q: want 13a, none, intl, char or zh", t)
}

// caseless lowers case by Unicode's full rules, with their final sigma and dotted I.
func (split splitter) caseless() splitter {
	return func(line string) []string { return split(cases.Lower(language.Und).String(line)) }
}

// testSet holds split references, and splits output in the same way.
type testSet struct {
	split      splitter
	references [][][]string // by sentence, reference and word
}

func (split splitter) prepare(bySentence [][]string) testSet {
	set := testSet{split, make([][][]string, len(bySentence))}
	for i, lines := range bySentence {
		for _, line := range lines {
			set.references[i] = append(set.references[i], split(line))
		}
	}
	return set
}

// isSpace is Python's idea of white space, which sacreBLEU inherits. Unlike in
// the rest of Stele, a no-break space ends a word.
func isSpace(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }

func fields(line string) []string { return strings.FieldsFunc(line, isSpace) }

func split13a(line string) []string {
	// One after the other: "&amp;lt;" is undone twice.
	for _, pair := range [][2]string{{"<skipped>", ""}, {"&quot;", `"`}, {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}} {
		line = strings.ReplaceAll(line, pair[0], pair[1])
	}
	return splitASCII([]rune(" " + line + " "))
}

func splitASCII(text []rune) []string {
	digit := func(r rune) bool { return '0' <= r && r <= '9' }
	text = isolate(text, func(r rune) bool { return strings.ContainsRune("!\"#$%&()*+/:;<=>?@[\\]^_`{|}~", r) })
	text = isolateOutsideNumbers(text, func(r rune) bool { return r == '.' || r == ',' }, digit)
	text = isolateInPairs(text, 1, func(a, b rune) bool { return digit(a) && b == '-' })
	return fields(string(text))
}

func splitIntl(line string) []string {
	text := isolateOutsideNumbers([]rune(strings.TrimRightFunc(line, isSpace)), unicode.IsPunct, unicode.IsNumber)
	return fields(string(isolate(text, unicode.IsSymbol)))
}

// isolate puts spaces around the chosen characters.
func isolate(text []rune, chosen func(rune) bool) []rune {
	spaced := make([]rune, 0, len(text)*5/4)
	for _, r := range text {
		if chosen(r) {
			spaced = append(spaced, ' ', r, ' ')
		} else {
			spaced = append(spaced, r)
		}
	}
	return spaced
}

// isolateOutsideNumbers puts spaces around marks with a neighbour that is no digit.
func isolateOutsideNumbers(text []rune, mark, digit func(rune) bool) []rune {
	text = isolateInPairs(text, 1, func(a, b rune) bool { return mark(b) && !digit(a) })
	return isolateInPairs(text, 0, func(a, b rune) bool { return mark(a) && !digit(b) })
}

// isolateInPairs puts spaces around one member, 0 or 1, of each chosen pair of
// neighbours. As with a regular expression, the pairs do not overlap.
func isolateInPairs(text []rune, member int, chosen func(a, b rune) bool) []rune {
	spaced := make([]rune, 0, len(text)*5/4)
	for i := 0; i < len(text); i++ {
		switch {
		case i+1 == len(text) || !chosen(text[i], text[i+1]):
			spaced = append(spaced, text[i])
		case member == 0:
			spaced = append(spaced, ' ', text[i], ' ', text[i+1])
			i++
		default:
			spaced = append(spaced, text[i], ' ', text[i+1], ' ')
			i++
		}
	}
	return spaced
}

// isChinese holds for the characters that sacreBLEU's zh tokenizer isolates in
// practice. They include general punctuation and nothing past U+FFFF.
func isChinese(r rune) bool {
	for _, span := range [...][2]rune{
		{0x2001, 0x2a6d}, {0x2e80, 0x2fdf}, {0x2ff0, 0x303f}, {0x3100, 0x312f}, {0x31a0, 0x31ef},
		{0x3200, 0x4db5}, {0x4e00, 0x9fbb}, {0xf900, 0xfa2d}, {0xfa30, 0xfa6a}, {0xfa70, 0xfad9},
		{0xfe10, 0xfe1f}, {0xfe30, 0xfe4f}, {0xff00, 0xffef},
	} {
		if r <= span[1] {
			return r >= span[0]
		}
	}
	return false
}
