package translate

import (
	"slices"
	"strings"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/decode"
	"github.com/stele-mt/stele/internal/learnt"
	"github.com/stele-mt/stele/internal/search"
	"github.com/stele-mt/stele/internal/text"
)

// usesLearnt reports whether what the model has learnt takes part.
func (t Translator) usesLearnt(o *search.Options) bool {
	return !t.Learnt.IsEmpty() && !o.IgnoreLearnt && !o.Input.Lattices
}

// Recalls reports whether a learnt target can be the output. It is raw text if the model's output is.
func (t Translator) Recalls(o *search.Options) bool {
	return t.usesLearnt(o) && (!o.Tokenized || t.Decoder.Model.Config.Text.Target == "")
}

// recallSentences gives the sentences of a line their learnt translations, and returns those by their text.
func (t Translator) recallSentences(line *text.Line) (byText map[string]learnt.Recalled) {
	if len(line.Sentences) == 1 && !line.HasFrame() {
		return nil
	}
	byText = map[string]learnt.Recalled{}
	line.Recall(func(source string) (string, bool) {
		r, ok := t.Learnt.Recall(source)
		if ok {
			byText[r.Text] = r
		}
		return r.Text, ok
	})
	return byText
}

// recalled returns a learnt translation of some words as their one hypothesis, which is a single rule.
func (t Translator) recalled(r learnt.Recalled, words []string, o *search.Options) []decode.Hypothesis {
	if r.Tokens == nil {
		r.Tokens = t.Codec.TargetTokens(r.Text)
	}
	h := decode.Hypothesis{Text: r.Text, Tokens: strings.Join(r.Tokens, " "), Features: decode.Features{{Name: feature.LearntExact, Value: 1}}}
	h.Score, _ = t.Decoder.Model.Weights.Of(feature.LearntExact)
	if o.Links {
		h.Links = slices.DeleteFunc(append([]feature.Link{}, r.Links...), func(l feature.Link) bool { return l.Source >= len(words) })
	}
	if o.Tree {
		rule := &decode.Tree{Label: decode.LearntLabel, End: len(words), Source: elementsOf(words), Target: elementsOf(r.Tokens)}
		gap := []decode.Element{{Gap: 1, Label: grammar.XName}}
		h.Tree = &decode.Tree{Label: grammar.GoalName, End: len(words), Source: gap, Target: gap, Children: []*decode.Tree{rule}}
	}
	return []decode.Hypothesis{h}
}

func elementsOf(words []string) []decode.Element {
	elements := make([]decode.Element, len(words))
	for i, word := range words {
		elements[i].Word = word
	}
	return elements
}
