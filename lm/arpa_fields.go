package lm

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// An ARPA file is millions of short words and short decimals. These are shortcuts for both.

// wordKey returns a short word's own bytes, and a hash of a longer one. Words hold no NUL.
func wordKey(word []byte) uint64 {
	if len(word) > 8 {
		return xxhash.Sum64(word)
	}
	if cap(word) < 8 {
		word = append(make([]byte, 0, 8), word...)
	}
	return binary.LittleEndian.Uint64(word[:8]) << (64 - 8*uint(len(word)))
}

// parseScore gives the result of strconv.ParseFloat for 32 bits.
func parseScore(text []byte) (float64, error) {
	if value, ok := parseDecimal(text); ok {
		return value, nil
	}
	return strconv.ParseFloat(string(text), 32)
}

// parseDecimal takes a plain negative number such as -1.25, which is what nearly all scores are.
func parseDecimal(text []byte) (value float64, ok bool) {
	const longest = 17 // leaves 15 digits, which a float64 holds exactly
	if len(text) < 4 || len(text) > longest || text[0] != '-' || text[1]-'0' > 9 || text[2] != '.' {
		return 0, false
	}
	digits, scale := int64(text[1]-'0'), int64(1)
	for _, c := range text[3:] {
		if c-'0' > 9 {
			return 0, false
		}
		digits, scale = 10*digits+int64(c-'0'), 10*scale
	}
	// The quotient is rounded twice, which can only go wrong if it lands halfway between two float32.
	value = -float64(digits) / float64(scale)
	const lostBits, half = 1<<29 - 1, 1 << 28
	return float64(float32(value)), math.Float64bits(value)&lostBits != half
}
