package text

import (
	"strings"
	"unicode"
)

// findSentences marks where the sentences of the line start, their list labels,
// and the full stops that belong to an abbreviation or an ordinal instead.
func (l *Line) findSentences() {
	isStart := true
	for i := 0; i < len(l.tokens); i++ {
		t := &l.tokens[i]
		if i > 0 && l.breaksBefore(i) {
			t.isCut = true
		}
		if isStart = isStart || t.isCut; isStart {
			if end := l.labelEnd(i); end > i {
				for ; i < end; i++ {
					l.tokens[i].isFrame = true
				}
				i--
				continue
			}
			isStart = !t.isWordLike()
		}
		if t.kind != mark || !endsSentence(first(t.spelling)) {
			continue
		}
		next := i + 1
		for next < len(l.tokens) && l.clingsToEnd(next) {
			next++
		}
		isEnd := l.isSentenceEnd(i, next)
		if isEnd && next < len(l.tokens) {
			l.tokens[next].isCut = true
		}
		i = next - 1
	}
}

// breaksBefore reports whether the layout of the line ends a sentence before the token at i.
func (l *Line) breaksBefore(i int) bool {
	t, before := &l.tokens[i], &l.tokens[i-1]
	isColumn := (len(t.gap) > 1 && strings.HasPrefix(t.gap, "  ") || t.gap == "\t") && (before.form == classOption || len(t.gap) > 2 && before.kind != word)
	return t.isBlock || before.isBlock || isColumn || hasLineBreak(t.gap)
}

// clingsToEnd reports whether the token at i, after the end of a sentence, still belongs to it.
func (l *Line) clingsToEnd(i int) bool {
	t := &l.tokens[i]
	if l.breaksBefore(i) {
		return false
	}
	return t.direction == closes || t.gap == "" && (t.kind == tag && t.direction == alone || t.kind == mark && endsSentence(first(t.spelling)))
}

// isSentenceEnd decides about the mark at i. next is the first token that could start another sentence.
func (l *Line) isSentenceEnd(i, next int) bool {
	t, following := &l.tokens[i], l.nextWord(next)
	if t.is(".") && t.gap == "" && i > 0 {
		if isTail, mayEnd := l.isTail(&l.tokens[i-1], following, next); isTail {
			t.isTail = true
			return mayEnd && l.startsSentence(following)
		}
	}
	if next == len(l.tokens) {
		return true
	}
	isParted := l.tokens[next].gap != "" || l.tokens[next-1].kind == tag || l.tokens[next].kind == tag || isFullWidth(first(t.spelling))
	switch {
	case !isParted || l.tokens[next].kind == mark && isTerminal(first(l.tokens[next].spelling)) && !l.tokens[next].is(ellipsis):
		return false
	case following == nil:
		return true
	case strings.HasPrefix(t.spelling, ".."):
		return l.startsSentence(following)
	}
	// Not in: "Why?" he asked.
	isReported := l.tokens[next-1].kind == mark && l.tokens[next-1].direction == closes || l.tokens[next].is(dash)
	return !isReported || !unicode.IsLower(first(following.spelling))
}

// isTail reports whether the full stop after host belongs to it, and whether it may end the sentence too.
func (l *Line) isTail(host, following *token, next int) (isTail, mayEnd bool) {
	const longestUnknown = 4
	habits := &l.language.Splitter
	beforeComma := next < len(l.tokens) && l.tokens[next].is(",")
	isInside := following != nil && !l.tokens[next].isBlock && !hasLineBreak(l.tokens[next].gap) && !l.startsSentence(following)
	switch {
	case host.kind == number:
		isOrdinal := length(host.spelling) <= 2 && !habits.NoOrdinals && isInside && !l.isUnusuallyCapitalized(following) && !l.language.Caser.Starters[following.spelling]
		return beforeComma || isOrdinal, false
	case host.kind != word || isEnclitic(host.spelling):
		return false, false
	case habits.Abbreviations[host.spelling]:
		return true, unicode.IsLower(first(host.spelling))
	case isInitials(host.spelling):
		return true, true
	case length(host.spelling) == 1:
		return beforeComma || isInside && !isUnspaced(first(host.spelling)), false
	}
	isUnknown := length(host.spelling) <= longestUnknown && l.language.Caser.forms != "" && l.language.Caser.lookup(host.spelling) == ""
	return beforeComma || isInside && isUnknown, false
}

// nextWord returns the first word, number or protected span near i, or nil.
func (l *Line) nextWord(i int) *token {
	const furthest = 8
	for end := min(i+furthest, len(l.tokens)); i < end; i++ {
		if l.tokens[i].isWordLike() {
			return &l.tokens[i]
		}
	}
	return nil
}

// isUnusuallyCapitalized reports whether t starts with a capital that the word does not usually have.
func (l *Line) isUnusuallyCapitalized(t *token) bool {
	return t != nil && t.kind == word && unicode.IsUpper(first(t.spelling)) && unicode.IsLower(first(l.language.Caser.lookup(t.spelling)))
}

// startsSentence reports whether t is like The or He: capitalised, and too short and common to be a name.
func (l *Line) startsSentence(t *token) bool {
	const longestFunctionWord = 5
	return l.isUnusuallyCapitalized(t) && length(t.spelling) <= longestFunctionWord && length(t.spelling) > 1
}
