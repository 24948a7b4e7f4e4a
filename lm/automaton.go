package lm

import (
	"math/bits"

	"github.com/stele-mt/stele/internal/flat"
)

// A decoder asks for the same few thousand n-grams again and again. An automaton
// keeps those that one Joiner has met, unpacked and close together, so that only
// the first use of each waits for the model's tables.
//
// Each such n-gram is a node, linked to its prefix and its suffix. A transition
// leads from a node, by a word, to the longest n-gram that the two end with, and
// holds the word's score with all back-offs. Transitions are found as they are needed.

const (
	root = 0 // the node with no words
	// maxTransitions bounds what outlives a sentence, so that the automaton stays in the cache.
	maxTransitions = 1 << 11
	usualSlots     = 1 << 14
)

type node struct {
	id               uint32 // in the model
	word             Word   // the last one
	logProb, backoff float32
	prefix, suffix   uint32
	relevant         uint32 // the longest suffix, perhaps the node itself, that can matter to later words
	length           uint8
	extendsLeft      bool
}

type transition struct {
	key     uint64 // 0 in an unused slot
	match   uint32
	logProb float32
}

type automaton struct {
	model      *Model
	longestEnd int // the most words in an end of a Fragment
	nodes      []node

	transitions []transition // a hash table
	spare       []transition // working storage of grow
	shift       uint8
	known       int

	leading [MaxOrder]uint32 // working storage of join
}

func (a *automaton) reset() {
	a.longestEnd, a.nodes, a.known = a.model.Order()-1, append(a.nodes[:0], node{}), 0
	if len(a.transitions) == 0 || cap(a.transitions) > 8*usualSlots {
		a.transitions, a.spare = make([]transition, usualSlots), nil
	}
	a.use(a.transitions[:usualSlots])
}

// use makes a new, empty hash table in the given storage.
func (a *automaton) use(slots []transition) {
	clear(slots)
	a.transitions, a.shift = slots, uint8(bits.LeadingZeros64(uint64(len(slots)-1)))
}

func (a *automaton) grow() {
	a.spare = a.spare[:0]
	for _, t := range a.transitions {
		if t.key != 0 {
			a.spare = append(a.spare, t)
		}
	}
	a.use(flat.Resized(a.transitions, 2*len(a.transitions)))
	for _, t := range a.spare {
		*a.slot(t.key) = t
	}
}

func transitionKey(from uint32, word Word) uint64 { return uint64(from+1)<<32 | uint64(word) }

// slot returns the transition with the given key, or the unused slot where it belongs.
func (a *automaton) slot(key uint64) *transition {
	for at := key * goldenRatio >> (a.shift & 63); ; at = (at + 1) & uint64(len(a.transitions)-1) {
		if t := &a.transitions[at]; t.key == key || t.key == 0 {
			return t
		}
	}
}

// step returns the longest n-gram that a node and a word end with, and the word's log probability.
func (a *automaton) step(from uint32, word Word) (match uint32, logProb float32) {
	if t := a.slot(transitionKey(from, word)); t.key != 0 {
		return t.match, t.logProb
	}
	return a.learn(from, word)
}

// learn finds a new transition, from that of the node's suffix and at most one lookup.
func (a *automaton) learn(from uint32, word Word) (match uint32, logProb float32) {
	var found ngram
	context := a.nodes[from]
	order := int(context.length) + 1
	if from == root {
		found = a.model.unigram(word)
		found.flags |= listed // even in a damaged file
	} else {
		t := a.model.table(order)
		if t != nil {
			t.prefetch(context.id, word) // the lower orders may wait for memory too
		}
		match, logProb = a.step(context.suffix, word)
		logProb += context.backoff
		switch shorter := &a.nodes[match]; {
		case shorter.length < context.length || !shorter.extendsLeft:
		case t != nil:
			found = t.find(context.id, word)
		default:
			found = a.model.findOther(query{order, context.id, shorter.id, a.firstWord(from), word})
		}
	}
	if found.has(listed) {
		suffix, relevant := match, a.nodes[match].relevant
		match, logProb = uint32(len(a.nodes)), found.logProb
		if found.has(extendsRight) {
			relevant = match
		}
		a.nodes = append(a.nodes, node{found.id, word, logProb, found.backoff, from, suffix, relevant, uint8(order), found.has(extendsLeft)})
	}
	a.known++
	if 2*a.known > len(a.transitions) {
		a.grow()
	}
	key := transitionKey(from, word)
	*a.slot(key) = transition{key, match, logProb}
	return match, logProb
}

func (a *automaton) firstWord(node uint32) Word {
	for a.nodes[node].length > 1 {
		node = a.nodes[node].prefix
	}
	return a.nodes[node].word
}
