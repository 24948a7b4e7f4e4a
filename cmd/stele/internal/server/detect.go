package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/model"
)

// A language is detected by the models themselves, so any language that is
// served can be. Each translates the start of the text. A model changes most
// words of its source language. It copies most words of its target language,
// and its language model knows them.

const sampleCharacters = 200

type detection struct {
	Confidence float64 `json:"confidence"` // from 0 to 100
	Language   string  `json:"language"`
}

func (c *call) detectLibre() (net.Buffers, error) {
	asked, err := c.parseLibre()
	if err != nil {
		return nil, err
	}
	if !c.models.all[0].hasLanguages() {
		return nil, c.models.errNoModel(model.Languages{})
	}
	found, err := c.detect(sampleOf(asked.Q.texts), c.models.all)
	if err != nil {
		return nil, err
	}
	found = append(found[:1], slices.DeleteFunc(found[1:], func(d detection) bool { return d.Confidence == 0 })...)
	out := c.newReply()
	out.add(json.Marshal(found))
	return out.pieces, out.err
}

func sampleOf(texts []string) string {
	return strings.Join(strings.Fields(fmt.Sprintf("%.*s", sampleCharacters, strings.TrimSpace(strings.Join(texts, " ")))), " ")
}

// detect ranks the languages of the models, the likeliest first, and in a tie the sources.
func (c *call) detect(sample string, models []*served) ([]detection, error) {
	var sources, targets []detection
	for _, m := range models {
		err := c.translate(m, []string{sample}, c.server.config.Options, func(result *stele.Result) error {
			changed := changedShare(sample, result.Text())
			// Squared, since a language model knows half the tokens of many a language that is not its own.
			known := 1 - 0.8*unknownShare(&result.Hypotheses[0])
			copied := (1 - changed) * known * known
			if !strings.ContainsFunc(sample, unicode.IsLetter) {
				copied = 0
			}
			sources = append(sources, detection{math.Round(100 * changed), m.Languages().Source})
			targets = append(targets, detection{math.Round(100 * copied), m.Languages().Target})
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	// A language counts with the model that it suits best as a source, or else with the one that it suits least as a target.
	likelier := func(a, b detection) int { return cmp.Compare(b.Confidence, a.Confidence) }
	slices.SortStableFunc(sources, likelier)
	slices.SortStableFunc(targets, func(a, b detection) int { return likelier(b, a) })
	var ranked []detection
	for _, d := range slices.Concat(sources, targets) {
		if !slices.ContainsFunc(ranked, func(other detection) bool { return other.Language == d.Language }) {
			ranked = append(ranked, d)
		}
	}
	slices.SortStableFunc(ranked, likelier)
	return ranked, nil
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}

// changedShare is the share of a text's words that its translation lacks. A
// copied word with a capital may be a name, which tells nothing, and is left out.
func changedShare(text, translation string) float64 {
	output := wordsOf(strings.ToLower(translation))
	var changed, copied float64
	for _, word := range wordsOf(text) {
		first, _ := utf8.DecodeRuneInString(word)
		switch {
		case !slices.Contains(output, strings.ToLower(word)):
			changed++
		case !unicode.IsUpper(first):
			copied++
		}
	}
	return changed / max(changed+copied, 1)
}

// unknownShare is the share of a translation's tokens that the language model lacks, where the model counts them.
func unknownShare(h *stele.Hypothesis) float64 {
	for _, feature := range h.Features {
		if feature.Name == "LanguageModel_OOV" {
			return min(feature.Value/float64(max(len(strings.Fields(h.Tokens)), 1)), 1)
		}
	}
	return 0
}
