package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/seen"
	"github.com/stele-mt/stele/internal/textio"
)

// seenWords is the Source of a character model's rules for whole words. A rule takes
// the blank after its word too, and the one that opens the sentence, or else the
// rule for a blank could add letters to the word.
type seenWords struct {
	anchors      []chart.Anchor
	translations [][]string // by anchor
}

func (m *Model) openSeenWords() (err error) {
	if m.Config.SeenWords == nil {
		return nil
	}
	if m.seen, err = seen.Open(filepath.Join(m.Dir, m.Config.SeenWords.File)); err == nil {
		m.files = append(m.files, m.seen)
	}
	return err
}

// Offer implements Source.
func (w *seenWords) Offer(s *Sentence) Offer {
	w.anchors, w.translations = w.anchors[:0], w.translations[:0]
	blank := s.Model.Config.SeenWords.Blank
	before := slices.Index(s.Words, blank)
	for end := before + 1; before >= 0 && end < len(s.Words); end++ {
		if s.Words[end] != blank {
			continue
		}
		translations := s.Model.seen.Translations(strings.Join(s.Words[before+1:end], " "))
		span := input.Span{Start: before + min(before, 1), End: end + 1}
		if translations != nil && !s.hasChoiceIn(span) {
			w.anchors = append(w.anchors, chart.Anchor{Start: span.Start + 1, End: span.End + 1, ID: grammar.Side(len(w.anchors))})
			w.translations = append(w.translations, translations)
		}
		before = end
	}
	return Offer{Anchors: w.anchors}
}

// hasChoiceIn reports whether markup or a glossary translates any part of a span.
func (s *Sentence) hasChoiceIn(span input.Span) bool {
	return s.Extras != nil && slices.ContainsFunc(s.Extras.Choices, func(c input.Choice) bool { return c.Start < span.End && span.Start < c.End })
}

// List implements Source.
func (w *seenWords) List(side chart.Side, list *List) {
	s, anchor := list.Sentence, w.anchors[side.ID]
	config, source := s.Model.Config.SeenWords, s.Words[anchor.Start-1:anchor.End-1]
	for _, translation := range w.translations[side.ID] {
		var target []string
		if source[0] == config.Blank {
			target = append(target, config.Blank)
		}
		target = append(textio.AppendFields(target, translation), config.Blank)
		list.Add(&grammar.Rule{
			LHS: s.Label(""), Target: s.Lexicon.Symbols(target),
			Features: []grammar.Feature{list.Value(config.Feature, 1)}, Links: linkCharacters(source, target),
		})
	}
}

// linkCharacters links each target token to the nearest equal source token that
// is still free, or failing that to the one at its relative place.
func linkCharacters(source, target []string) []grammar.Link {
	links, taken := make([]grammar.Link, len(target)), make([]bool, len(source))
	for j, token := range target {
		place := j * (len(source) - 1) / max(len(target)-1, 1)
		best, nearest := place, len(source)
		for i := range source {
			if distance := max(i-place, place-i); source[i] == token && !taken[i] && distance < nearest {
				best, nearest = i, distance
			}
		}
		taken[best] = taken[best] || source[best] == token
		links[j] = grammar.Link{Source: uint16(best), Target: uint16(j)}
	}
	return links
}
