package stele

import (
	"cmp"
	"context"

	"github.com/stele-mt/stele/internal/document"
)

// Format is a kind of document.
type Format = document.Format

// The formats of a Document.
const (
	PlainText = document.Text
	HTML      = document.HTML
	PO        = document.PO
	XLIFF     = document.XLIFF // 1.2 or 2.0, as the file says
)

// MaxDocument is the most bytes in a Document.
const MaxDocument = document.MaxBytes

// FormatOf returns the format that a file's extension stands for, or "".
func FormatOf(path string) Format { return document.FormatOf(path) }

// Document is a file to translate.
type Document struct {
	Content []byte
	Format  Format
	// Name is what errors call the document.
	Name string
	// Language is the target language, for a PO or XLIFF file that has to name one and does not. It defaults to the model's.
	Language string
	// UTF8 takes Content for UTF-8, whatever encoding it declares.
	UTF8 bool
}

// TranslatedDocument is the result of TranslateDocument.
type TranslatedDocument struct {
	Content []byte
	// Language is the target language that the document named, if it did.
	Language string
	// Translated counts the lines, paragraphs or empty targets that got a translation.
	Translated int
	// Failures name each one that did not, with its line. It is left as it was.
	Failures []error
}

// TranslateDocument translates the text of a document, on the given number of
// threads or on all cores if that is 0, and leaves every other byte as it is. In
// a PO or XLIFF file it fills the empty targets, and marks them for review. A
// malformed document is an error that names the line.
func (m *Model) TranslateDocument(ctx context.Context, d Document, options Options, threads int) (TranslatedDocument, error) {
	options.Input = Input{Markup: PassThrough} // the segments are plain text
	if err := m.CheckOptions(options); err != nil {
		return TranslatedDocument{}, err
	}
	reading := document.Options{
		Format: d.Format, Name: d.Name, Language: cmp.Or(d.Language, m.Languages().Target), UTF8: d.UTF8,
		TextOnly: options.Tokenized || m.TakesTokens(),
	}
	if m.translator().Recalls(&options) {
		reading.Recall = m.Recall
	}
	result, err := document.Translate(d.Content, reading, func(segments []string) (translations []string, err error) {
		err = m.TranslateRange(ctx, segments, 0, len(segments), options, threads, func(r Result) error {
			if r.Failure != nil {
				translations = append(translations, "")
			} else {
				translations = append(translations, r.Text())
			}
			return nil
		})
		return translations, err
	})
	return TranslatedDocument(result), err
}
