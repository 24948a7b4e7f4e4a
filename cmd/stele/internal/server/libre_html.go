package server

import (
	"errors"
	"net/http"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/document"
)

// segmentBytes is what a segment takes in a map and a list, besides its text.
const segmentBytes = 100

// errPending ends the reading of a document that has segments with no translation yet.
var errPending = errors.New("some segments are not translated yet")

// htmlTexts translates texts that are HTML. A parsed document is many times its
// size, so none is kept while a request waits for threads: each pass reads them
// again, and notes the segments that it has no translation for.
type htmlTexts struct {
	call         *call
	textOnly     bool
	recall       document.Recaller // or nil
	translations map[string]string // with an empty one for each that is pending or has failed
	pending      []string
}

func (c *call) newHTMLTexts(textOnly bool) *htmlTexts {
	return &htmlTexts{call: c, textOnly: textOnly, translations: map[string]string{}}
}

// read returns the translations of the texts, which are complete only if no segment is pending.
func (h *htmlTexts) read(texts []string) ([]libreResult, error) {
	if err := h.call.beginParsing(); err != nil {
		return nil, err
	}
	results := make([]libreResult, len(texts))
	for i, text := range texts {
		options := document.Options{Format: document.HTML, Name: "q", UTF8: true, TextOnly: h.textOnly, Recall: h.recall}
		result, err := document.Translate([]byte(text), options, h.lookUp)
		if _, refused := errors.AsType[*refusal](err); refused {
			return nil, err
		}
		if err != nil && !errors.Is(err, errPending) {
			return nil, refuse(http.StatusBadRequest, "Invalid request: %.200v", err)
		}
		results[i].text = string(result.Content)
		if err := h.call.account.hold(len(result.Content)); err != nil {
			return nil, err
		}
	}
	return results, h.call.server.config.Limits.checkLengths(h.pending)
}

func (h *htmlTexts) lookUp(segments []string) ([]string, error) {
	translations := make([]string, len(segments))
	for i, segment := range segments {
		translation, known := h.translations[segment]
		if !known {
			if err := h.call.account.hold(segmentBytes + len(segment)); err != nil {
				return nil, err
			}
			h.translations[segment], h.pending = "", append(h.pending, segment)
		}
		translations[i] = translation
	}
	if len(h.pending) > 0 {
		return nil, errPending
	}
	return translations, nil
}

func (c *call) translateHTML(m *served, texts []string) ([]libreResult, error) {
	h := c.newHTMLTexts(m.TakesTokens())
	h.recall = m.Recall
	for {
		results, err := h.read(texts)
		if err != nil || len(h.pending) == 0 {
			return results, err
		}
		translations := make([]string, len(h.pending))
		err = c.translate(m, h.pending, c.server.config.Options, func(result *stele.Result) error {
			if result.Failure == nil {
				translations[result.ID] = result.Text()
			}
			return c.account.hold(len(result.Text()))
		})
		if err != nil {
			return nil, err
		}
		for i, segment := range h.pending {
			h.translations[segment] = translations[i]
		}
		h.pending = nil
	}
}

// wordsInHTML returns the texts without their markup.
func (c *call) wordsInHTML(texts []string) ([]string, error) {
	h := c.newHTMLTexts(true)
	_, err := h.read(texts)
	return h.pending, err
}
