// Package sequence spells a translation as tokens for an n-gram model: as its words'
// classes, or as the operations that make it from its source. Training and
// decoding share the spelling, and the files that give each word its class.
package sequence

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
)

// Unit is a word as a model sees it: its class, or a hash of its spelling.
type Unit uint64

// UnitOf returns the unit of a word. With nil classes, that stands for the word itself.
func UnitOf(word string, classes *Classes) Unit {
	if classes == nil {
		return Unit(xxhash.Sum64String(word))
	}
	return Unit(classes.Of(word))
}

// Part says which part of a translation a token accounts for.
type Part uint8

// The parts.
const (
	TargetPart Part = iota
	SourcePart
	JumpPart
	Parts = iota
)

// Token is a word of an n-gram model.
type Token struct {
	Key  uint64
	Part Part
}

// Spelling returns the token's entry in the model's vocabulary.
func (t Token) Spelling() (spelling [8]byte) {
	binary.LittleEndian.PutUint64(spelling[:], t.Key)
	return spelling
}

// Link aligns a source word with a target word, by their positions from 0.
type Link struct {
	Source int `json:"source"`
	Target int `json:"target"`
}

// Pair is a sentence and its translation.
type Pair struct {
	Source, Target []Unit
	// Links are in order of their source, and then of their target.
	Links []Link
}

// Speller turns pairs into tokens, for one goroutine.
type Speller interface {
	Append(tokens []Token, p *Pair) []Token
}

// Words spells a pair as its target units alone.
type Words struct{}

// Append implements Speller.
func (Words) Append(tokens []Token, p *Pair) []Token {
	for _, unit := range p.Target {
		tokens = append(tokens, Token{uint64(unit), TargetPart})
	}
	return tokens
}

// SizeClass groups distances: 0, 1, 2, up to 4, up to 8 and more are 0 to 5. It keeps the sign.
func SizeClass(distance int) int {
	switch {
	case distance < 0:
		return -SizeClass(-distance)
	case distance > 8:
		return 5
	case distance > 4:
		return 4
	}
	return min(distance, 3)
}
