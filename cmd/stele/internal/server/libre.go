package server

import (
	"cmp"
	"encoding/json"
	"net"
	"net/http"
	"slices"
	"strconv"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/model"
)

const (
	autoSource = "auto" // asks for the source language to be detected
	htmlFormat = "html"
)

// libreResult is the answer for one text.
type libreResult struct {
	text         string
	alternatives []string
}

// translateLibre is LibreTranslate's /translate.
func (c *call) translateLibre() (net.Buffers, error) {
	asked, err := c.parseLibre()
	if err != nil {
		return nil, err
	}
	alternatives, err := asked.check(&c.server.config.Limits)
	if err != nil {
		return nil, err
	}
	var detected *detection
	if asked.Source == autoSource {
		if detected, err = c.detectSource(asked); err != nil {
			return nil, err
		}
		asked.Source = detected.Language
	}
	results, err := c.libreResults(asked, alternatives)
	if err != nil {
		return nil, err
	}
	return c.encodeLibre(results, asked.Q.isList, detected, alternatives > 0)
}

// check returns the number of alternatives.
func (r *libreRequest) check(limits *Limits) (int, error) {
	alternatives, err := strconv.Atoi(cmp.Or(string(r.Alternatives), "0"))
	switch {
	case r.Source == "":
		return 0, errMissing("source")
	case r.Target == "":
		return 0, errMissing("target")
	case err != nil:
		return 0, refuse(http.StatusBadRequest, "Invalid request: alternatives parameter is not a number")
	case alternatives >= limits.NBest:
		return 0, refuse(http.StatusBadRequest, "Invalid request: alternatives parameter must be <= %d", limits.NBest-1)
	case r.Format != "" && r.Format != "text" && r.Format != htmlFormat:
		return 0, refuse(http.StatusBadRequest, "%.40s format is not supported", r.Format)
	}
	// The limit on characters is for each segment of a document, not for the whole.
	if r.Format == htmlFormat {
		return max(alternatives, 0), limits.checkBatch(r.Q.texts)
	}
	return max(alternatives, 0), limits.check(&request{Text: r.Q.texts})
}

// detectSource chooses among the languages that can be translated into the target, and the target itself.
func (c *call) detectSource(r *libreRequest) (*detection, error) {
	asked := model.Languages{Target: r.Target}
	candidates := slices.DeleteFunc(slices.Clone(c.models.all), func(m *served) bool { return m.fit(asked) == 0 })
	if len(candidates) == 0 {
		return nil, c.models.errNoModel(asked)
	}
	words := []string(r.Q.texts)
	if r.Format == htmlFormat {
		var err error
		if words, err = c.wordsInHTML(words); err != nil {
			return nil, err
		}
	}
	found, err := c.detect(sampleOf(words), candidates)
	if err != nil {
		return nil, err
	}
	return &found[0], nil
}

// passesUnchanged reports whether a request that no model fits is answered with
// its own text. LibreTranslate answers so from a language into itself. And
// Weblate will not add a server unless it answers for "test" from English into
// German, whatever languages the server lists.
func passesUnchanged(r *libreRequest) bool {
	isProbe := r.Languages == model.Languages{Source: "en", Target: "de"} && slices.Equal(r.Q.texts, texts{"test"})
	return isProbe || nearness(r.Source, r.Target) != otherLanguage
}

func (c *call) libreResults(r *libreRequest, alternatives int) (results []libreResult, err error) {
	m, err := c.models.choose(r.Languages)
	switch {
	case err != nil && passesUnchanged(r):
		for _, text := range r.Q.texts {
			results = append(results, libreResult{text: text})
		}
		return results, nil
	case err != nil:
		return nil, err
	case r.Format == htmlFormat: // for which LibreTranslate lists no alternatives
		return c.translateHTML(m, r.Q.texts)
	}
	return c.translateTexts(m, &request{Text: r.Q.texts, NBest: 1 + alternatives})
}

func (c *call) translateTexts(m *served, r *request) ([]libreResult, error) {
	results := make([]libreResult, len(r.Text))
	options, err := c.options(m, r)
	if err != nil {
		return nil, err
	}
	return results, c.translate(m, r.Text, options, func(result *stele.Result) error {
		best := &results[result.ID]
		best.text = result.Text()
		size := len(best.text)
		for _, h := range result.Hypotheses {
			// Translations with different tokens can read the same.
			if h.Text != best.text && !slices.Contains(best.alternatives, h.Text) {
				best.alternatives = append(best.alternatives, h.Text)
				size += len(h.Text)
			}
		}
		return c.account.hold(size)
	})
}

// encodeLibre gives each field one value, or a list with one for each text.
func (c *call) encodeLibre(results []libreResult, isList bool, detected *detection, withAlternatives bool) (net.Buffers, error) {
	out := c.newReply()
	field := func(start string, encode func(libreResult) ([]byte, error)) {
		out.addText(start)
		if !isList {
			out.add(encode(results[0]))
			return
		}
		out.addText("[")
		out.addEach(len(results), ",", func(i int) ([]byte, error) { return encode(results[i]) })
		out.addText("]")
	}
	field(`{"translatedText":`, func(r libreResult) ([]byte, error) { return json.Marshal(r.text) })
	if detected != nil {
		field(`,"detectedLanguage":`, func(libreResult) ([]byte, error) { return json.Marshal(detected) })
	}
	if withAlternatives {
		field(`,"alternatives":`, func(r libreResult) ([]byte, error) { return json.Marshal(append([]string{}, r.alternatives...)) })
	}
	out.addText("}\n")
	return out.pieces, out.err
}
