package text

import (
	"strings"
	"unicode"
)

// mostLearnt is how many lines show a language's habits. Only the usual form of each word needs them all.
const mostLearnt = 200_000

// Learn returns the language of lines. classes says whether the model will be
// trained on what Codec.Pair gives; if not, its tokens are all that the text has.
func Learn(mode Mode, lines []string, classes bool) *Language {
	l := &Language{settings{Mode: mode, Classes: classes}}
	sample := lines
	if len(lines) > mostLearnt {
		sample = make([]string, mostLearnt)
		for i := range sample {
			sample[i] = lines[i*len(lines)/mostLearnt]
		}
	}
	l.learnTokens(sample)
	if habits := l.Splitter; habits.CodesAreWords || habits.PercentLeads {
		l.learnTokens(sample) // the first count took those for protected spans
		l.Splitter.CodesAreWords, l.Splitter.PercentLeads = habits.CodesAreWords, habits.PercentLeads
	}
	cases, gaps := newCaseCounts(), gapCounts{}
	for _, text := range lines {
		if mode != Words {
			break
		}
		line := l.read(text)
		for i := range line.Sentences {
			cases.add(&line.Sentences[i])
			gaps.add(&line.Sentences[i])
		}
	}
	l.Spacing = gaps.spacing()
	cases.fill(&l.Caser)
	return l
}

// tokenCounts gathers what decides how a text is split and spelled.
type tokenCounts struct {
	lines                  int
	accessMarks            map[string]int
	ordinals, finalNumbers int
	unspacedBytes          int // less those of other words
	codes, plainWords      int
	turnDashes             int
	words                  map[string]*stopCounts
	percentages            map[string]bool
	hosts, clitics         map[string]bool
	marks                  map[string]int
	spellings              map[string]map[string]int
	quotes                 [2]map[string]int // the outer and the inner pairs, each as two marks
	numerals               *numeralCounts
}

// stopCounts counts a word, how often a full stop follows it, and how often more text follows that.
type stopCounts struct{ all, stopped, continued int }

func (l *Language) learnTokens(lines []string) {
	c := tokenCounts{
		words: map[string]*stopCounts{}, hosts: map[string]bool{}, clitics: map[string]bool{}, marks: map[string]int{},
		percentages: map[string]bool{}, accessMarks: map[string]int{}, spellings: map[string]map[string]int{}, quotes: [2]map[string]int{{}, {}}, numerals: newNumeralCounts(),
	}
	line := Line{language: l}
	for _, text := range lines {
		line.text, line.tokens = text, l.scan(line.tokens[:0], text, 0)
		line.pairMarks()
		line.markInnerQuotes()
		if len(line.tokens) > 0 {
			c.lines++
		}
		for i := range line.tokens {
			c.add(&line, i)
		}
	}
	l.Splitter, l.Common, l.Numerals = c.splitter(), c.common(), c.numerals.numerals()
	l.Splitter.LatinIsForeign = l.Mode == Characters && c.unspacedBytes > 0
	l.TurnDashes, l.Spellings = c.turnDashes, map[string]string{}
	for form, variants := range c.spellings {
		l.Spellings[form] = commonest(variants)
	}
	for _, counts := range c.quotes {
		pair := []rune(commonest(counts))
		if len(pair) != 2 || len(l.Quotes) > 0 && l.Quotes[0][0] == string(pair[0]) {
			break
		}
		l.Quotes = append(l.Quotes, [2]string{string(pair[0]), string(pair[1])})
	}
}

func (c *tokenCounts) add(line *Line, i int) {
	t, after := &line.tokens[i], line.joinedAfter(i)
	typed := line.text[t.start:t.end]
	isStopped := after != nil && after.is(".")
	isContinued := isStopped && i+2 < len(line.tokens) && line.tokens[i+2].isWordLike()
	switch t.kind {
	case word:
		if c.plainWords++; isUnspaced(first(typed)) {
			c.unspacedBytes += len(typed)
		} else {
			c.unspacedBytes -= len(typed)
		}
		c.addWord(t, isStopped, isContinued)
		if i > 0 && isEnclitic(t.spelling) {
			c.hosts[strings.ToLower(line.tokens[i-1].spelling)], c.clitics[t.spelling] = true, true
			if r := first(typed); r == '\'' || r == '’' || r == 'ʼ' {
				c.addSpelling("'", string(r))
			}
		}
	case number:
		suffix := ""
		if after != nil && after.kind == word && strings.HasPrefix(after.form, suffixMark) {
			suffix = after.spelling
		}
		if c.numerals.add(typed, suffix); isContinued && i > 0 && length(typed) <= 2 {
			c.ordinals++
		} else if isStopped && i > 0 && length(typed) <= 2 {
			c.finalNumbers++
		}
	case mark:
		if c.marks[t.spelling]++; line.partsTurns(i-1, i+1) && t.is(dash) {
			c.turnDashes++
		} else if line.partsTurns(i, i+1) {
			c.turnDashes--
		}
		switch {
		case t.isQuote && t.direction == opens && t.partner != none:
			level := 0
			if t.isInner {
				level = 1
			}
			c.quotes[level][typed+line.text[line.tokens[t.partner].start:line.tokens[t.partner].end]]++
		case t.is("&") && after != nil && after.kind == word:
			c.accessMarks["&"]++
		case t.is(dash) || t.is(ellipsis) || !t.isQuote && t.direction != alone:
			c.addSpelling(t.spelling, typed)
		}
	case protected:
		if t.form == classCode {
			c.codes++
		} else if isPercentage(typed) {
			c.percentages[typed] = true
		}
		if strings.Count(typed, "_") == 1 && typed[0] == '_' && unicode.IsUpper(first(typed[1:])) && !isAllCapitals(typed) {
			c.accessMarks["_"]++
		}
	default:
	}
}

func (c *tokenCounts) addWord(t *token, isStopped, isContinued bool) {
	counts := c.words[t.spelling]
	if counts == nil {
		counts = new(stopCounts)
		c.words[t.spelling] = counts
	}
	if counts.all++; isStopped {
		counts.stopped++
	}
	if isContinued {
		counts.continued++
	}
}

func (c *tokenCounts) addSpelling(form, typed string) {
	if c.spellings[form] == nil {
		c.spellings[form] = map[string]int{}
	}
	c.spellings[form][typed]++
}

func (c *tokenCounts) splitter() splitter {
	learnt := splitter{
		Abbreviations: map[string]bool{},
		Elides:        len(c.hosts) < len(c.clitics), // clitics are a closed class, so they are on the side with fewer forms
		NoOrdinals:    2*c.ordinals < c.finalNumbers,
		PercentLeads:  len(c.percentages) > 20, // more than any message has arguments
		CodesAreWords: c.codes >= 20 && 4*c.codes > c.plainWords && c.unspacedBytes <= 0,
	}
	if usual := commonest(c.accessMarks); c.accessMarks[usual] >= 3 && 200*c.accessMarks[usual] > c.lines {
		learnt.AccessMark = usual
	}
	const longestAbbreviation = 6
	for word, u := range c.words {
		// An abbreviation seldom lacks its stop, and seldom ends a line.
		if u.continued >= 2 && 5*u.continued >= 4*u.stopped && 2*u.stopped >= u.all && length(word) <= longestAbbreviation {
			learnt.Abbreviations[word] = true
		}
	}
	return learnt
}

// common returns the marks and mixed-case words that occur often enough for their word links to be trusted.
func (c *tokenCounts) common() map[string]bool {
	const oftenMark, oftenWord = 100, 10
	common := map[string]bool{}
	for mark, count := range c.marks {
		if count >= oftenMark || endsSentence(first(mark)) && mark != ellipsis || count >= 2 && 50*count >= c.lines {
			common[mark] = true
		}
	}
	strict := Language{settings{Common: map[string]bool{}}}
	for word, counts := range c.words {
		if counts.all >= oftenWord && strict.isIdentifier(word) {
			common[word] = true
		}
	}
	return common
}
