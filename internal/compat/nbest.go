package compat

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

// peerDigits is the precision of Moses's and cdec's numbers.
const peerDigits = 6

// NBestFormat writes n-best lists as another decoder does.
type NBestFormat struct {
	decoder                  model.Decoder
	config                   *model.Config
	unlabelled, withoutLinks bool
}

// NewNBestFormat returns a decoder's format for a model. If the model comes from
// that decoder, its features have the names, order and values that they have
// there. Any other model's keep their own, so that its weights fit them.
func NewNBestFormat(decoder model.Decoder, m *stele.Model) (*NBestFormat, error) {
	config := m.Config()
	if config.Origin == nil || config.Origin.Decoder != decoder {
		config.Origin, config.LMs = &model.Origin{Decoder: decoder}, nil
		for _, score := range m.Scores() {
			if name := score.Name; decoder != model.Cdec && !score.Optional {
				config.Origin.Listed = append(config.Origin.Listed, model.FeatureGroup{Name: name, Features: []string{name}})
			}
		}
	}
	return &NBestFormat{decoder: decoder, config: &config}, decoder.Validate()
}

// Append appends a line for each hypothesis. Its links, if it has any, are one more field.
func (f *NBestFormat) Append(out []byte, r *stele.Result) []byte {
	for i := range r.Hypotheses {
		h := &r.Hypotheses[i]
		out = append(append(AppendID(out, r), " ||| "...), EscapeField(h.Text)...)
		out = f.AppendFeatures(append(out, " |||"...), h.Features)
		if out = f.appendNumber(append(out, " ||| "...), h.Score); h.Links != nil && !f.withoutLinks {
			out = f.appendLinks(append(out, " ||| "...), r, h)
		}
		out = append(out, '\n')
	}
	return out
}

// AppendFeatures appends the features of one hypothesis, each name and value after a blank.
func (f *NBestFormat) AppendFeatures(out []byte, features stele.Features) []byte {
	sparse := slices.Clone(features)
	take := func(name string) (value float64) {
		if at := slices.IndexFunc(sparse, func(f stele.Feature) bool { return f.Name == name }); at >= 0 {
			value = sparse[at].Value
			sparse = slices.Delete(sparse, at, at+1)
		}
		return value
	}
	for _, name := range f.config.Origin.Hidden {
		take(name)
	}
	for _, group := range f.config.Origin.Listed {
		if !f.unlabelled {
			out = append(append(append(out, ' '), group.Name...), '=')
		}
		for _, name := range group.Features {
			out = f.appendValue(out, name, take(name))
		}
		sparse = slices.DeleteFunc(sparse, func(feature stele.Feature) bool {
			owned := f.decoder == model.Moses && strings.HasPrefix(feature.Name, group.Name+"_") && !f.isListed(feature.Name)
			if owned {
				out = f.appendSparse(out, feature)
			}
			return owned
		})
	}
	for _, feature := range sparse {
		out = f.appendSparse(out, feature)
	}
	return out
}

func (f *NBestFormat) isListed(name string) bool {
	return slices.ContainsFunc(f.config.Origin.Listed, func(g model.FeatureGroup) bool { return slices.Contains(g.Features, name) })
}

func (f *NBestFormat) appendSparse(out []byte, feature stele.Feature) []byte {
	return f.appendValue(append(append(append(out, ' '), feature.Name...), '='), feature.Name, feature.Value)
}

func (f *NBestFormat) appendValue(out []byte, name string, value float64) []byte {
	if f.decoder == model.Moses {
		out, value = append(out, ' '), value*mosesScale(f.config.LMs, name)
	}
	return f.appendNumber(out, value)
}

func (f *NBestFormat) appendNumber(out []byte, value float64) []byte {
	if f.decoder == model.Joshua {
		return strconv.AppendFloat(out, value, 'f', 3, 64)
	}
	return strconv.AppendFloat(out, value, 'g', peerDigits, 64)
}

// appendLinks counts as the decoder does: Moses's chart has <s> and </s> as words, linked to themselves.
func (f *NBestFormat) appendLinks(out []byte, r *stele.Result, h *stele.Hypothesis) []byte {
	first, links := 0, h.Links
	if f.decoder == model.Moses && f.config.Phrases == nil {
		first, links = 1, slices.Concat([]stele.Link{{Source: -1, Target: -1}}, links, []stele.Link{{Source: len(r.Source), Target: len(textio.Fields(h.Tokens))}})
	}
	for i, link := range links {
		if i > 0 {
			out = append(out, ' ')
		}
		out = fmt.Appendf(out, "%d-%d", link.Source+first, link.Target+first)
	}
	return out
}
