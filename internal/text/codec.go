package text

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

// Codec turns text into one model's tokens and back. The zero value takes and
// gives tokens as they are. It is safe for concurrent use.
type Codec struct {
	files model.Text
	input model.Input // for its escapes
	// A side with no Language takes tokens as they come.
	source, target *Language
}

// Open loads the text files of the model in dir.
func Open(dir string, files model.Text, escapes model.Input) (c *Codec, err error) {
	c = &Codec{files: files, input: escapes}
	if files.Source != "" {
		c.source, err = ReadLanguage(filepath.Join(dir, files.Source))
	}
	if err == nil && files.Target != "" {
		c.target, err = ReadLanguage(filepath.Join(dir, files.Target))
	}
	return c, err
}

func (c *Codec) isRaw() bool { return c.source != nil && c.target != nil }

func (c *Codec) hasClasses() bool { return c.isRaw() && c.source.Classes && c.target.Classes }

// SourceTokens returns the tokens that the model makes of a line of input.
func (c *Codec) SourceTokens(line string) []string {
	if c.source == nil {
		return fields(c.Spell(line))
	}
	return c.source.Encode(line)
}

// TargetTokens returns a translation in the model's tokens.
func (c *Codec) TargetTokens(line string) []string {
	switch {
	case c.target != nil:
		return c.target.Encode(line)
	case c.files.ComposeTarget:
		return fields(norm.NFC.String(line))
	}
	return fields(c.input.Escape(line))
}

func fields(line string) []string {
	return textio.AppendFields(make([]string, 0, strings.Count(line, " ")+1), line)
}

// Spell writes the source tokens in a line as the model does, and splits nothing.
func (c *Codec) Spell(line string) string {
	if c.files.ComposeSource || c.source != nil {
		return norm.NFC.String(line)
	}
	return c.input.Escape(line)
}

// Request says how to read a line.
type Request struct {
	// Markup, unless empty, reads Moses's tags.
	Markup input.Policy
	// Glossary may be nil.
	Glossary *input.Glossary
	// Factors, unless nil, says which factor of a token the terms are looked up by.
	Factors *model.Factors
	// IsWhole makes one sentence of all the line's tokens, as a parse tree needs.
	IsWhole bool
}

// Read cuts a line into sentences of tokens. An error means that its markup is wrong.
func (c *Codec) Read(text string, r Request) (*Line, error) {
	if !c.isRaw() || r.IsWhole {
		return c.readTokens(text, r)
	}
	var line *Line
	var extras *input.Extras
	if r.Markup == "" {
		line = c.source.newLine(text)
	} else {
		var err error
		if line, extras, err = c.source.readMarkup(text, r.Markup, c.givenWords); err != nil {
			return nil, err
		}
	}
	line.target = c.target
	line.analyse()
	if r.Glossary != nil {
		extras = cmp.Or(extras, new(input.Extras))
		extras.Choices = line.appendTerms(extras.Choices, c.termsOf(r.Glossary))
	}
	if extras != nil {
		slices.SortStableFunc(extras.Choices, func(a, b input.Choice) int { return a.Start - b.Start })
	}
	line.divide(extras)
	return line, nil
}

// readTokens makes one sentence of a line, and takes nothing out.
func (c *Codec) readTokens(text string, r Request) (*Line, error) {
	split, splitGiven := c.SourceTokens, c.TargetTokens
	if c.source != nil {
		split = c.source.encodeWhole
	}
	if c.target != nil {
		splitGiven = c.target.encodeWhole
	}
	var words []string
	var extras *input.Extras
	if r.Markup == "" {
		words = split(text)
	} else {
		var err error
		if words, extras, err = input.ParseMarkup(text, r.Markup, split, splitGiven); err != nil {
			return nil, err
		}
	}
	if r.Glossary != nil {
		surface := r.Factors.Project([][]string{words}, nil)[0]
		extras = cmp.Or(extras, new(input.Extras))
		extras.Choices = c.termsOf(r.Glossary).AppendChoices(extras.Choices, surface)
	}
	return c.wholeLine(words, extras, text), nil
}

// LineOf returns a line of one sentence whose words are tokens already, as those of a lattice are.
func (c *Codec) LineOf(words []string, extras *input.Extras) *Line {
	return c.wholeLine(words, extras, "")
}

func (c *Codec) wholeLine(words []string, extras *input.Extras, source string) *Line {
	write := func(tokens string) string {
		if c.target == nil {
			return c.input.Unescape(tokens)
		}
		return c.target.joinWhole(tokens, source)
	}
	return &Line{Sentences: []Sentence{{Words: words, Extras: extras, write: write}}}
}

// termsOf returns a glossary's terms in the model's tokens.
func (c *Codec) termsOf(g *input.Glossary) *input.Terms {
	return g.Tokenized(fmt.Sprint(c.files, c.input.Escapes), func(terms *input.Terms, term input.Term) {
		terms.Add(c.termWords(term.Source), input.Translation{Words: c.givenWords(term.Target), Text: term.Target})
	})
}

// termWords returns the words that find the source side of a term.
func (c *Codec) termWords(phrase string) []string {
	if c.isRaw() {
		return c.source.spellTerm(phrase)
	}
	return c.SourceTokens(phrase)
}

// givenWords returns the tokens of a translation that the user gives.
func (c *Codec) givenWords(phrase string) []string {
	if c.isRaw() {
		return c.target.givenWords(phrase)
	}
	return c.TargetTokens(phrase)
}
