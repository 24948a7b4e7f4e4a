package lm

import "errors"

// extension is an n-gram from Extend, which waits while its slots are fetched.
type extension struct {
	context, suffix uint32
	word            Word
	scores          ngram
}

// Extend is a faster Add for a caller that knows how its n-grams nest, as an
// estimator does. It adds the n-gram of the given order, 2 or more, that is a
// context followed by word, and that ends in suffix. Both are places among the
// n-grams of the order below, as they were added; a unigram's place is its id.
//
// Extend looks nothing up, so the caller must not list an n-gram twice, nor use
// Add for anything but unigrams.
func (b *Builder) Extend(order int, context, suffix uint32, word Word, logProb, backoff float32) error {
	if err := b.admit(order, word); err != nil {
		return err
	}
	if order == 1 || int(max(context, suffix)) >= b.counts[order-2] {
		return errors.New("an n-gram lies outside the model")
	}
	if order > 2 {
		context, suffix = b.addedBelow[context], b.addedBelow[suffix]
	}
	b.extensions = append(b.extensions, extension{context, suffix, word, b.scored(order, word, logProb, backoff)})
	if len(b.extensions) == queueSize {
		b.insertExtensions()
	}
	return nil
}

func (b *Builder) insertExtensions() {
	order := b.current
	for _, e := range b.extensions {
		b.tables[order-2].prefetch(e.context, e.word)
		if order > 2 {
			below := &b.tables[order-3]
			context, suffix := below.flagByte(e.context), below.flagByte(e.suffix)
			prefetch(context, suffix, suffix)
		}
	}
	for _, e := range b.extensions {
		id := b.insert(order, e.context, e.suffix, e.word, e.scores)
		if order < len(b.expected) {
			if b.added == nil {
				b.added = make([]uint32, 0, b.expected[order-1])
			}
			b.added = append(b.added, id)
		}
	}
	b.extensions = b.extensions[:0]
}
