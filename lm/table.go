package lm

import (
	"math"
	"math/bits"
)

// A table holds the n-grams of one order above 1. An n-gram's id is its slot,
// and its key is made of its last word and the id of the words before that.
//
// The key is scrambled by a one-to-one function, and split in three: a group of
// seven slots, a one-byte tag, and the rest. The group is implied by where the
// n-gram lies, so only the other two are stored, and yet lookups are exact.
//
// The tags of all groups form a small array, which is all that most misses read.
// The eighth byte of a group's tags tells which keys did not fit and moved on to
// another group. The remaining bits of each slot form its entry, in a second array.
const (
	groupSize = 7
	lowBits   = 0x0001010101010101 // of each tag in a group
	highBits  = lowBits << 7

	moveBits = 5 // an entry records how many groups its key has moved on
	maxMoves = 1<<moveBits - 1
	flagBits = 2
	maxField = 57 // the bits that one load gives, wherever they start
	// entryPadding lets a load start anywhere in the last entry.
	entryPadding = 32

	goldenRatio = 0x9e3779b97f4a7c15
)

// The flags of an n-gram.
const (
	extendsLeft  = 1 << iota // a longer n-gram ends with this one
	extendsRight             // a longer n-gram starts with this one, or it has a back-off
	listed                   // the n-gram exists; this flag is not stored
)

// ngram is the result of a lookup. The zero value means that nothing was found.
type ngram struct {
	id, flags        uint32
	logProb, backoff float32
}

func (n ngram) has(flag uint32) bool { return n.flags&flag != 0 }

// shape is all that decides where the keys of a table lie.
type shape struct {
	contexts uint64 // one more than the largest id of the order below
	words    uint64
	groups   uint64
	top      bool // the highest order needs no flags
}

func (s shape) slots() uint64 { return s.groups * groupSize }

func (s shape) keyBits() int { return bits.Len64(s.contexts * s.words) }

// storedBits returns how many bits tell apart the keys that start in one group.
func (s shape) storedBits() int { return max(s.keyBits()-(bits.Len64(s.groups)-1), 8) }

// multiplier scrambles keys. It is odd, so it has an inverse.
func (s shape) multiplier() uint64 { return goldenRatio>>(64-s.keyBits()) | 1 }

// column is one of the two scores in each entry.
type column struct {
	at, mask uint64    // its first bit in an entry, and its bits
	codebook []float32 // the value of each code; nil if the bits are those of a float
}

func (c *column) value(entries *region, entry uint64) float32 {
	code := entries.bits(entry+c.at) & c.mask
	if c.codebook == nil {
		return math.Float32frombits(uint32(code))
	}
	return c.codebook[code]
}

type table struct {
	shape
	contextFactor, wordFactor uint64
	tags, entries             region

	// An entry is a head, flags and two scores. The head is the moves and the rest of the key.
	restShift, headBits uint64
	headMask, flagMask  uint64
	logProbs, backoffs  column
	width               uint64 // of an entry, in bits
}

// newTable lays out the entries of a table, but gives it no storage. An empty
// codebook stands for plain floats.
func newTable(s shape, logProbs, backoffs []float32) table {
	t := table{shape: s, wordFactor: s.multiplier() << (64 - s.keyBits())}
	t.contextFactor = t.wordFactor * s.words
	// A tag is never 0, which costs it one of its 8 bits.
	restBits := uint64(s.storedBits() - 7)
	t.restShift, t.headBits = 64-restBits, moveBits+restBits
	t.headMask, t.width = 1<<t.headBits-1, t.headBits
	if !s.top {
		t.flagMask = 1<<flagBits - 1
		t.width += flagBits
	}
	t.logProbs = t.addColumn(logProbs)
	t.backoffs = t.addColumn(backoffs)
	return t
}

func (t *table) addColumn(codebook []float32) column {
	c, width := column{at: t.width}, 32
	if len(codebook) > 0 {
		width = bits.Len(uint(len(codebook) - 1))
		c.codebook = make([]float32, 1<<width)
		copy(c.codebook, codebook)
	}
	c.mask = 1<<width - 1
	t.width += uint64(width)
	return c
}

func (t *table) entryBytes() uint64 { return (t.slots()*t.width+7)/8 + entryPadding }

// locate returns the first group of a key, and a fraction whose leading bits are the rest of it.
func (t *table) locate(context uint32, word Word) (group, fraction uint64) {
	return bits.Mul64(uint64(context)*t.contextFactor+uint64(word)*t.wordFactor, t.groups)
}

func tagOf(fraction uint64) uint64 { return max(fraction>>56, 1) }

// movedBit returns the bit, among the tags of a full group, that a key sets as it moves on.
func movedBit(fraction uint64) uint64 { return 1 << (56 + fraction>>56&7) }

// headOf returns the head of a key that has not moved.
func (t *table) headOf(fraction uint64) uint64 {
	return fraction << 7 >> (t.restShift & 63) << moveBits
}

// matchingTags sets the high bit of each of the seven tags that equals tag.
func matchingTags(tags, tag uint64) uint64 {
	differences := tags ^ tag*lowBits
	return highBits &^ (differences&^highBits + (highBits - lowBits) | differences)
}

// move returns the next group to try. Steps grow, so that full groups do not form long runs.
func (t *table) move(group, moves uint64) uint64 {
	group += moves
	if group >= t.groups {
		return group % t.groups
	}
	return group
}

// prefetch starts to fetch what find will read, so that several lookups can wait for memory together.
func (t *table) prefetch(context uint32, word Word) {
	group, _ := t.locate(context, word)
	size := groupSize * t.width
	prefetch(&t.tags.data[group*8], &t.entries.data[group*size>>3], &t.entries.data[(group+1)*size>>3])
}

// find returns the n-gram that extends a context with a word.
func (t *table) find(context uint32, word Word) ngram {
	group, fraction := t.locate(context, word)
	head := t.headOf(fraction)
	for t.tags.sound(group*8, 8) {
		tags := t.tags.uint64(group * 8)
		for matches := matchingTags(tags, tagOf(fraction)); matches != 0; matches &= matches - 1 {
			id := group*groupSize + uint64(bits.TrailingZeros64(matches)>>3)
			entry := id * t.width
			if !t.entries.sound(entry>>3, entryPadding) {
				return ngram{}
			}
			if start := t.entries.bits(entry); start&t.headMask == head {
				flags := uint32(start>>(t.headBits&63)&t.flagMask) | listed
				return ngram{uint32(id), flags, t.logProbs.value(&t.entries, entry), t.backoffs.value(&t.entries, entry)}
			}
		}
		if tags&movedBit(fraction) == 0 || head&maxMoves == maxMoves {
			break
		}
		head++
		group = t.move(group, head&maxMoves)
	}
	return ngram{}
}
