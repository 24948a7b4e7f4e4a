package text

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// caseCounts gathers how a text uses capitals.
type caseCounts struct {
	forms                 map[string]formCount
	capitals, smalls      int // at the start of a sentence
	starters, afterColon  map[string]int
	lines, dotlessLetters int
}

// formCount counts a way to write a word: everywhere, and where its place does not explain a capital.
type formCount struct{ all, telling int }

func newCaseCounts() *caseCounts {
	return &caseCounts{forms: map[string]formCount{}, starters: map[string]int{}, afterColon: map[string]int{}}
}

func (c *caseCounts) add(s *Sentence) {
	if len(s.Words) == 0 {
		return
	}
	c.lines++
	hasSmall := slices.ContainsFunc(s.Words, func(word string) bool { return unicode.IsLower(first(word)) })
	for position, form := range s.Words {
		if s.tokenAt(position).kind != word || strings.HasPrefix(form, suffixMark) {
			continue
		}
		before, isSmall := s.tokenAt(position-1), unicode.IsLower(first(form))
		switch {
		case before == nil && isSmall:
			c.smalls++
		case before == nil && unicode.IsUpper(first(form)):
			c.capitals++
			c.starters[form]++
		case before != nil && before.is(":"):
			c.afterColon[form]++
		}
		c.dotlessLetters += strings.Count(form, "ı")
		count := c.forms[form]
		if count.all++; isSmall || hasSmall && before != nil && (before.kind == word || before.kind == number || before.is(",")) {
			count.telling++
		}
		c.forms[form] = count
	}
}

func (c *caseCounts) fill(learnt *caser) {
	*learnt = caser{
		Capitalizes: c.capitals > c.smalls, Sometimes: 10*c.capitals > c.smalls,
		Turkic: 10*c.dotlessLetters > c.lines, Scripts: c.scripts(), HasAllForms: true,
	}
	byWord := map[string][]string{}
	for form := range c.forms {
		byWord[learnt.lower(form)] = append(byWord[learnt.lower(form)], form)
	}
	var table strings.Builder
	for _, lower := range slices.Sorted(maps.Keys(byWord)) {
		forms := byWord[lower]
		slices.SortFunc(forms, func(a, b string) int {
			return cmp.Or(c.forms[b].telling-c.forms[a].telling, c.forms[b].all-c.forms[a].all, strings.Compare(b, a))
		})
		table.WriteString(forms[0])
		for _, form := range forms[1:] {
			if telling := c.forms[form].telling; telling >= 3 || telling > 0 && 10*telling >= c.forms[forms[0]].telling {
				table.WriteString("\t" + form)
			}
		}
		table.WriteByte('\n')
	}
	learnt.setForms(table.String())
	learnt.Starters = map[string]bool{}
	for form, count := range c.starters {
		if count >= 3 && 100*count >= c.lines {
			learnt.Starters[form] = true
		}
	}
	for form, count := range c.afterColon {
		if unicode.IsLower(first(form)) {
			learnt.AfterColon -= count
		} else if unicode.IsLower(first(learnt.lookup(form))) {
			learnt.AfterColon += count
		}
	}
}

// scripts returns those in which words start with both capitals and small letters.
func (c *caseCounts) scripts() (cased scripts) {
	capitals, smalls := map[scripts]int{}, map[scripts]int{}
	for form, count := range c.forms {
		if unicode.IsUpper(first(form)) {
			capitals[scriptOf(first(form))] += count.all
		}
		if unicode.IsLower(last(form)) {
			smalls[scriptOf(last(form))] += count.all
		}
	}
	const strays = 1000 // fewer than one in so many do not count
	for script := range capitals {
		if strays*capitals[script] > smalls[script] && strays*smalls[script] > capitals[script] {
			cased |= script
		}
	}
	return cased
}
