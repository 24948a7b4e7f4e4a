package force

import "math/bits"

// positions is a set of places between the words of the target sentence. It is
// a struct, not an array, so that it stays in registers.
type positions struct{ low, high uint64 }

// only returns the set of one position.
func only(at int32) positions {
	high := uint64(at>>6) & 1
	return positions{(high ^ 1) << (at & maxShift), high << (at & maxShift)}
}

// before returns the positions below at.
func before(at int32) positions {
	if at < 64 {
		return positions{1<<uint32(at) - 1, 0}
	}
	return positions{^uint64(0), 1<<uint32(at-64) - 1}
}

func (p positions) and(q positions) positions { return positions{p.low & q.low, p.high & q.high} }
func (p positions) or(q positions) positions  { return positions{p.low | q.low, p.high | q.high} }
func (p positions) empty() bool               { return p.low|p.high == 0 }
func (p positions) meets(q positions) bool    { return p.low&q.low|p.high&q.high != 0 }
func (p positions) count() int32              { return int32(bits.OnesCount64(p.low) + bits.OnesCount64(p.high)) }

// maxShift is the furthest that positions move at once. The masks below tell
// the compiler so, which spares it a test on every shift.
const maxShift = 63

// later moves every position n places on.
func (p positions) later(n int32) positions {
	return positions{p.low << (n & maxShift), p.high<<(n&maxShift) | p.low>>1>>(^n&maxShift)}
}

// earlier moves every position n places back.
func (p positions) earlier(n int32) positions {
	return positions{p.low>>(n&maxShift) | p.high<<1<<(^n&maxShift), p.high >> (n & maxShift)}
}

// pop returns the first position of a set that has one, and the others.
func (p positions) pop() (int32, positions) {
	if p.low != 0 {
		return int32(bits.TrailingZeros64(p.low)), positions{p.low & (p.low - 1), p.high}
	}
	return int32(64 + bits.TrailingZeros64(p.high)), positions{0, p.high & (p.high - 1)}
}
