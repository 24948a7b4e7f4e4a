package phrase

import "math/bits"

// Coverage has a bit for each word of a sentence, set if it is translated, and
// at least one clear bit after them.
type Coverage []uint64

// Has reports whether a word, counted from 0, is translated.
func (c Coverage) Has(word int) bool { return c[word>>6]>>(word&63)&1 != 0 }

func (c Coverage) add(start, end int32) {
	for word := start; word < end; word++ {
		c[word>>6] |= 1 << (word & 63)
	}
}

// The words that next and previous look for, as masks that turn their bits on.
const (
	covered   = 0
	uncovered = ^uint64(0)
)

// next returns the first word of a kind from the given one on, or limit.
func (c Coverage) next(kind uint64, from, limit int32) int32 {
	for ; from < limit; from = from | 63 + 1 {
		if rest := (c[from>>6] ^ kind) >> (from & 63); rest != 0 {
			return min(from+int32(bits.TrailingZeros64(rest)), limit)
		}
	}
	return limit
}

// previous returns the end of the last word of a kind before the given one, or 0.
func (c Coverage) previous(kind uint64, before int32) int32 {
	for ; before > 0; before = (before - 1) &^ 63 {
		if rest := (c[(before-1)>>6] ^ kind) << (-before & 63); rest != 0 {
			return before - int32(bits.LeadingZeros64(rest))
		}
	}
	return 0
}
