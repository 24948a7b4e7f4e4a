package textio

import (
	"strconv"
	"strings"
)

// ParseSpan reads the span attribute of Moses's tags, "2-4" or "3", as a half-open range.
func ParseSpan(text string) (start, end int, ok bool) {
	firstText, lastText, isRange := strings.Cut(text, "-")
	if !isRange {
		lastText = firstText
	}
	first, firstErr := strconv.ParseUint(firstText, 10, 30)
	last, lastErr := strconv.ParseUint(lastText, 10, 30)
	return int(first), int(last) + 1, firstErr == nil && lastErr == nil && first <= last
}
