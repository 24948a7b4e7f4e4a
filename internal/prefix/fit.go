package prefix

import (
	"cmp"
	"math"
	"slices"

	"github.com/stele-mt/stele/binfmt"
)

// Counts say how often each value occurs in a sample.
type Counts map[uint64]int64

// Add adds other counts to these.
func (c Counts) Add(other Counts) {
	for value, count := range other {
		c[value] += count
	}
}

// Unlisted is a value that no code lists. It stands for one that is too wide.
const Unlisted = math.MaxUint64

type entry struct {
	value uint64
	count int64
}

type codeword struct {
	bits   uint32
	length uint8
}

// Encoder is the writing side of a Code.
type Encoder struct {
	width     uint
	list      []entry // with Unlisted for the escape
	classes   []class
	codewords map[uint64]codeword
	escape    codeword
}

// Codeword writes the codeword of a value and returns true, or writes the escape and returns false.
func (e *Encoder) Codeword(w *binfmt.BitWriter, value uint64) bool {
	word, listed := e.codewords[value]
	if !listed {
		word = e.escape
	}
	w.Uint(uint64(word.bits), uint(word.length))
	return listed
}

// Write writes a value as Code.Read wants it.
func (e *Encoder) Write(w *binfmt.BitWriter, value uint64) {
	if !e.Codeword(w, value) {
		w.Uint(value, e.width)
	}
}

// Encoders are the writing side of a Family.
type Encoders []Encoder

// In returns the encoder for a context.
func (f Encoders) In(context int) *Encoder { return &f[min(context, len(f)-1)] }

// One code for all contexts stays in the cache better, so it may take this fraction more room.
const sharingBonus = 12

// Fit returns codes for values of width bits: one for each context, or one for
// all if that is about as short. The counts are of one in every stride values.
func Fit(byContext []Counts, width uint, stride int) Encoders {
	var apart Encoders
	var costApart int64
	all := Counts{}
	for _, counts := range byContext {
		e, cost := fit(counts, width, stride)
		apart, costApart = append(apart, e), costApart+cost
		all.Add(counts)
	}
	shared, cost := fit(all, width, stride)
	if len(apart) == 0 || cost <= costApart+costApart/sharingBonus {
		apart = Encoders{shared}
	}
	for i := range apart {
		apart[i].assignCodewords()
	}
	return apart
}

// fit returns a code, and the bits that it and all the values take.
func fit(counts Counts, width uint, stride int) (Encoder, int64) {
	e := Encoder{width: width}
	escapes := int64(1)
	for value, count := range counts {
		if count > 1 && value != Unlisted {
			e.list = append(e.list, entry{value, count})
		} else {
			escapes += count
		}
	}
	frequentFirst := func(a, b entry) int { return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.value, b.value)) }
	slices.SortFunc(e.list, frequentFirst)
	kept := min(len(e.list), 1<<maxSizeBits-1)
	for _, dropped := range e.list[kept:] {
		escapes += dropped.count
	}
	escape := entry{Unlisted, escapes}
	at, _ := slices.BinarySearchFunc(e.list[:kept], escape, frequentFirst)
	e.list = slices.Insert(e.list[:kept], at, escape)

	sums := make([]int64, len(e.list)+1)
	for i, listed := range e.list {
		sums[i+1] = sums[i] + listed.count
	}
	best := int64(math.MaxInt64)
	for _, share := range [...]int64{8, 12, 16, 24, 32, 48, 64, 128} {
		if classes, cost := divide(sums, sums[len(e.list)]/share); cost < best {
			e.classes, best = classes, cost
		}
	}
	return e, (best+escapes*int64(width))*int64(stride) + int64(len(e.list))*int64(width)
}

// divide cuts a list, given as the running sums of its counts, into classes that
// hold up to a count of most each, or one value. It returns the bits of all the codewords.
func divide(sums []int64, most int64) (classes []class, cost int64) {
	var counts []int64
	size := len(sums) - 1
	for first := 0; first < size; {
		countOf := func(sizeBits uint) int64 { return sums[min(first+1<<sizeBits, size)] - sums[first] }
		c := class{length: tableBits}
		for first+1<<c.sizeBits < size && countOf(c.sizeBits+1) <= most {
			c.sizeBits++
		}
		classes, counts = append(classes, c), append(counts, countOf(c.sizeBits))
		first += 1 << c.sizeBits
	}
	if len(classes) > tableSize {
		return nil, math.MaxInt64
	}
	// Each class starts with one slot of the table. The one that gains most for each slot then doubles its own.
	for free := tableSize - len(classes); free > 0; {
		best := -1
		for i, c := range classes {
			if tableSize>>c.length <= free && (best < 0 || counts[i]<<c.length > counts[best]<<classes[best].length) {
				best = i
			}
		}
		free -= tableSize >> classes[best].length
		classes[best].length--
	}
	for i, c := range classes {
		cost += counts[i] * int64(c.length+c.sizeBits)
	}
	return classes, cost
}

func (e *Encoder) assignCodewords() {
	e.codewords = make(map[uint64]codeword, len(e.list))
	eachClass(e.classes, func(c class, code uint64, first uint32) {
		for place, listed := range e.list[first:min(int(first)+1<<c.sizeBits, len(e.list))] {
			e.codewords[listed.value] = codeword{uint32(code) | uint32(place)<<c.length, uint8(c.length + c.sizeBits)}
		}
	})
	e.escape = e.codewords[Unlisted]
	delete(e.codewords, Unlisted)
}

// Store writes the codes for Load.
func (f Encoders) Store(w *binfmt.BitWriter) {
	w.Count(int(f[0].width))
	w.Count(len(f))
	for _, e := range f {
		w.Count(len(e.classes))
		for _, c := range e.classes {
			w.Count(int(c.length))
			w.Count(int(c.sizeBits))
		}
		w.Count(len(e.list))
		w.Count(slices.IndexFunc(e.list, func(listed entry) bool { return listed.value == Unlisted }))
		for _, listed := range e.list {
			w.Uint(listed.value&(1<<e.width-1), e.width)
		}
	}
}
