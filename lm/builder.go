package lm

import (
	"errors"
	"fmt"
	"slices"
)

const (
	// absentLogProb is the score of unknown words in a model that lists no <unk>.
	absentLogProb = -100
	maxNGrams     = 5 << 29 // of one order, so that ids fit 32 bits
	maxWords      = 1<<30 - 1
)

// Builder makes the binary form of a model, in memory: about 14 bytes for each n-gram.
type Builder struct {
	// Quantize makes Write round the scores of n-grams above order 1 to multiples of QuantizationStep.
	Quantize bool

	vocabulary  []string
	hashedWords bool // the vocabulary holds KenLM's hashes in place of spellings
	// The ids of the special words. One that is missing lies outside the vocabulary.
	begin, end, unknown Word

	expected []int // n-grams, by order from 1
	counts   []int
	unigrams []ngram
	tables   []table // by order from 2; each is made when its order starts
	current  int     // the order being added
	resizes  int     // how often ids have changed

	// For Extend: the ids of the current order's n-grams and of those below, as they were added.
	added, addedBelow []uint32
	extensions        []extension // not yet inserted
}

// NewBuilder starts a model over the given words, whose indices are their ids.
// counts holds the expected number of n-grams of each order, from 1.
func NewBuilder(vocabulary []string, counts []int) *Builder {
	if !slices.Contains(vocabulary, UnknownName) {
		vocabulary = append(slices.Clip(vocabulary), UnknownName)
	}
	id := func(name string) Word { return Word(slices.Index(vocabulary, name)) }
	return builderOver(vocabulary, counts, id(BeginName), id(EndName), id(UnknownName))
}

func builderOver(vocabulary []string, counts []int, begin, end, unknown Word) *Builder {
	b := &Builder{
		vocabulary: vocabulary, begin: begin, end: end, unknown: unknown,
		expected: counts, counts: []int{len(vocabulary)}, unigrams: make([]ngram, len(vocabulary)), current: 1,
	}
	for word := range b.unigrams {
		b.unigrams[word] = ngram{id: uint32(word), flags: listed, logProb: absentLogProb}
	}
	return b
}

// Add adds an n-gram. All n-grams of one order come before those of the next.
func (b *Builder) Add(words []Word, logProb, backoff float32) error {
	order := len(words)
	if err := b.admit(order, words...); err != nil {
		return err
	}
	if order == 1 {
		n := b.scored(1, words[0], logProb, backoff)
		n.id = uint32(words[0])
		b.unigrams[n.id] = n
		return nil
	}
	context, suffix := b.parts(words)
	return b.addNew(order, context.id, suffix.id, words[order-1], logProb, backoff)
}

// admit checks that an n-gram with the given words may come next, and makes the tables up to its order.
func (b *Builder) admit(order int, words ...Word) error {
	switch {
	case order < b.current || order > min(len(b.expected), MaxOrder):
		return fmt.Errorf("an n-gram of order %d is out of place", order)
	case int(slices.Max(words)) >= len(b.vocabulary) || len(b.vocabulary) > maxWords:
		return errors.New("a word lies outside the vocabulary")
	}
	b.startOrder(order)
	if uint64(b.counts[order-1]) >= maxNGrams {
		return fmt.Errorf("more than %d n-grams of one order", uint64(maxNGrams))
	}
	return nil
}

func (b *Builder) startOrder(order int) {
	for ; b.current < order; b.current++ {
		b.insertExtensions()
		// The count may come from a damaged header, so it is believed only so far.
		count := min(b.expected[b.current], 32*b.counts[b.current-1]+1<<16)
		b.tables, b.counts = append(b.tables, newDraft(b.shapeOf(b.current+1), count)), append(b.counts, 0)
		b.added, b.addedBelow = nil, b.added
	}
}

func (b *Builder) shapeOf(order int) shape {
	s := shape{contexts: uint64(len(b.unigrams)), words: uint64(len(b.unigrams)), top: order == len(b.expected)}
	if order > 2 {
		s.contexts = b.tables[order-3].slots()
	}
	return s
}

func (b *Builder) scored(order int, last Word, logProb, backoff float32) ngram {
	// No word backs off from the top order, and none follows </s>.
	if backoff == 0 || order == len(b.expected) || last == b.end {
		return ngram{flags: listed, logProb: logProb}
	}
	return ngram{flags: listed | extendsRight, logProb: logProb, backoff: backoff}
}

func (b *Builder) find(words []Word) ngram {
	n := b.unigrams[words[0]]
	for i := 1; i < len(words) && n.has(listed); i++ {
		n = b.tables[i-1].find(n.id, words[i])
	}
	return n
}

// parts returns an n-gram without its last word, and without its first. A part
// that is missing, as pruning leaves them, is added with the score that backing
// off gives, so that a lookup can stop at its first miss.
func (b *Builder) parts(words []Word) (context, suffix ngram) {
	order := len(words) - 1
	for _, part := range [...][]Word{words[:order], words[1:]} {
		if !b.find(part).has(listed) {
			context, suffix = b.parts(part)
			b.insert(order, context.id, suffix.id, part[order-1], ngram{logProb: context.backoff + suffix.logProb})
		}
	}
	// Adding one part may have changed the id of the other.
	return b.find(words[:order]), b.find(words[1:])
}

func (b *Builder) addNew(order int, context, suffix uint32, word Word, logProb, backoff float32) error {
	if b.tables[order-2].find(context, word).has(listed) {
		return errors.New("the n-gram is listed twice")
	}
	b.insert(order, context, suffix, word, b.scored(order, word, logProb, backoff))
	return nil
}

// insert adds an n-gram, given the ids of its parts, and returns its own id.
func (b *Builder) insert(order int, context, suffix uint32, word Word, n ngram) uint32 {
	if order == 2 {
		b.unigrams[context].flags |= extendsRight
		b.unigrams[suffix].flags |= extendsLeft
	} else {
		b.tables[order-3].mark(context, extendsRight)
		b.tables[order-3].mark(suffix, extendsLeft)
	}
	b.counts[order-1]++
	for {
		if t := &b.tables[order-2]; t.holds(b.counts[order-1]) {
			if id, ok := t.insert(context, word, n); ok {
				return id
			}
		}
		b.enlarge(order)
	}
}

// enlarge makes more room in one order. That changes its ids, and so the keys of all higher orders.
func (b *Builder) enlarge(order int) {
	b.resizes++
	var ids []uint32
	for i := order - 2; i < len(b.tables); i++ {
		old, contexts := b.tables[i], ids
		room := int(old.slots() * plannedLoad / 100)
		if i == order-2 {
			room = max(room+room/4+groupSize, min(4*room, b.expected[i+1]))
		}
		for moved := false; !moved; room += room/8 + groupSize {
			b.tables[i] = newDraft(b.shapeOf(i+2), room)
			ids, moved = old.moveTo(&b.tables[i], contexts)
		}
	}
	for i, id := range b.added {
		b.added[i] = ids[id]
	}
}
