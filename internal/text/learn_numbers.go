package text

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"strings"
)

// numeralCounts gathers how a text writes its numbers.
type numeralCounts struct {
	decimals, groups map[string]int
	zeros            map[rune]int
	suffixes         map[string][endings]int
}

func newNumeralCounts() *numeralCounts {
	return &numeralCounts{map[string]int{}, map[string]int{}, map[rune]int{}, map[string][endings]int{}}
}

// add counts a number, and the suffix after it if there is one.
func (c *numeralCounts) add(text, suffix string) {
	c.zeros[last(text)-digitValue(last(text))]++
	if suffix != "" {
		counts := c.suffixes[suffix]
		counts[endingOf(text)]++
		c.suffixes[suffix] = counts
	}
	runs, separators := splitNumber(text)
	if len(runs) != 2 || runs[0] == "" || !strings.Contains("., '٫٬", separators[0]) {
		return
	}
	// Two digits after the separator tell nothing, as they may be minutes.
	switch separator := separators[0]; length(runs[1]) {
	case 1:
		c.decimals[separator]++
	case 3:
		if separator == " " {
			separator = "\u00a0"
		}
		c.groups[separator]++
	}
}

func (c *numeralCounts) numerals() numerals {
	n := numerals{Zero: commonest(c.zeros), Ordinals: c.ordinals()}
	votes := maps.Clone(c.decimals)
	votes["."] += c.groups[","]
	votes[","] += c.groups["."]
	decimal, all := commonest(votes), 0
	for _, count := range votes {
		all += count
	}
	if votes[decimal] < 2 || 4*votes[decimal] < 3*all {
		return n
	}
	delete(c.groups, decimal)
	n.Decimal, n.Group = decimal, cmp.Or(commonest(c.groups), otherSeparator(decimal))
	return n
}

// ordinals looks for a common suffix that gives way to others at a few endings.
func (c *numeralCounts) ordinals() []string {
	totals := map[string]int{}
	for suffix, counts := range c.suffixes {
		for _, count := range counts {
			totals[suffix] += count
		}
	}
	seenAt := func(suffix string) (set uint) {
		for ending, count := range c.suffixes[suffix] {
			if 100*count > totals[suffix] { // more than a slip
				set |= 1 << ending
			}
		}
		return set
	}
	var usual string
	for _, suffix := range byFrequency(totals) {
		if bits.OnesCount(seenAt(suffix)) > max(bits.OnesCount(seenAt(usual)), 5) {
			usual = suffix
		}
	}
	table, taken := slices.Repeat([]string{usual}, endings), seenAt(usual)
	for _, suffix := range byFrequency(totals) {
		if set := seenAt(suffix); set&taken == 0 && bits.OnesCount(set) == 1 && length(suffix) >= length(usual) {
			table[bits.TrailingZeros(set)], taken = suffix, taken|set
		}
	}
	if usual == "" || taken == seenAt(usual) {
		return nil
	}
	for digit := range 10 {
		if taken&(1<<digit) == 0 {
			table[digit] = "" // it may be an exception too, and no suffix is better than a wrong one
		}
	}
	return table
}

// byFrequency returns the keys of counts, the commonest first.
func byFrequency[K cmp.Ordered](counts map[K]int) []K {
	return slices.SortedFunc(maps.Keys(counts), func(a, b K) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

// commonest returns the zero value if counts is empty.
func commonest[K cmp.Ordered](counts map[K]int) (key K) {
	if len(counts) > 0 {
		key = byFrequency(counts)[0]
	}
	return key
}
