package learnt

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/feature"
)

// keyOf is the same for texts that differ only in their blanks, or in how their accents are encoded.
func keyOf(text string) string {
	isPlain := !strings.HasPrefix(text, " ") && !strings.HasSuffix(text, " ") && !strings.Contains(text, "  ")
	if !isPlain || strings.ContainsFunc(text, func(r rune) bool { return r != ' ' && unicode.IsSpace(r) }) {
		text = strings.Join(strings.Fields(text), " ")
	}
	return norm.NFC.String(text)
}

// Recalled is the learnt translation of a text.
type Recalled struct {
	Text string
	// Tokens and Links are as the aligner saw them. A very long pair has none.
	Tokens []string
	Links  []feature.Link
}

// Recall returns the latest target that was learnt for a text. If that very text has none,
// it takes the latest whose source differs in blanks alone, and gives it the text's.
func (m *Memory) Recall(text string) (r Recalled, ok bool) {
	const mostVariants = 100
	key := keyOf(text)
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	x := m.index
	latest := x.withKey(xxhash.Sum64String(key))
	if latest == 0 || keyOf(m.pair(latest).Source) != key {
		return r, false
	}
	for pair, tried := latest, 0; pair != 0 && tried < mostVariants; pair, tried = x.sameKey[pair], tried+1 {
		if p := m.pair(pair); p.Source == text {
			return x.recalled(pair, p.Target), true
		}
	}
	return x.recalled(latest, withBlanksOf(text, m.pair(latest).Target)), true
}

func (m *Memory) pair(number uint32) Pair {
	line, _, _ := bytes.Cut(m.lines[m.index.offsets[number]:], []byte{'\n'})
	p, _ := parseRecord(line) // it was checked when it was indexed
	return p
}

// withBlanksOf gives target the blanks at the edges of text, and no line break unless that has one.
func withBlanksOf(text, target string) string {
	rest := strings.TrimLeftFunc(text, unicode.IsSpace)
	core := strings.TrimRightFunc(rest, unicode.IsSpace)
	target = strings.TrimSpace(target)
	if !strings.ContainsAny(core, "\r\n") {
		target = OneLine(target)
	}
	return text[:len(text)-len(rest)] + target + rest[len(core):]
}

// OneLine returns text with a blank in place of each line break and the blanks around it.
func OneLine(text string) string {
	if !strings.ContainsAny(text, "\r\n") {
		return text
	}
	var lines []string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, " ")
}

func (x *index) recalled(pair uint32, text string) Recalled {
	r, source, target := Recalled{Text: text}, x.source.of(pair), x.target.of(pair)
	for _, word := range target.words {
		r.Tokens = append(r.Tokens, string(x.spelling(word)))
	}
	for i, l := range source.links {
		for j, end := l.span(); j < end; j++ {
			r.Links = append(r.Links, feature.Link{Source: i, Target: j})
		}
	}
	return r
}
