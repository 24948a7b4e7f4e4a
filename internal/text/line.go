package text

import (
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/input"
)

// MaxWords is the most tokens of a sentence. A longer one is cut after some
// punctuation, or else at a blank.
const MaxWords = 200

// Line is a line of input, cut into the sentences that are translated one by one.
type Line struct {
	// Sentences has at least one, which may have no words.
	Sentences []Sentence

	text             string
	tokens           []token
	after            string // the frame after the last sentence
	language, target *Language
}

// Sentence is what one search translates.
type Sentence struct {
	Words []string
	// Extras is nil unless the sentence has terms, markup or constraints.
	Extras *input.Extras
	// Given, unless empty, is the translation that Line.Recall found. It needs no search.
	Given string

	// write, if set, turns the translation into text with no regard to the source.
	write func(tokens string) string

	line       *Line
	before     string // the frame since the sentence before
	start      int    // its first token, which may be part of its frame
	first, end int    // of the line's tokens
	indices    []int  // for each word its token, or none for a blank between characters
	terms      []input.Choice
	isShouted  bool
}

// Words returns the words of all sentences.
func (l *Line) Words() []string {
	if len(l.Sentences) == 1 {
		return l.Sentences[0].Words
	}
	var words []string
	for i := range l.Sentences {
		words = append(words, l.Sentences[i].Words...)
	}
	return words
}

// read returns a line that has no markup and no terms.
func (l *Language) read(text string) *Line {
	line := l.newLine(text)
	line.analyse()
	line.divide(nil)
	return line
}

func (l *Language) newLine(text string) *Line {
	return &Line{text: text, language: l, tokens: l.scan(make([]token, 0, min(strings.Count(text, " "), 1000)+4), text, 0)}
}

// analyse settles all that depends on more than a token's neighbours, except for case.
func (l *Line) analyse() {
	l.pairTags()
	l.pairMarks()
	l.markInnerQuotes()
	if l.language.Mode == Words {
		l.joinWordsAcrossTags()
	}
	l.findSentences()
	if l.language.Mode == Characters {
		l.tokens = l.splitCharacters(l.tokens)
	}
}

// divide makes the sentences. The spans of extras, which may be nil, count bytes.
func (l *Line) divide(extras *input.Extras) {
	if extras != nil {
		l.hold(extras.Choices)
	}
	l.attachStops()
	framed := 0 // the first token that is in no sentence yet
	for stop := 0; stop < len(l.tokens); {
		start := stop
		stop = l.sentenceEnd(start)
		first, end := l.trimFrame(start, stop)
		if !slices.ContainsFunc(l.tokens[first:end], l.needsTranslation) {
			continue
		}
		s := Sentence{line: l, before: l.frameBefore(framed, start, first), start: start, first: first, end: end}
		s.fill()
		s.constrain(extras)
		l.Sentences, framed = append(l.Sentences, s), end
	}
	if l.after = l.frame(framed, len(l.tokens)); len(l.Sentences) == 0 {
		l.Sentences = []Sentence{{line: l}}
	}
}

func (l *Line) needsTranslation(t token) bool {
	return t.kind == word || t.kind == number || t.isHeld || t.kind == mark && l.language.Mode == Characters
}

// sentenceEnd returns the end of the sentence whose first token is at start.
func (l *Line) sentenceEnd(start int) int {
	words, best, bestRank := 2, none, 0 // a sentence of characters has a mark at each edge
	for i := start + 1; i < len(l.tokens); i++ {
		t := &l.tokens[i]
		if t.isCut && !t.isBound {
			return i
		}
		if t.kind != tag && t.kind != absorbed {
			words++
		}
		if t.gap != "" && l.language.Mode == Characters {
			words++
		}
		if !t.isBound && t.kind != absorbed {
			rank := 1
			if t.gap != "" {
				rank = 2
			}
			if before := &l.tokens[i-1]; words > MaxWords/4 && before.kind == mark && isTerminal(first(before.spelling)) && (t.gap != "" || isFullWidth(first(before.spelling))) {
				rank = 3
			}
			if rank >= bestRank {
				best, bestRank = i, rank
			}
		}
		if words >= MaxWords && best != none {
			return best
		}
	}
	return len(l.tokens)
}

// attachStops joins each abbreviation with its full stop, and marks the stop of each ordinal.
func (l *Line) attachStops() {
	for i := range l.tokens {
		t := &l.tokens[i]
		if l.language.Mode == Words && !l.language.Classes {
			l.attachSuffix(i)
		}
		if !t.isTail || l.language.Mode == Characters {
			continue
		}
		switch host := &l.tokens[i-1]; {
		case (host.isHeld || t.isHeld) && !t.isBound: // the term ends before the stop
		case host.kind == absorbed:
		case host.kind == number && l.language.Classes:
			t.form, t.isKept = suffixMark+".", false
		case host.kind == number:
			host.spelling, t.kind = host.spelling+".", absorbed
		default:
			host.form, t.kind = host.form+".", absorbed
		}
	}
}

// attachSuffix makes one token of a number like 34-й, as a model with no class tokens knows it.
// It keeps any other hyphen inside a word, which that model has never seen on its own.
func (l *Line) attachSuffix(i int) {
	const longestSuffix = 2
	t, before, after := &l.tokens[i], l.joinedBefore(i), l.joinedAfter(i)
	if !t.is("-") || before == nil || after == nil || t.isHeld {
		return
	}
	if t.isKept = true; before.kind == number && after.kind == word && length(after.spelling) <= longestSuffix && !before.isHeld && !after.isHeld {
		before.spelling += "-" + after.spelling
		t.kind, after.kind = absorbed, absorbed
	}
}

// fill sets the words of the sentence.
func (s *Sentence) fill() {
	l := s.line
	inCharacters := l.language.Mode == Characters
	hasEdges := inCharacters && l.language.Classes
	s.indices = make([]int, 0, s.end-s.first)
	isParted := hasEdges
	for i := s.first; i < s.end; i++ {
		t := &l.tokens[i]
		if isParted = isParted || t.gap != "" && len(s.indices) > 0; t.kind == tag || t.kind == absorbed {
			continue
		}
		if isParted && inCharacters {
			s.indices = append(s.indices, none)
		}
		s.indices, isParted = append(s.indices, i), false
	}
	if hasEdges {
		s.indices = append(s.indices, none)
	}
	if !inCharacters {
		s.truecase()
	}
	s.Words = make([]string, len(s.indices))
	for position := range s.Words {
		if t := s.tokenAt(position); t != nil {
			s.Words[position] = t.form
		} else {
			s.Words[position] = Blank
		}
	}
}

// tokenAt returns the token of a word, or nil if there is no such word or it is a blank.
func (s *Sentence) tokenAt(position int) *token {
	if position < 0 || position >= len(s.indices) || s.indices[position] == none {
		return nil
	}
	return &s.line.tokens[s.indices[position]]
}

// wordsBefore counts the words of the sentence that start before a byte of the line.
func (s *Sentence) wordsBefore(offset int) int {
	count := 0
	for position := range s.indices {
		if t := s.tokenAt(position); t != nil && t.start >= offset {
			break
		} else if t != nil {
			count = position + 1
		}
	}
	return count
}

// gapBefore returns the blanks between a word and the one before, whatever tags part them.
func (s *Sentence) gapBefore(position int) string {
	for i := s.indices[position]; i > s.first; i-- {
		t, before := &s.line.tokens[i], &s.line.tokens[i-1]
		if t.gap != "" || before.kind != tag {
			return t.gap
		}
		if before.direction == alone && t.isWordLike() {
			return " "
		}
	}
	return ""
}

// joinedBefore returns the token before the one at i, unless a blank parts them.
func (l *Line) joinedBefore(i int) *token {
	if i == 0 || l.tokens[i].gap != "" {
		return nil
	}
	return &l.tokens[i-1]
}

// joinedAfter returns the token after the one at i, unless a blank parts them.
func (l *Line) joinedAfter(i int) *token {
	if i+1 == len(l.tokens) || l.tokens[i+1].gap != "" {
		return nil
	}
	return &l.tokens[i+1]
}
