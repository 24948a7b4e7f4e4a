package stele

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/internal/tokenize"
	"github.com/stele-mt/stele/model"
)

// text turns raw text into a model's tokens and back.
type text struct {
	files          model.Text
	input          model.Input // for its escapes
	source, target side
}

// side is one language of a model. With no Processor, it takes tokens as they come.
type side struct {
	*tokenize.Processor
	composed bool // tokens that are given as such are put in NFC
}

func readText(dir string, config *model.Config) (t text, err error) {
	files := config.Text
	t.source.composed, t.target.composed = files.ComposeSource || files.Source != "", files.ComposeTarget
	if t.files, t.input = files, config.Input; files.Source != "" {
		t.source.Processor, err = tokenize.Read(filepath.Join(dir, files.Source))
	}
	if err == nil && files.Target != "" {
		t.target.Processor, err = tokenize.Read(filepath.Join(dir, files.Target))
	}
	return t, err
}

// SourceTokens returns the tokens that the model makes of a line of input.
func (m *Model) SourceTokens(line string) []string { return m.text.encode(m.text.source, line) }

// TargetTokens returns a reference translation in the tokens of Hypothesis.Tokens.
func (m *Model) TargetTokens(line string) []string { return m.text.encode(m.text.target, line) }

func (t *text) encode(s side, line string) []string {
	if s.Processor == nil {
		return textio.AppendFields(make([]string, 0, strings.Count(line, " ")+1), t.spell(s, line))
	}
	return s.Encode(line)
}

// spell writes the tokens in a line as the model does, and splits nothing.
func (t *text) spell(s side, line string) string {
	if s.composed {
		return norm.NFC.String(line)
	}
	return t.input.Escape(line)
}

// sourcePhrase splits a part of a line.
func (t *text) sourcePhrase(phrase string) []string {
	if t.source.Processor == nil {
		return t.encode(t.source, phrase)
	}
	return t.source.Split(phrase)
}

// targetPhrase splits a translation that the user gives, so that it comes out as written.
func (t *text) targetPhrase(phrase string) []string {
	if t.target.Processor == nil {
		return t.encode(t.target, phrase)
	}
	return t.target.Verbatim(phrase)
}

// parseMarkup is input.ParseMarkup in the model's tokens. plain is the line without its tags.
func (t *text) parseMarkup(line string, policy input.Policy) (words []string, plain string, extras *input.Extras, err error) {
	words, extras, err = input.ParseMarkup(line, policy, t.sourcePhrase, t.targetPhrase)
	if t.source.Processor != nil {
		plain = strings.Join(words, " ")
		t.source.Truecase(words)
	}
	return words, plain, extras, err
}

// finish gives the translations of the line source their Text.
func (t *text) finish(hypotheses []Hypothesis, source string) {
	for i := range hypotheses {
		if h := &hypotheses[i]; t.target.Processor == nil {
			h.Text = t.input.Unescape(h.Text)
		} else {
			h.Text = t.target.Decode(textio.Fields(h.Tokens), source)
		}
	}
}

// termsOf returns a glossary's terms in the model's tokens.
func (t *text) termsOf(g *Glossary) *input.Terms {
	return g.Tokenized(fmt.Sprint(t.files, t.input.Escapes), func(terms *input.Terms, term Term) {
		source, translation := t.sourcePhrase(term.Source), input.Translation{Words: t.targetPhrase(term.Target), Text: term.Target}
		terms.Add(source, translation)
		// At the start of a sentence, the term is truecased with it.
		if initial := t.encode(t.source, term.Source); !slices.Equal(initial, source) {
			terms.Add(initial, translation)
		}
	})
}
