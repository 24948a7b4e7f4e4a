package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/internal/unknown"
	"github.com/stele-mt/stele/lm"
)

// guessed is the Source of rules for the words that no other source translates by themselves.
// Its anchor takes the place of the parser's copy rule, so it lists that rule too.
type guessed struct{ anchors []chart.Anchor }

const (
	guessLogProb = "GuessLogProb"
	guessEdits   = "GuessEdits"
	// guessCommonness offsets the language model's liking for frequent words, which wrong links
	// mostly lead to. It sums by how much the target words' log10 probabilities exceed usualUnigram.
	guessCommonness = "GuessCommonness"
	usualUnigram    = -4
	// guessAtCapital marks the translation of a word that has a capital inside a sentence, and so may be a name.
	guessAtCapital = "GuessAtCapital"
)

func guessKinds() [3]string {
	return [...]string{unknown.Stem: "GuessByStem", unknown.Split: "GuessBySplit", unknown.Transliteration: "GuessBySpelling"}
}

// guessScores declares the values of guessed rules. A known word costs the language model less than a copy does, hence the penalties.
func guessScores() feature.Declared {
	kinds := guessKinds()
	return feature.Declared{
		{Name: kinds[unknown.Stem], Initial: -0.2}, {Name: kinds[unknown.Split], Initial: 0.1}, {Name: kinds[unknown.Transliteration], Initial: -0.7},
		{Name: guessLogProb, Initial: 0.25}, {Name: guessEdits, Initial: -0.15}, {Name: guessCommonness, Initial: -0.25}, {Name: guessAtCapital, Initial: -0.2},
	}
}

func (m *Model) openGuesser() (err error) {
	config := m.Config.UnknownWords
	if config == nil {
		return nil
	}
	if m.guesser.Lexicon, err = unknown.OpenLexicon(filepath.Join(m.Dir, config.Lexicon)); err != nil {
		return err
	}
	m.files, m.features = append(m.files, m.guesser.Lexicon), append(m.features, guessScores())
	if config.Spelling == "" {
		return nil
	}
	if m.guesser.Spelling, err = lm.Open(filepath.Join(m.Dir, config.Spelling)); err == nil {
		m.files = append(m.files, m.guesser.Spelling)
	}
	return err
}

// Offer implements Source. It must come after all others.
func (g *guessed) Offer(s *Sentence) Offer {
	g.anchors = g.anchors[:0]
	for position := 1; position <= len(s.Words) && s.arcs() == nil; position++ {
		hasRule := func(t chart.Table) bool {
			_, found := t.Trie.Find(t.Keys[position : position+1])
			return found && t.Keys[position] != chart.NoKey
		}
		isAnchored := func(a chart.Anchor) bool { return a.Start == position && a.End == position+1 }
		if !slices.ContainsFunc(s.tables, hasRule) && !slices.ContainsFunc(s.Chart.Anchors, isAnchored) {
			g.anchors = append(g.anchors, chart.Anchor{Start: position, End: position + 1, ID: grammar.Side(position)})
		}
	}
	return Offer{Anchors: g.anchors}
}

// List implements Source.
func (g *guessed) List(side chart.Side, list *List) {
	s := list.Sentence
	source := s.Words[side.ID-1]
	guesses, copies := s.Model.guesser.Guesses(source, side.ID == 1)
	if copies {
		side.Table = chart.CopyWord
		s.builtin.List(side, list)
	}
	for _, guess := range guesses {
		rule := &grammar.Rule{LHS: s.Model.copyLabel, Target: s.Lexicon.Symbols(textio.Fields(guess.Text))}
		rule.Features = []grammar.Feature{list.Value(guessKinds()[guess.Kind], 1), list.Value(guessLogProb, guess.LogProb), list.Value(guessEdits, float64(guess.Edits))}
		var commonness float64
		for target, word := range rule.Target {
			rule.Links = append(rule.Links, grammar.Link{Target: uint16(target)})
			if lms := s.Model.LMs; len(lms) > 0 && guess.Kind != unknown.Transliteration {
				commonness += float64(max(lms[0].Unigram(lms[0].Index(s.Lexicon.Bytes(word)))-usualUnigram, 0))
			}
		}
		rule.Features = append(rule.Features, list.Value(guessCommonness, commonness))
		if guess.Kind != unknown.Transliteration && side.ID > 1 && strings.ToLower(source) != source {
			rule.Features = append(rule.Features, list.Value(guessAtCapital, 1))
		}
		list.Add(rule)
	}
}
