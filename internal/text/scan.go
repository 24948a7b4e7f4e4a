package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// scan appends the tokens of line, from the byte at. It looks no further than a
// token's neighbours: pairs, abbreviations and case are decided afterwards.
func (l *Language) scan(tokens []token, line string, at int) []token {
	for known := len(tokens); ; {
		at += runOf(line[at:], func(r rune) bool { return isBlank(r) || isInvisible(r) })
		if at == len(line) {
			return tokens
		}
		t := token{start: at, partner: none}
		var joined *token // the token before, if no blank parts them
		if len(tokens) > 0 {
			previous := &tokens[len(tokens)-1]
			if t.gap = line[previous.end:at]; strings.TrimFunc(t.gap, isInvisible) == "" {
				t.gap, joined = "", previous
			}
		}
		t.end = at + l.classify(&t, line[at:], joined)
		l.spell(&t, line, joined)
		tokens, at = appendMerging(tokens, known, t, line), t.end
	}
}

// classify sets the kind of the token that text starts with, and returns its length.
func (l *Language) classify(t *token, text string, joined *token) int {
	if end := scanTag(t, text); end > 0 {
		return end
	}
	if end, class := l.protectedEnd(text, joined); end > 0 {
		t.kind, t.form, t.isOrdered = protected, class, class != classAddress && countUnnumbered(text[:end]) > 0
		return end
	}
	if end := numberEnd(text, joined); end > 0 {
		if !l.Splitter.NumbersAreWords {
			t.kind = number
		}
		return end
	}
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case joined != nil && joined.isWordLike() && isApostrophe(r) && unicode.IsLetter(first(text[size:])):
		return size + l.wordEnd(text[size:])
	case isWord(first(strings.TrimLeft(text, "_"))), r == '&' && l.Splitter.AccessMark == "&" && unicode.IsLetter(first(text[size:])):
		return l.wordEnd(text)
	}
	t.kind = mark
	return markEnd(text)
}

func markEnd(text string) int {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case strings.ContainsRune(".-|=*+#~_", r):
		return len(text) - len(strings.TrimLeft(text, text[:size]))
	case r < utf8.RuneSelf:
		return size
	}
	symbol := graphemes.FromString(text).First() // an emoji can be many code points
	if blank := strings.IndexFunc(symbol, isBlank); blank > 0 {
		return blank
	}
	return max(len(symbol), size)
}

// wordEnd returns the length of the word that text starts with.
func (l *Language) wordEnd(text string) int {
	var previous rune
	for at, r := range text {
		switch {
		case at == 0 || 'a' <= r && r <= 'z' && previous < utf8.RuneSelf:
		case unicode.IsDigit(r) && !l.Splitter.CodesAreWords:
			return at
		case isHangul(r) && isASCIILetter(previous) && l.Classes:
			return at
		case isWord(r) && r != 'ʼ':
			if isUnspaced(previous) && r < utf8.RuneSelf {
				if end, _ := l.protectedEnd(text[at:], nil); end > 0 {
					return at
				}
			}
		case isInvisible(r):
			continue
		default:
			_, size := utf8.DecodeRuneInString(text[at:])
			switch next := first(text[at+size:]); {
			case l.joins(r, text[at+size:]):
			case l.Splitter.Elides && isApostrophe(r) && unicode.IsLetter(next),
				r != '–' && isHyphen(r) && unicode.IsLetter(previous) && (isBlank(next) || next == ','): // pre- and post-war
				return at + size
			default:
				return at
			}
		}
		previous = r
	}
	return len(text)
}

// joins reports whether the mark r, after a letter, is part of the word.
func (l *Language) joins(r rune, after string) bool {
	next, size := utf8.DecodeRuneInString(after)
	switch {
	case !isWord(next) || unicode.IsDigit(next):
		return false
	case isApostrophe(r):
		return !l.Splitter.Elides && unicode.IsUpper(next) && unicode.IsLower(first(after[size:])) // O'Brien, but not IT'S
	case r == ':':
		return unicode.IsLower(next) // EU:n
	}
	return isHyphen(r) || strings.ContainsRune(".&·\u200c\u200d", r) && !isUnspaced(next)
}

// spell sets the spelling and the form of a token.
func (l *Language) spell(t *token, line string, joined *token) {
	text := line[t.start:t.end]
	switch t.kind {
	case word:
		t.spelling = l.foldWord(text)
		l.takeAccessKey(t)
		t.form = t.spelling
		if l.Classes && joined != nil && isSuffix(t.form, joined) {
			t.form = suffixMark + t.form
		}
	case mark:
		t.spelling = foldMark(text, t.gap != "" || t.start == 0, t.end == len(line) || isBlank(first(line[t.end:])))
		t.form = t.spelling
	case number:
		t.spelling, t.form, t.isKept = strings.Map(foldSeparator, text), l.Numerals.classOf(text), true
	default:
		t.spelling, t.isKept = norm.NFC.String(text), t.kind == protected
	}
}

// isSuffix reports whether a word is an ending of the token that it is joined to.
// In Hangul, endings also join placeholders, quotations and foreign words.
func isSuffix(word string, joined *token) bool {
	const longest = 3
	if length(word) > longest || isEnclitic(word) {
		return false
	}
	isClosed := joined.is(")") || (joined.is(`"`) || joined.is("'")) && joined.gap == "" && joined.start > 0
	return isNumberClass(joined.form) || isHangul(first(word)) && (joined.isWordLike() || isClosed)
}

func foldSeparator(r rune) rune {
	switch {
	case isBlank(r):
		return '\u00a0'
	case isHyphen(r):
		return '-'
	}
	return r
}

func (l *Language) foldWord(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || r == '\'' || r == '`' || r == ' ' }) {
		return text
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case isInvisible(r):
			return -1
		case isApostrophe(r):
			return first(l.apostrophe())
		}
		return foldSeparator(r)
	}, text))
}

// foldMark returns one spelling for all the variants of a mark.
func foldMark(text string, blankBefore, blankAfter bool) string {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case text == "…":
		return ellipsis
	case text == "—" || text == "―" || text == "--", size == len(text) && isHyphen(r) && blankBefore && blankAfter:
		return dash
	case size < len(text):
		return norm.NFC.String(text)
	case isHyphen(r):
		return "-"
	case familyOf(r) == singleQuotes:
		return "'"
	case familyOf(r) != notQuotes:
		return `"`
	case r >= utf8.RuneSelf && unicode.In(r, unicode.Ps, unicode.Pe):
		return width.Fold.String(text)
	}
	return norm.NFC.String(text)
}

// appendMerging appends t. Protected spans that only a mark or an x parts become
// one, as in %H:%M and %dx%d, so that the search cannot pull them apart. The first known tokens stay as they are.
func appendMerging(tokens []token, known int, t token, line string) []token {
	at := len(tokens) - 1
	if t.kind != protected || t.gap != "" || at < known {
		return append(tokens, t)
	}
	if between := &tokens[at]; at > known && between.gap == "" && between.kind != protected && len(between.spelling) == 1 && strings.Contains(`:/\.-=_@x`, between.spelling) {
		at--
	}
	if tokens[at].kind != protected {
		return append(tokens, t)
	}
	whole := &tokens[at]
	whole.end, whole.isOrdered = t.end, whole.isOrdered || t.isOrdered
	whole.spelling = line[whole.start:whole.end]
	return tokens[:at+1]
}
