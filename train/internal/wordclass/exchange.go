package wordclass

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// nLogN tabulates f(n) = n log n for the counts that most cells have.
type nLogN [1 << 16]float64

func newNLogN() *nLogN {
	table := new(nLogN)
	for n := 2; n < len(table); n++ {
		table[n] = computeNLogN(n)
	}
	return table
}

func computeNLogN(n int) float64 {
	return float64(float64(n) * math.Log(float64(n))) // the conversion rules out a fused multiply-add
}

func (t *nLogN) of(n int) float64 {
	if uint(n) < uint(len(t)) {
		return t[n]
	}
	return computeNLogN(n)
}

// gain returns what adding n to a count adds to its f.
func (t *nLogN) gain(count, n int) float64 { return t.of(count+n) - t.of(count) }

// row holds counts by class, with their f, and what one more would add to that.
type row struct {
	counts     []int
	f, oneMore []float64
}

func newRow(classes int) row {
	return row{make([]int, classes), make([]float64, classes), make([]float64, classes)}
}

func (r *row) add(class int32, n int, f *nLogN) {
	count := r.counts[class] + n
	r.counts[class], r.f[class] = count, f.of(count)
	r.oneMore[class] = f.of(count+1) - r.f[class]
}

// addGains adds to each class's gain that of n more in this row.
func (r *row) addGains(gains []float64, n int, f *nLogN) {
	if n == 1 { // as for most neighbours of most words
		floats.Add(gains, r.oneMore)
		return
	}
	gains, before := gains[:len(r.counts)], r.f[:len(r.counts)]
	for class, count := range r.counts {
		gains[class] += f.of(count+n) - before[class]
	}
}

// histogram counts one word's neighbours on one side, by class.
type histogram struct {
	counts []int
	used   []int32
}

// fill counts the neighbours but for the word itself, and returns how often that is among them.
func (h *histogram) fill(word int32, neighbours []neighbour, classOf []int32) (repeats int) {
	for _, class := range h.used {
		h.counts[class] = 0
	}
	h.used = h.used[:0]
	for _, n := range neighbours {
		if n.word == word {
			repeats = int(n.count)
			continue
		}
		class := classOf[n.word]
		if h.counts[class] == 0 {
			h.used = append(h.used, class)
		}
		h.counts[class] += int(n.count)
	}
	return repeats
}

// The work of counting a neighbour, and of shifting a word's counts with one class, in cells weighed.
const (
	neighbourWork = 5
	shiftWork     = 40
)

// clustering keeps the edge of a sentence alone in one more class.
type clustering struct {
	words   *bigrams
	f       *nLogN
	classes int32
	classOf []int32
	// The class bigrams are held twice, so that either side's are a row:
	// following[a] counts the classes after a, and preceding[a] those before it.
	following, preceding []row
	sizes                row
	work                 float64 // done so far, in cells weighed

	// Of the word being moved. Bigrams of the word with itself are kept apart.
	before, after histogram
	repeats       int
	gains         []float64 // by class
}

func newClustering(words *bigrams, classes int, start func(rank int) int) *clustering {
	c := &clustering{
		words: words, f: newNLogN(), classes: int32(classes), classOf: make([]int32, len(words.frequency)),
		sizes: newRow(classes + 1), gains: make([]float64, classes+1),
		before: histogram{counts: make([]int, classes+1)}, after: histogram{counts: make([]int, classes+1)},
	}
	for range classes + 1 {
		c.following, c.preceding = append(c.following, newRow(classes+1)), append(c.preceding, newRow(classes+1))
	}
	for rank, word := range words.byFrequency {
		c.classOf[word] = int32(start(rank))
	}
	c.classOf[len(words.byFrequency)] = c.classes
	for word, class := range c.classOf {
		c.sizes.add(class, words.frequency[word], c.f)
		for _, next := range words.after[word] {
			c.addBigram(class, c.classOf[next.word], int(next.count))
		}
	}
	return c
}

func (c *clustering) addBigram(first, second int32, n int) {
	c.following[first].add(second, n, c.f)
	c.preceding[second].add(first, n, c.f)
}

// exchange moves a word to its best class, and returns what that adds to the log likelihood.
func (c *clustering) exchange(word int32) float64 {
	c.before.fill(word, c.words.before[word], c.classOf)
	c.repeats = c.after.fill(word, c.words.after[word], c.classOf)
	c.work += neighbourWork * float64(len(c.words.before[word])+len(c.words.after[word]))
	c.work += float64((len(c.before.used) + len(c.after.used)) * (len(c.gains) + shiftWork))
	old, frequency := c.classOf[word], c.words.frequency[word]
	c.shift(old, frequency, -1)
	c.weighBigrams()

	const rounding = 1e-6 // a move must gain more than this
	staying := c.gains[old] - 2*c.f.gain(c.sizes.counts[old], frequency)
	best, highest := old, staying+rounding
	for class, gain := range c.gains[:c.classes] {
		// f is convex, so this bounds the gain, and spares most classes a logarithm.
		if gain-float64(2*float64(frequency)*c.sizes.oneMore[class]) <= highest {
			continue
		}
		gain -= 2 * c.f.gain(c.sizes.counts[class], frequency)
		if gain > highest {
			best, highest = int32(class), gain
		}
	}
	c.shift(best, frequency, 1)
	c.classOf[word] = best
	if best == old {
		return 0
	}
	return highest - staying
}

// shift adds the word's counts to a class, or with sign -1 takes them away.
func (c *clustering) shift(class int32, frequency, sign int) {
	for _, other := range c.before.used {
		c.addBigram(other, class, sign*c.before.counts[other])
	}
	for _, other := range c.after.used {
		c.addBigram(class, other, sign*c.after.counts[other])
	}
	if c.repeats > 0 {
		c.addBigram(class, class, sign*c.repeats)
	}
	c.sizes.add(class, sign*frequency, c.f)
}

// weighBigrams sets gains to what the word would add to the f of the bigrams, in each class.
func (c *clustering) weighBigrams() {
	clear(c.gains)
	for _, other := range c.before.used {
		c.following[other].addGains(c.gains, c.before.counts[other], c.f)
	}
	for _, other := range c.after.used {
		c.preceding[other].addGains(c.gains, c.after.counts[other], c.f)
	}
	// Both sides and the repeats meet in a class's bigram with itself, where gains do not add up.
	mend := func(class int32) {
		count, before, after := c.following[class].counts[class], c.before.counts[class], c.after.counts[class]
		c.gains[class] += c.f.gain(count, before+after+c.repeats) - c.f.gain(count, before) - c.f.gain(count, after)
	}
	if c.repeats > 0 {
		for class := range c.classes {
			mend(class)
		}
		return
	}
	for _, class := range c.before.used {
		if c.after.counts[class] > 0 {
			mend(class)
		}
	}
}
