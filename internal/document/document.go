// Package document translates the text of a file, and leaves every other byte as
// it is. It also reads the finished translations in PO, MO and XLIFF files.
//
// Each format's reader finds the passages to translate: a line, a paragraph, a
// message. A passage is a list of pieces, which are text and inline markup. It
// is cut into segments for the model, and its translation is spliced into the file.
package document

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// The limits of a document.
const (
	MaxBytes = 64 << 20
	// MaxPassage is the most bytes in one line, paragraph or message.
	MaxPassage = 1 << 20
	// MaxPieces is the most stretches of text and inline tags, all told.
	MaxPieces = 1_000_000
	// MaxTag is the most bytes in a tag, a comment or a script. It leaves room for an embedded image.
	MaxTag = 8 << 20
	// MaxDepth is how deep elements may nest. In HTML, many stay open that nobody meant to nest.
	MaxDepth = 10_000
)

// ErrTooLarge is the error for a document of more than MaxBytes.
var ErrTooLarge = fmt.Errorf("the document is larger than the limit of %d MiB", MaxBytes>>20)

// Format is a kind of document.
type Format string

// The formats.
const (
	Text  Format = "text"
	HTML  Format = "html"
	PO    Format = "po"
	XLIFF Format = "xliff" // 1.2 or 2.0, as the file says
)

// FormatOf returns the format that a file's extension stands for, or "".
func FormatOf(path string) Format {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".txt", ".text":
		return Text
	case ".html", ".htm", ".xhtml":
		return HTML
	case ".po", ".pot":
		return PO
	case ".xlf", ".xliff", ".xlf2", ".sdlxliff", ".mqxliff", ".mxliff":
		return XLIFF
	}
	return ""
}

// Translator returns a translation for each segment, or "" for one that has none.
// A segment is raw text, in which <g1>…</g1>, <x1/> and {x1} stand for markup.
type Translator func(segments []string) ([]string, error)

// Options say how to read a document.
type Options struct {
	Format Format
	// Name is what errors call the document.
	Name string
	// Language is the target language, for a PO or XLIFF file that has to name one and does not.
	Language string
	// UTF8 takes the content for UTF-8 whatever it declares, as is right for a string out of JSON.
	UTF8 bool
	// TextOnly is for a Translator that cannot carry markup. It gets the text between tags and placeholders.
	TextOnly bool
	// Recall, unless nil, is asked before the Translator.
	Recall Recaller
}

// Result is a translated document.
type Result struct {
	Content []byte
	// Language is the target language that the document named, if it did.
	Language string
	// Translated counts the lines, paragraphs or empty targets that got a translation.
	Translated int
	// Failures name each one that did not, with its line. It is left as it was.
	Failures []error
}

// source is a document that is being read, in UTF-8.
type source struct {
	Options
	text     string
	charset  charset
	newline  string // as the first line ends
	language string // of the translations, if the document names it
	passages []*passage
	pieces   int
}

// edit replaces the bytes of a source from start up to end.
type edit struct {
	start, end int
	text       string
}

// Translate returns the translation of a document. One that is malformed or past
// a limit is refused with a *textio.Error, before anything is translated.
func Translate(content []byte, options Options, translate Translator) (Result, error) {
	// Each reader adds passages to the source, and returns what makes edits of their translations.
	readers := map[Format]func(*source) (func() []edit, error){Text: readText, HTML: readHTML, PO: readPO, XLIFF: readXLIFF}
	read, ok := readers[options.Format]
	if !ok {
		return Result{}, fmt.Errorf("unknown format %q: want %s, %s, %s or %s", options.Format, Text, HTML, PO, XLIFF)
	}
	s, err := newSource(content, options)
	if err != nil {
		return Result{}, err
	}
	edits, err := read(s)
	if err != nil {
		return Result{}, err
	}
	if err := translatePassages(s.passages, translate, &options); err != nil {
		return Result{}, err
	}
	result := Result{Language: s.language, Failures: s.failures()}
	result.Translated = len(s.passages) - len(result.Failures)
	result.Content, err = s.charset.encode(splice(s.text, edits()))
	return result, err
}

// add notes a passage to translate.
func (s *source) add(p *passage) error {
	s.passages, s.pieces = append(s.passages, p), s.pieces+len(p.pieces)
	size := 0
	for _, piece := range p.pieces {
		if piece.kind == words {
			size += len(piece.text)
		}
	}
	if size > MaxPassage {
		return s.errorAt(p.start, "a line, paragraph or message is longer than the limit of %d MiB", MaxPassage>>20)
	}
	return s.checkPieces(p.start, 0)
}

// checkPieces refuses a document that would have too many pieces with those that are pending.
func (s *source) checkPieces(offset, pending int) error {
	if s.pieces+pending > MaxPieces {
		return s.errorAt(offset, "the document has more than the limit of %d stretches of text and inline tags", MaxPieces)
	}
	return nil
}

// replacePassages is the edits of a format whose translations take the place of their sources.
func (s *source) replacePassages() (edits []edit) {
	for _, p := range s.passages {
		if p.failure == nil {
			edits = append(edits, edit{p.start, p.end, p.translation})
		}
	}
	return edits
}

func (s *source) failures() (failures []error) {
	line, counted := 1, 0
	for _, p := range s.passages {
		if p.failure != nil {
			line, counted = line+strings.Count(s.text[counted:p.start], "\n"), p.start
			failures = append(failures, &textio.Error{File: s.Name, Line: line, Cause: p.failure})
		}
	}
	return failures
}

func (s *source) errorAt(offset int, format string, args ...any) error {
	return &textio.Error{File: s.Name, Line: 1 + strings.Count(s.text[:offset], "\n"), Cause: fmt.Errorf(format, args...)}
}

// splice applies edits that do not overlap.
func splice(text string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(text[done:e.start])
		out.WriteString(e.text)
		done = e.end
	}
	out.WriteString(text[done:])
	return out.String()
}

var (
	errTooDeep       = fmt.Errorf("elements nest deeper than the limit of %d", MaxDepth)
	errLongTag       = fmt.Errorf("a tag, or what is between two, is longer than the limit of %d MiB", MaxTag>>20)
	errNoTranslation = errors.New("the model has no translation for the text")
	errPlaceholders  = errors.New("the translation would change a placeholder")
)
