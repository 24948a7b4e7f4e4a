package lm

import (
	"context"
	"fmt"
	"math"
	"math/bits"
)

// version1 reads files of the first format in place. They have groups and tags
// like a table's, and entries of 16 bytes: a whole key with its flags, and two floats.
type version1 []version1Table // by order from 1

type version1Table struct {
	tags, entries region
	homes         uint64 // groups that keys hash to; a few more follow, for overflow
}

const (
	version1Entry = 16
	version1Left  = 1 << 31
	version1Right = 1 << 30
)

func (o opener) version1(s summary) (v version1) {
	if !o.require(len(s.Homes) == len(s.Counts)) {
		return nil
	}
	for i, homes := range s.Homes {
		t := version1Table{o.region(fmt.Sprint("tags.", i+1)), o.region(fmt.Sprint("entries.", i+1)), homes}
		if i == 0 {
			o.require(t.slots() == uint64(s.Counts[0]))
		} else {
			o.require(t.slots() == t.groups()*groupSize && homes <= t.groups())
		}
		v = append(v, t)
	}
	return v
}

func (t *version1Table) groups() uint64 { return uint64(len(t.tags.data) / 8) }

func (t *version1Table) slots() uint64 { return uint64(len(t.entries.data) / version1Entry) }

// entry returns the n-gram in a slot, and its key: the id of its context, and its last word.
func (t *version1Table) entry(id uint64) (n ngram, key uint64) {
	at := id * version1Entry
	if !t.entries.sound(at, version1Entry) {
		return ngram{}, 0
	}
	key = t.entries.uint64(at)
	if key == math.MaxUint64 {
		return ngram{}, 0
	}
	flags := uint32(listed | key&version1Left/version1Left*extendsLeft | key&version1Right/version1Right*extendsRight)
	return ngram{uint32(id), flags, t.entries.float(at + 8), t.entries.float(at + 12)}, key &^ (version1Left | version1Right)
}

func (v version1) unigram(word Word) ngram {
	n, _ := v[0].entry(uint64(word))
	return n
}

func (v version1) find(q query) ngram {
	t, wanted := &v[q.order-1], uint64(q.context)<<32|uint64(q.last)
	high, low := bits.Mul64(wanted^0x2d358dccaa6c78a5, goldenRatio)
	hash := high ^ low
	for group := hash >> 32 * t.homes >> 32; group < t.groups() && t.tags.sound(group*8, 8); group++ {
		tags := t.tags.uint64(group * 8)
		for matches := matchingTags(tags, max(hash&0xff, 1)); matches != 0; matches &= matches - 1 {
			if n, key := t.entry(group*groupSize + uint64(bits.TrailingZeros64(matches)>>3)); key == wanted {
				return n
			}
		}
		if tags>>(56+hash>>8&7)&1 == 0 {
			break
		}
	}
	return ngram{}
}

// addTo adds every n-gram to a builder.
func (v version1) addTo(ctx context.Context, b *Builder) error {
	q := queue{builder: b}
	for i := range v {
		words := make([]Word, i+1)
		for id := range v[i].slots() {
			if id%checkInterval == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			if n, _ := v[i].entry(id); n.has(listed) {
				v.spell(words, id)
				if err := q.add(0, words, n.logProb, n.backoff); err != nil {
					return err
				}
			}
		}
	}
	return q.flush()
}

// spell fills words with those of an n-gram of order len(words).
func (v version1) spell(words []Word, id uint64) {
	for i := len(words) - 1; i >= 0 && id < v[i].slots(); i-- {
		_, key := v[i].entry(id)
		words[i], id = Word(key), key>>32
	}
}
