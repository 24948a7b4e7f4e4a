package pairing

import (
	"strings"
	"unicode"
)

// AreIDs reports whether one side of a raw corpus is a column of ids beside text:
// nearly all of its lines differ, and are one word with a digit in it.
// Find needs some hundreds of pairs, and misses ids that grow with sorted sentences.
func AreIDs(side, other []string) bool {
	const fewest = 5
	lines, otherTokens, ids := 0, 0, map[string]bool{}
	for i, line := range side[:min(len(side), maxPairs)] {
		if line == "" || other[i] == "" {
			continue
		}
		lines++
		otherTokens += countTokens(other[i])
		if countTokens(line) == 1 && strings.ContainsFunc(line, unicode.IsDigit) && !strings.Contains(other[i], line) {
			ids[line] = true
		}
	}
	return len(ids) >= max(fewest, lines*9/10) && otherTokens >= 2*lines
}
