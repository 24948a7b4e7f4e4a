package text

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/stele-mt/stele/internal/input"
)

// Glossary terms and markup give spans of a line their translations. Until the
// line is divided into sentences, those spans count bytes.

// spelled is a text in the words that terms and markup count, with the bytes of each.
type spelled struct {
	words []string
	spans []input.Span
}

// add appends the words of tokens, which for a model of characters are characters and blanks.
func (s *spelled) add(tokens []token, mode Mode) {
	isParted := false
	for i := range tokens {
		t := &tokens[i]
		if isParted = isParted || t.gap != ""; t.kind == tag || t.kind == absorbed {
			continue
		}
		if isParted && mode == Characters && len(s.words) > 0 {
			s.words, s.spans = append(s.words, Blank), append(s.spans, input.Span{Start: t.start, End: t.start})
		}
		s.words, s.spans, isParted = append(s.words, t.spelling), append(s.spans, input.Span{Start: t.start, End: t.end}), false
	}
}

// inBytes turns a span of words into one of bytes.
func (s *spelled) inBytes(span input.Span) input.Span {
	return input.Span{Start: s.spans[span.Start].Start, End: s.spans[span.End-1].End}
}

// spellTerm returns the words that find the source side of a term.
func (l *Language) spellTerm(term string) []string {
	line := l.newLine(term)
	if l.Mode == Characters {
		line.analyse()
	}
	var s spelled
	s.add(line.tokens, l.Mode)
	return s.words
}

// givenWords returns the tokens that stand for a given translation during the search.
func (l *Language) givenWords(phrase string) []string {
	if l.Mode == Characters {
		return allCharacters(phrase)
	}
	var words []string
	for _, t := range l.newLine(phrase).tokens {
		switch {
		case t.kind == tag:
			words = append(words, classText)
		case t.kind == number && !l.Classes:
			words = append(words, t.spelling)
		default:
			words = append(words, t.form)
		}
	}
	return words
}

// readMarkup scans a line without Moses's markup, and returns what that gives.
func (l *Language) readMarkup(text string, policy input.Policy, target input.Tokenizer) (*Line, *input.Extras, error) {
	line := &Line{language: l}
	var all spelled
	var plain strings.Builder
	_, extras, err := input.ParseMarkup(text, policy, func(part string) []string {
		at, known, counted := plain.Len(), len(line.tokens), len(all.words)
		plain.WriteString(part)
		line.text = plain.String()
		line.tokens = l.scan(line.tokens, line.text, at)
		added := line.tokens[known:]
		if l.Mode == Characters {
			added = line.splitCharacters(added)
		}
		all.add(added, l.Mode)
		if len(all.words) > counted && counted > 0 && all.words[counted] == Blank {
			all.words, all.spans = slices.Delete(all.words, counted, counted+1), slices.Delete(all.spans, counted, counted+1)
		}
		return all.words[counted:]
	}, target)
	if err != nil {
		return nil, nil, err
	}
	for i := range extras.Choices {
		extras.Choices[i].Span = all.inBytes(extras.Choices[i].Span)
	}
	for i, zone := range extras.Zones {
		extras.Zones[i] = all.inBytes(zone)
	}
	for i, wall := range extras.Walls {
		extras.Walls[i] = all.spans[wall-1].End
	}
	return line, extras, nil
}

// appendTerms appends a choice for each term in the line that overlaps none of choices.
func (l *Line) appendTerms(choices []input.Choice, terms *input.Terms) []input.Choice {
	l.hold(choices)
	var s spelled
	s.add(l.tokens, l.language.Mode)
	for i, span := range s.spans {
		if l.tokens[l.tokenFrom(span.Start)].isHeld {
			s.words[i] = " " // in no term
		}
	}
	for _, choice := range terms.AppendChoices(nil, s.words) {
		choice.Span = s.inBytes(choice.Span)
		if !hasLineBreak(l.text[choice.Start:choice.End]) {
			choices = append(choices, choice)
		}
	}
	return choices
}

// tokenFrom returns the index of the first token that starts at offset or later.
func (l *Line) tokenFrom(offset int) int {
	return sort.Search(len(l.tokens), func(i int) bool { return l.tokens[i].start >= offset })
}

// hold keeps the tokens of each choice together, and out of the frame.
func (l *Line) hold(choices []input.Choice) {
	for _, choice := range choices {
		for i := l.tokenFrom(choice.Start); i < len(l.tokens) && l.tokens[i].start < choice.End; i++ {
			t := &l.tokens[i]
			t.isHeld, t.isBound = t.kind != tag, t.isBound || t.start > choice.Start
		}
	}
}

// constrain gives the sentence its share of the line's extras, which may be nil.
func (s *Sentence) constrain(extras *input.Extras) {
	var own input.Extras
	if extras != nil {
		start, end := s.line.tokens[s.first].start, s.line.tokens[s.end-1].end
		from := sort.Search(len(extras.Choices), func(i int) bool { return extras.Choices[i].Start >= start })
		for _, choice := range extras.Choices[from:] {
			if choice.Start >= end {
				break
			}
			if choice.Span = s.inWords(choice.Span); choice.Start < choice.End {
				own.Choices = append(own.Choices, choice)
			}
		}
		for _, zone := range extras.Zones {
			if zone.End > start && zone.Start < end && s.inWords(zone).Start < s.inWords(zone).End {
				own.Zones = append(own.Zones, s.inWords(zone))
			}
		}
		for _, wall := range extras.Walls {
			if wall > start && wall < end {
				own.Walls = append(own.Walls, s.wordsBefore(wall))
			}
		}
	}
	if s.terms = slices.Clone(own.Choices); !s.line.language.Classes && s.line.target != nil {
		own.Choices = s.appendKept(own.Choices)
	}
	if len(own.Choices)+len(own.Zones)+len(own.Walls) > 0 {
		s.Extras = &input.Extras{Choices: own.Choices, Zones: own.Zones, Walls: own.Walls}
	}
}

func (s *Sentence) inWords(bytes input.Span) input.Span {
	span := input.Span{Start: s.wordsBefore(bytes.Start), End: s.wordsBefore(bytes.End)}
	if span.Start < span.End && s.tokenAt(span.Start) == nil {
		span.Start++
	}
	return span
}

// appendKept is for a model with no class tokens, whose rules may turn a number or
// a rare mark into anything. It allows only the rules that keep them. Protected
// spans need no such help, as the model does not know their tokens.
func (s *Sentence) appendKept(choices []input.Choice) []input.Choice {
	// These are logarithms. The first leaves the model's own rules a chance, and
	// the second is for a spelling that the language model has to speak for.
	const copying, penalty = -6, -2
	for position := range s.Words {
		t := s.tokenAt(position)
		if t != nil && t.is(dash) && s.line.language.Mode == Words {
			s.Words[position] = "-" // the variant that most text has
		}
		if t == nil || !t.isKept || t.kind == protected {
			continue
		}
		if t.kind == number && s.line.language.Mode == Words {
			s.Words[position] = t.spelling
		} else if t.isQuote {
			s.Words[position] = `"`
		}
		if t.isHeld || IsClass(s.Words[position]) {
			continue
		}
		choice := input.Choice{Span: input.Span{Start: position, End: position + 1}, Policy: input.Constraint}
		offer := func(word, text string, logProb float64) {
			if !slices.ContainsFunc(choice.Translations, func(t input.Translation) bool { return t.Words[0] == word }) {
				choice.Translations = append(choice.Translations, input.Translation{Words: []string{word}, Text: text, LogProb: copying + logProb})
			}
		}
		switch typed := s.line.text[t.start:t.end]; {
		case t.kind == number:
			bare := strings.TrimRightFunc(t.spelling, func(r rune) bool { return !unicode.IsDigit(r) })
			offer(bare, typed, 0)
			offer(t.spelling, typed+t.spelling[len(bare):], 0)
			if swapped, ok := swapSeparator(typed); ok {
				offer(swapped, swapped, penalty)
			}
			s.terms = append(s.terms, choice)
		case t.isQuote:
			offer(`"`, "", 0)
			for _, pair := range quotePairs() {
				offer(pair[t.direction-opens], "", penalty)
			}
		default:
			offer(t.form, "", 0)
		}
		choices = append(choices, choice)
	}
	return choices
}

// swapSeparator returns 1,000 for 1.000 and 3.5 for 3,5: the same number in another language.
func swapSeparator(number string) (string, bool) {
	runs, separators := splitNumber(number)
	if len(runs) != 2 || runs[0] == "" || separators[0] != "," && (separators[0] != "." || len(runs[1]) != 3) {
		return "", false
	}
	return runs[0] + otherSeparator(separators[0]) + runs[1], true
}
