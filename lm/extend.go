package lm

import (
	"errors"
	"slices"
)

// Extend is a faster Add for a caller that knows how its n-grams nest, as an
// estimator does. It adds the n-gram of the given order, 2 or more, that is a
// context followed by word, and that ends in suffix. Both are places among the
// n-grams of the order below, as they were added; a unigram's place is its id.
//
// Extend looks nothing up, so the caller must not list an n-gram twice, nor use
// Add for anything but unigrams.
func (b *Builder) Extend(order int, context, suffix uint32, word Word, logProb, backoff float32) error {
	if order < max(b.current, 2) || order > len(b.orders) {
		return errors.New("an n-gram is out of place")
	}
	d, shorter := &b.orders[order-1], b.orders[order-2].list
	if int(max(context, suffix)) >= len(shorter) || int(word) >= min(len(b.vocabulary), maxWords) || len(d.list) >= maxNGrams {
		return errors.New("an n-gram lies outside the model or its limits")
	}
	if order > b.current {
		b.current, d.list = order, slices.Grow(d.list, b.counts[order-1])
	}
	shorter[context].key |= extendsRight
	shorter[suffix].key |= extendsLeft
	d.list = append(d.list, draft{key: keyOf(context, word), suffix: suffix})
	b.setScores(&d.list[len(d.list)-1], word, logProb, backoff)
	return nil
}
