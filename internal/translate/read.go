package translate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/stele-mt/stele/internal/decode"
	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/search"
	"github.com/stele-mt/stele/internal/text"
)

// ErrFactors is the Failure of a line with a word that lacks the factors that the model reads.
var ErrFactors = errors.New("wrong factors")

// CheckInput returns an error if the model cannot take the kind of input that the options ask for.
func (t Translator) CheckInput(o *search.Options) error {
	switch config := &t.Decoder.Model.Config; {
	case o.Input.Lattices && (o.Input.Markup != "" || o.Glossary != nil):
		return errors.New("lattices cannot be combined with markup or a glossary")
	case (o.Input.Lattices || o.Input.GrammarFiles) && config.Factors != nil:
		return errors.New("a model with factors takes no lattices and no grammars for single sentences")
	case o.Input.Lattices && len(config.OperationModels()) > 0:
		return errors.New("a model with Moses's operation sequence model takes no lattices")
	case o.Input.GrammarFiles && config.Phrases != nil:
		return errors.New("a phrase-based model takes no grammars for single sentences")
	case o.Input.Markup != "":
		return o.Input.Markup.Validate()
	}
	return nil
}

// source is a line as the model takes it.
type source struct {
	text    string // without its segment's tags
	segment string
	line    *text.Line
}

// read returns what it has read so far with any error.
func (t Translator) read(ctx context.Context, line string, o *search.Options) (s source, err error) {
	segment := input.Segment{Text: line}
	if s.text = line; o.Input.Segments || o.Input.GrammarFiles {
		if segment, err = input.ParseSegment(line); err != nil {
			return s, err
		}
	}
	s.text, s.segment = segment.Text, segment.ID
	if len(segment.Grammars) > 0 && !o.Input.GrammarFiles {
		return s, errors.New("the segment names a grammar file, and reading those is not turned on")
	}
	if s.line, err = t.readText(s.text, o); err != nil {
		return s, err
	}
	var grammar *input.Grammar
	if segment.Grammars != nil {
		if grammar, err = input.ReadGrammar(ctx, segment.Grammars); err != nil {
			return s, err
		}
	}
	hasWalls := t.Decoder.Model.Config.Input.PunctuationWalls && !o.Input.Lattices
	for i := range s.line.Sentences {
		sentence := &s.line.Sentences[i]
		if err := cmp.Or(t.checkFactors(sentence.Words), t.checkChoices(sentence)); err != nil {
			return s, err
		}
		if hasWalls || grammar != nil {
			sentence.Extras = cmp.Or(sentence.Extras, new(input.Extras))
			sentence.Extras.Grammar = grammar
		}
		if hasWalls {
			sentence.Extras.AddPunctuationWalls(sentence.Words)
		}
	}
	return s, nil
}

func (t Translator) readText(line string, o *search.Options) (*text.Line, error) {
	m, codec := t.Decoder.Model, t.Codec
	if o.Tokenized {
		codec = new(text.Codec)
	}
	// cdec and Joshua take lines of words among lattices.
	if !o.Input.Lattices || m.Config.Input.LatticeAsWritten && !input.IsLattice(line) {
		return codec.Read(line, text.Request{Markup: o.Input.Markup, Glossary: o.Glossary, Factors: m.Config.Factors, IsWhole: o.SourceTrees != nil})
	}
	scores := input.LatticeScores{Name: m.Config.Input.LatticeName, AsWritten: m.Config.Input.LatticeAsWritten, Weight: m.Weights.Of}
	words, extras, err := input.ParseLattice(codec.Spell(line), scores)
	return codec.LineOf(words, extras), err
}

func (t Translator) checkFactors(words []string) error {
	if t.Decoder.Model.Config.Factors == nil {
		return nil
	}
	factors := t.Decoder.Model.Config.Factors.Inputs()
	for _, word := range words {
		if err := factors.CheckWord(word); err != nil {
			return fmt.Errorf("%w: %w", ErrFactors, err)
		}
	}
	return nil
}

func (t Translator) checkChoices(s *text.Sentence) error {
	if s.Extras == nil {
		return nil
	}
	for _, choice := range s.Extras.Choices {
		for _, given := range choice.Translations {
			if given.Label == "" {
				continue
			}
			if err := input.CheckLabel(given.Label, &t.Decoder.Model.Labels); err != nil {
				return err
			}
		}
	}
	for start := 0; start < len(s.Words); {
		end := decode.PieceEnd(s.Words, start, s.Extras)
		if end == start {
			return fmt.Errorf("spans with given translations run on for more than the limit of %d words", decode.MaxWords)
		}
		start = end
	}
	return nil
}
