package feature

import (
	"slices"

	"github.com/stele-mt/stele/internal/sequence"
)

// sourceUnits holds the source words of a Derivation as a model sees them: as their
// classes or, if classes is nil, as themselves.
type sourceUnits struct {
	classes *sequence.Classes
	words   []string
	units   []sequence.Unit
}

// update turns to some words, and reports whether they differ from the last. Within a sentence they do so only in a lattice.
func (s *sourceUnits) update(words []string) bool {
	if slices.Equal(words, s.words) {
		return false
	}
	s.words, s.units = append(s.words[:0], words...), s.units[:0]
	for _, word := range words {
		s.units = append(s.units, sequence.UnitOf(word, s.classes))
	}
	return true
}

// targetUnits is sourceUnits for the output words of one sentence.
type targetUnits struct {
	classes  *sequence.Classes
	bySymbol []knownUnit
}

type knownUnit struct {
	unit  sequence.Unit
	known bool
}

func (t *targetUnits) reset() { t.bySymbol = t.bySymbol[:0] }

func (t *targetUnits) appendAll(units []sequence.Unit, d *Derivation) []sequence.Unit {
	for _, symbol := range d.Target {
		for int(symbol) >= len(t.bySymbol) {
			t.bySymbol = append(t.bySymbol, knownUnit{})
		}
		entry := &t.bySymbol[symbol]
		if !entry.known {
			*entry = knownUnit{sequence.UnitOf(d.Sentence.Word(symbol), t.classes), true}
		}
		units = append(units, entry.unit)
	}
	return units
}
