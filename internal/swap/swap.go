// Package swap tells how likely two source words are to change their order in translation.
//
// The model is a logistic regression on the two words, their classes, the classes
// beside and between them, and their distance. Each such context is hashed to one
// weight in a table, so the model's size does not depend on the vocabulary.
package swap

import (
	"errors"
	"io"
	"math"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/sequence"
)

// Reach is the greatest distance between two words that the model judges.
const Reach = 10

// A weight is stored as a signed byte, in steps of this size.
const step = 1.0 / 64

func format() binfmt.Format { return binfmt.Format{Kind: "orient", Version: 1} }

// Sentence is a source sentence as words, and as their classes.
type Sentence struct{ Words, Classes []sequence.Unit }

// class returns 1 + the class at a position, or 0 outside the sentence.
func (s *Sentence) class(at int) uint64 {
	if uint(at) >= uint(len(s.Classes)) {
		return 0
	}
	return uint64(s.Classes[at]) + 1
}

// appendSlots appends where a table of the given size keeps the weights of the words at i and j, with i < j.
func (s *Sentence) appendSlots(slots []uint32, size, i, j int) []uint32 {
	add := func(template, a, b uint64) {
		hash := flat.Mix(flat.Mix(template<<32|a, b), 0)
		slots = append(slots, uint32(hash>>32*uint64(size)>>32))
	}
	distance := uint64(sequence.SizeClass(j - i))
	near, left, right := min(distance, 3), s.class(i), s.class(j)
	add(0, distance, uint64(s.Words[i]))
	add(1, distance, uint64(s.Words[j]))
	add(2, right, uint64(s.Words[i]))
	add(3, left, uint64(s.Words[j]))
	add(4, distance, left<<32|right)
	add(5, 0, left<<32|right)
	for template, at := range [...][2]int{{i, i + 1}, {i, i - 1}, {j, j + 1}, {j, j - 1}, {i + 1, j}, {i, j - 1}, {i + 1, j + 1}, {i - 1, j}} {
		add(7+uint64(template), near, s.class(at[0])<<32|s.class(at[1]))
	}
	for between := i + 1; between < j; between++ {
		add(6, distance, s.class(between))
	}
	return slots
}

// Places sets places to 1 + the first target position of each of n source words, or 0 for a word with no link.
func Places(places []int32, n int, links []sequence.Link) []int32 {
	places = flat.Zeroed(places, n)
	for _, link := range links {
		if places[link.Source] == 0 {
			places[link.Source] = int32(link.Target + 1)
		}
	}
	return places
}

// Write writes the model that has been learnt.
func (l *Learner) Write(out io.Writer) error {
	weights := make([]byte, len(l.weights))
	for i, w := range l.weights {
		weights[i] = byte(int8(min(max(math.Round(float64(w.value)/step), math.MinInt8), math.MaxInt8)))
	}
	file := binfmt.NewWriter(out, format())
	file.Section("weights")
	file.Append(weights)
	_, err := file.Finish()
	return err
}

// Model is a mapped model, safe for concurrent use.
type Model struct {
	*binfmt.File
	weights []byte
}

// Open maps the model at path, and verifies it.
func Open(path string) (*Model, error) {
	file, err := binfmt.OpenInPlace(path, format())
	if err != nil {
		return nil, err
	}
	m := &Model{File: file}
	err = binfmt.Guard(func() error {
		section := file.Section("weights")
		m.weights = section.Bytes(0, section.Size())
		if len(m.weights) == 0 {
			file.Damaged("it has no weights")
		}
		return file.Err()
	})
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return m, nil
}

// LogOdds returns the natural logarithm of the odds that the word at j is translated
// before the one at i, which lies at most Reach words before it.
func (m *Model) LogOdds(s *Sentence, i, j int) float32 {
	var storage [16 + Reach]uint32
	var sum int32
	for _, slot := range s.appendSlots(storage[:0], len(m.weights), i, j) {
		sum += int32(int8(m.weights[slot]))
	}
	return float32(sum) * step
}
