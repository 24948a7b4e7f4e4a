package input

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/stele-mt/stele/internal/table"
	"github.com/stele-mt/stele/internal/textio"
)

// The limits of a glossary.
const (
	MaxTerms = 1_000_000
	// MaxTermLength is the most characters on each side of a term.
	MaxTermLength = 200
	// MaxTermTranslations is the most translations of one source, whatever its case.
	MaxTermTranslations = 100
)

// Term is a source phrase and a translation of it, written as the model's input and output are.
type Term struct {
	Source string `json:"source"`
	Target string `json:"target"`
}

// Glossary holds terms that the output must use. Where one source has several
// translations, the model chooses. Where terms overlap in a sentence, the first
// wins, and then the longest. A small letter in a source also finds a capital.
//
// It is safe for concurrent use, with any number of models.
type Glossary struct {
	terms []Term

	mutex     sync.Mutex
	tokenized map[string]*Terms
}

// NewGlossary returns a glossary of the given terms.
func NewGlossary(terms []Term) (*Glossary, error) {
	g, counts := new(Glossary), map[string]int{}
	for i, term := range terms {
		if err := g.add(term, counts); err != nil {
			return nil, fmt.Errorf("term %d of the glossary: %w", i+1, err)
		}
	}
	return g, nil
}

// ReadGlossary reads a TSV or CSV file with a source and a target in each row.
func ReadGlossary(path string) (*Glossary, error) {
	t, err := table.ReadFile(path)
	if err != nil {
		return nil, err
	}
	g, counts := new(Glossary), map[string]int{}
	for _, row := range t.Rows {
		var cells []string
		for _, cell := range row.Cells {
			// Unlike a sentence, a term has no quotes of its own around it.
			if text, quoted := textio.CutQuotes(cell); quoted && text != "" && t.Separator == '\t' {
				cells = append(cells, text)
			} else if cell = strings.TrimSpace(cell); cell != "" {
				cells = append(cells, cell)
			}
		}
		if len(cells) == 0 {
			continue
		}
		if len(cells) != 2 {
			return nil, t.Errorf(row, "expected a source, a %s and a target, not %.60q", t.SeparatorName(), strings.Join(row.Cells, string(t.Separator)))
		}
		if err := g.add(Term{cells[0], cells[1]}, counts); err != nil {
			return nil, t.Errorf(row, "%w", err)
		}
	}
	return g, nil
}

func (g *Glossary) add(term Term, counts map[string]int) error {
	term = Term{strings.Join(textio.Fields(term.Source), " "), strings.Join(textio.Fields(term.Target), " ")}
	key := strings.ToLower(term.Source)
	switch counts[key]++; {
	case !utf8.ValidString(term.Source) || !utf8.ValidString(term.Target):
		return textio.ErrEncoding
	case strings.TrimSpace(term.Source) == "" || strings.TrimSpace(term.Target) == "":
		return errors.New("a term needs a source and a target")
	case max(utf8.RuneCountInString(term.Source), utf8.RuneCountInString(term.Target)) > MaxTermLength:
		return fmt.Errorf("a side is longer than the limit of %d characters", MaxTermLength)
	case counts[key] > MaxTermTranslations:
		return fmt.Errorf("%q has more than the limit of %d translations", term.Source, MaxTermTranslations)
	case len(g.terms) == MaxTerms:
		return fmt.Errorf("there are more than the limit of %d terms", MaxTerms)
	}
	g.terms = append(g.terms, term)
	return nil
}

// Tokenized returns the terms in a model's tokens. add puts one term into them, and key is all that decides how.
func (g *Glossary) Tokenized(key string, add func(*Terms, Term)) *Terms {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.tokenized[key] == nil {
		terms := new(Terms)
		for _, term := range g.terms {
			add(terms, term)
		}
		if g.tokenized == nil {
			g.tokenized = map[string]*Terms{}
		}
		g.tokenized[key] = terms
	}
	return g.tokenized[key]
}
