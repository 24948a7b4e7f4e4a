package stele

import (
	"context"
	"errors"
	"fmt"

	"github.com/stele-mt/stele/internal/decode"
	"github.com/stele-mt/stele/internal/input"
)

func (m *Model) checkInput(o *Options) error {
	switch {
	case o.Input.Lattices && (o.Input.Markup != "" || o.Glossary != nil):
		return errors.New("lattices cannot be combined with markup or a glossary")
	case (o.Input.Lattices || o.Input.GrammarFiles) && m.rules.Config.Factors != nil:
		return errors.New("a model with factors takes no lattices and no grammars for single sentences")
	case o.Input.GrammarFiles && m.rules.Config.Phrases != nil:
		return errors.New("a phrase-based model takes no grammars for single sentences")
	case o.Input.Markup != "":
		return o.Input.Markup.Validate()
	}
	return nil
}

// source is a line as the model takes it.
type source struct {
	text    string // without its segment's tags
	plain   string // without any tags, where its case matters
	segment string
	words   []string
	extras  *input.Extras
}

// read returns what it has read so far with any error.
func (m *Model) read(ctx context.Context, line string, t *text, p *Options) (s source, err error) {
	segment := input.Segment{Text: line}
	if s.text = line; p.Input.Segments || p.Input.GrammarFiles {
		if segment, err = input.ParseSegment(line); err != nil {
			return s, err
		}
	}
	s.text, s.segment = segment.Text, segment.ID
	switch {
	case len(segment.Grammars) > 0 && !p.Input.GrammarFiles:
		return s, errors.New("the segment names a grammar file, and reading those is not turned on")
	case p.Input.Lattices:
		scores := input.LatticeScores{Name: m.rules.Config.Input.LatticeName, AsWritten: m.rules.Config.Input.LatticeAsWritten, Weight: m.rules.Weights.Of}
		s.words, s.extras, err = input.ParseLattice(t.spell(t.source, s.text), scores)
	case p.Input.Markup != "":
		s.words, s.plain, s.extras, err = t.parseMarkup(s.text, p.Input.Markup)
	default:
		s.words, s.plain = t.encode(t.source, s.text), s.text
	}
	if err == nil {
		err = m.checkFactors(s.words)
	}
	hasWalls := m.rules.Config.Input.PunctuationWalls && !p.Input.Lattices
	if err != nil || s.extras == nil && p.Glossary == nil && segment.Grammars == nil && !hasWalls {
		return s, err
	}
	if s.extras == nil {
		s.extras = new(input.Extras)
	}
	if hasWalls {
		s.extras.AddPunctuationWalls(s.words)
	}
	if p.Glossary != nil {
		s.extras.Choices = t.termsOf(p.Glossary).AppendChoices(s.extras.Choices, m.rules.Config.Factors.Project([][]string{s.words}, nil)[0])
	}
	if err := m.checkChoices(&s); err != nil || segment.Grammars == nil {
		return s, err
	}
	s.extras.Grammar, err = input.ReadGrammar(ctx, segment.Grammars)
	return s, err
}

// ErrFactors is the Failure of a line with a word that lacks the factors that the model reads.
var ErrFactors = errors.New("wrong factors")

func (m *Model) checkFactors(words []string) error {
	if m.rules.Config.Factors == nil {
		return nil
	}
	factors := m.rules.Config.Factors.Inputs()
	for _, word := range words {
		if err := factors.CheckWord(word); err != nil {
			return fmt.Errorf("%w: %w", ErrFactors, err)
		}
	}
	return nil
}

func (m *Model) checkChoices(s *source) error {
	for _, choice := range s.extras.Choices {
		for _, t := range choice.Translations {
			if t.Label == "" {
				continue
			}
			if err := input.CheckLabel(t.Label, &m.rules.Labels); err != nil {
				return err
			}
		}
	}
	for start := 0; start < len(s.words); {
		end := decode.PieceEnd(s.words, start, s.extras)
		if end == start {
			return fmt.Errorf("spans with given translations run on for more than the limit of %d words", MaxWords)
		}
		start = end
	}
	return nil
}
