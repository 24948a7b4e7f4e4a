package lm

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/stele-mt/stele/binfmt"
)

const (
	// absentLogProb is the score of unknown words in a model that lists no <unk>.
	absentLogProb = -100
	maxNGrams     = 3 << 30 // of one order, so that ids fit 32 bits
	maxWords      = 1<<30 - 1
)

// Builder makes the binary form of a model, in memory.
type Builder struct {
	vocabulary []string
	orders     []drafts
	counts     []int
	current    int
	end        int    // the id of </s>
	fetched    uint64 // keeps the compiler from dropping the reads of prefetch
}

// NewBuilder starts a model over the given words, whose indices are their ids.
// counts holds the expected number of n-grams of each order, from 1.
func NewBuilder(vocabulary []string, counts []int) *Builder {
	b := &Builder{vocabulary: vocabulary, orders: make([]drafts, len(counts)), counts: counts}
	b.end = slices.Index(vocabulary, EndName)
	if !slices.Contains(vocabulary, UnknownName) {
		b.vocabulary = append(slices.Clip(vocabulary), UnknownName)
	}
	if len(counts) > 0 {
		b.orders[0].list = make([]draft, len(b.vocabulary))
		for word := range b.vocabulary {
			b.orders[0].list[word] = draft{key: uint64(word), logProb: absentLogProb}
		}
	}
	return b
}

// Add adds an n-gram. All n-grams of one order come before those of the next.
func (b *Builder) Add(words []Word, logProb, backoff float32) error {
	order := len(words)
	if order < max(b.current, 1) || order > min(len(b.orders), MaxOrder) {
		return fmt.Errorf("an n-gram of order %d is out of place", order)
	}
	if int(slices.Max(words)) >= min(len(b.vocabulary), maxWords) {
		return errors.New("a word lies outside the vocabulary")
	}
	d := &b.orders[order-1]
	if order > max(b.current, 1) {
		// The count may come from a damaged header, so believe it only so far.
		d.reserve(min(b.counts[order-1], 16*len(b.orders[order-2].list), 1<<26))
	}
	b.current = order
	id, before := uint32(words[0]), len(d.list)
	for length := 1; length < order; length++ {
		id = b.ensure(length, id, words[length])
	}
	if order > 1 && len(d.list) == before {
		return errors.New("the n-gram is listed twice")
	}
	if len(d.list) > maxNGrams {
		return fmt.Errorf("more than %d n-grams of one order", int64(maxNGrams))
	}
	b.setScores(&d.list[id], words[order-1], logProb, backoff)
	return nil
}

// setScores completes an n-gram of the current order.
func (b *Builder) setScores(n *draft, last Word, logProb, backoff float32) {
	n.logProb = logProb
	// No word backs off from the top order, and none follows </s>.
	if backoff != 0 && b.current < len(b.orders) && int(last) != b.end {
		n.backoff = backoff
		n.key |= extendsRight
	}
}

// ensure returns the n-gram that extends a context of the given length. One
// that is missing, as pruning leaves them, gets the score that backing off
// gives, so that a lookup can stop at its first miss.
func (b *Builder) ensure(length int, prefix uint32, word Word) uint32 {
	d, key := &b.orders[length], keyOf(prefix, word)
	if 3*len(d.list) >= 2*len(d.index) {
		d.reserve(len(d.index) + 1)
	}
	slot := d.slot(key)
	if *slot != 0 {
		return d.place(*slot)
	}
	suffix := uint32(word)
	if length > 1 {
		suffix = b.ensure(length-1, b.orders[length-1].list[prefix].suffix, word)
	}
	shorter := b.orders[length-1].list
	shorter[prefix].key |= extendsRight
	shorter[suffix].key |= extendsLeft
	d.list = append(d.list, draft{key: key, logProb: shorter[prefix].backoff + shorter[suffix].logProb, suffix: suffix})
	*slot = d.slotOf(key, len(d.list)-1)
	return d.place(*slot)
}

// Write writes the model, which uses the builder up.
func (b *Builder) Write(out io.Writer) error {
	if len(b.orders) < 1 || len(b.orders) > MaxOrder {
		return fmt.Errorf("the order is %d; it must be from 1 to %d", len(b.orders), MaxOrder)
	}
	begin, end := slices.Index(b.vocabulary, BeginName), b.end
	if begin < 0 || end < 0 {
		return fmt.Errorf("the model must list both %s and %s", BeginName, EndName)
	}
	s := summary{Begin: Word(begin), End: Word(end), Unknown: Word(slices.Index(b.vocabulary, UnknownName))}
	w := binfmt.NewWriter(out, format())
	w.WriteStrings("words", b.vocabulary)
	largest := 0
	for _, d := range b.orders {
		largest = max(largest, len(d.list))
	}
	t := newTable(largest) // whose storage serves every order
	var ids []uint32       // the final ids of the order below
	for i, d := range b.orders {
		b.orders[i] = drafts{}
		list := d.list
		if i > 0 {
			t.reset(len(list))
			// In a loop of their own, the waits for memory overlap.
			for j := range list {
				list[j].key = keyOf(ids[list[j].key>>32], Word(list[j].key))
			}
		}
		ids = slices.Grow(d.index[:0], len(list))[:len(list)]
		for j, n := range list {
			if i > 0 && j%lookAhead == 0 {
				b.prefetchHomes(t, list[j:min(j+lookAhead, len(list))])
			}
			if e := makeEntry(n.key, n.logProb, n.backoff); i == 0 {
				ids[j], t.entries = uint32(j), append(t.entries, e)
			} else {
				ids[j] = t.insert(e)
			}
		}
		s.Counts, s.Homes = append(s.Counts, len(list)), append(s.Homes, t.homes)
		t.write(w, i+1)
	}
	binfmt.WriteJSON(w, "summary", s)
	_, err := w.Finish()
	return err
}

func (t *table) write(w *binfmt.Writer, order int) {
	w.Section(fmt.Sprint("tags.", order))
	for i := range t.tags {
		w.Append(t.tags[i][:])
	}
	w.Section(fmt.Sprint("entries.", order))
	for i := range t.entries {
		w.Append(t.entries[i][:])
	}
}
