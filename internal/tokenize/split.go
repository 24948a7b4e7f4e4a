package tokenize

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"golang.org/x/text/unicode/norm"
)

// splitter finds the words and punctuation marks of a line.
type splitter struct {
	// Abbreviations are the words that keep a full stop after them.
	Abbreviations map[string]bool
	// Elides puts an apostrophe with the word before it (l' eau), not the one after (it 's).
	Elides bool
}

// sentence is a split line.
type sentence struct {
	tokens []string
	gaps   []string // the white space before each token
}

func (p *splitter) split(line string, s *sentence) {
	s.tokens, s.gaps = s.tokens[:0], s.gaps[:0]
	for rest := norm.NFC.String(strings.Map(visible, line)); ; {
		text := strings.TrimLeftFunc(rest, unicode.IsSpace)
		if text == "" {
			return
		}
		gap := rest[:len(rest)-len(text)]
		end := p.tokenEnd(text, gap == "" && len(s.tokens) > 0 && isWord(last(s.tokens[len(s.tokens)-1])))
		s.tokens, s.gaps = append(s.tokens, text[:end]), append(s.gaps, gap)
		rest = text[end:]
	}
}

// visible drops the characters that only steer line breaking.
func visible(r rune) rune {
	switch r {
	case '\u00ad', '\u2060', '\ufeff':
		return -1
	case '\u200b':
		return ' '
	}
	return r
}

// tokenEnd returns the length of the token that text starts with.
func (p *splitter) tokenEnd(text string, afterWord bool) int {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case isWord(r):
		if end := addressEnd(text); end > 0 {
			return end
		}
		return p.wordEnd(text)
	case afterWord && isApostrophe(r) && unicode.IsLetter(first(text[size:])),
		!afterWord && (r == '-' || r == '−') && unicode.IsDigit(first(text[size:])):
		return size + p.wordEnd(text[size:])
	case strings.ContainsRune(".-|=*+#~", r):
		return len(text) - len(strings.TrimLeft(text, text[:size]))
	case r < utf8.RuneSelf:
		return size
	}
	symbol := graphemes.FromString(text).First() // an emoji can be many code points
	if space := strings.IndexFunc(symbol, unicode.IsSpace); space > 0 {
		return space
	}
	return max(len(symbol), size)
}

// addressEnd returns the length of the web address that text starts with, or 0.
func addressEnd(text string) int {
	if !strings.HasPrefix(strings.TrimLeft(text[:min(len(text), 8)], "fhpst"), "://") && !strings.HasPrefix(text, "www.") {
		return 0
	}
	depth := 0
	end := strings.IndexFunc(text, func(r rune) bool {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		return depth < 0 || !isWord(r) && !strings.ContainsRune("-.~:/?#@!$&()*+,;=%", r)
	})
	if end >= 0 {
		text = text[:end]
	}
	return len(strings.TrimRight(text, ".,:;!?"))
}

// wordEnd returns the length of the word that text starts with.
func (p *splitter) wordEnd(text string) int {
	var previous rune
	for at, r := range text {
		if !isWord(r) {
			_, size := utf8.DecodeRuneInString(text[at:])
			word, after := text[:at], text[at+size:]
			switch next := first(after); {
			case p.joins(previous, r, next):
			case p.Elides && isApostrophe(r) && unicode.IsLetter(next):
				return len(text) - len(after)
			case r == '.' && next != '.' && p.keepsStop(word, after),
				r == '-' && unicode.IsLetter(previous) && (next == ' ' || next == ','): // pre- and post-war
				return at + 1
			default:
				return at
			}
		}
		previous = r
	}
	return len(text)
}

// joins reports whether the mark r is part of a word, between its two neighbours.
func (p *splitter) joins(previous, r, next rune) bool {
	if !isWord(next) {
		return false
	}
	switch r {
	case '-', '‐', '‑', '.', '@', '&', '·', '\u200c', '\u200d':
		return true
	case ',', ':', '/', '٫', '٬':
		return unicode.IsDigit(previous) && unicode.IsDigit(next)
	case '\'', '’':
		return unicode.IsDigit(next) || !p.Elides && unicode.IsUpper(next) // 10'000, O'Brien
	}
	return false
}

// keepsStop reports whether the full stop between word and after belongs to word.
func (p *splitter) keepsStop(word, after string) bool {
	if p.Abbreviations[word] || isInitials(word) {
		return true
	}
	next := first(strings.TrimLeftFunc(after, unicode.IsSpace))
	if !isWord(next) {
		return next == ','
	}
	// Inside a line, these are an initial and an ordinal.
	return utf8.RuneCountInString(word) == 1 || len(word) == 2 && unicode.IsDigit(first(word))
}

// isInitials reports whether word is like U.S, e.g or Ph.D.
func isInitials(word string) bool {
	if !strings.Contains(word, ".") {
		return false
	}
	for part := range strings.SplitSeq(word, ".") {
		if utf8.RuneCountInString(part) > 2 || !unicode.IsLetter(first(part)) {
			return false
		}
	}
	return true
}

func learnSplitter(lines []string) splitter {
	var plain splitter
	var s sentence
	type usage struct{ all, stopped, continued int }
	words := map[string]*usage{}
	hosts, clitics := map[string]bool{}, map[string]bool{}
	for _, line := range lines {
		plain.split(line, &s)
		for i, token := range s.tokens {
			if i > 0 && isEnclitic(token) {
				hosts[strings.ToLower(s.tokens[i-1])], clitics[token] = true, true
			}
			if !unicode.IsLetter(first(token)) {
				continue
			}
			u := words[token]
			if u == nil {
				u = &usage{}
				words[token] = u
			}
			u.all++
			if i+1 < len(s.tokens) && s.tokens[i+1] == "." && s.gaps[i+1] == "" {
				u.stopped++
				if i+2 < len(s.tokens) && isWord(first(s.tokens[i+2])) {
					u.continued++
				}
			}
		}
	}
	// Clitics are a closed class, so they are on the side with fewer forms.
	learnt := splitter{Abbreviations: map[string]bool{}, Elides: len(hosts) < len(clitics)}
	const longestAbbreviation = 6
	for word, u := range words {
		// An abbreviation seldom lacks its stop, and seldom ends a line.
		if u.continued >= 2 && 5*u.continued >= 4*u.stopped && 2*u.stopped >= u.all && utf8.RuneCountInString(word) <= longestAbbreviation {
			learnt.Abbreviations[word] = true
		}
	}
	return learnt
}

func isWord(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
	}
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

func isApostrophe(r rune) bool { return r == '\'' || r == '’' }

// isEnclitic reports whether token is like 's.
func isEnclitic(token string) bool {
	r, size := utf8.DecodeRuneInString(token)
	return isApostrophe(r) && unicode.IsLetter(first(token[size:]))
}

func first(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func last(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}
