package compat

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

// mosesMaxSpan is Moses's default both for a rule's span and for a phrase's length.
const mosesMaxSpan = 20

type mosesReader struct {
	*mosesINI
	*System
	files       *files
	chart       bool
	features    []*feature
	weights     map[string][]float64
	tables      []compile.Table // as declared
	reorderings []reordering
}

// system is the system alone, for which the settings of a run do not matter.
func (ini *mosesINI) system(named *files) (*System, error) {
	s := ini.readSystem(named)
	s.Config.Input.Markup = string(ini.markup())
	s.Ignored = ini.refuseUnread(mosesRunSettings)
	if err := ini.err(); err != nil {
		return nil, err
	}
	return s, nil
}

func (ini *mosesINI) readSystem(named *files) *System {
	r := &mosesReader{mosesINI: ini, System: newSystem(model.Moses), files: named, weights: map[string][]float64{}}
	r.readSearch()
	r.declareFeatures()
	r.addFeatures()
	r.addTables()
	r.readUnknowns()
	r.readFactors()
	return r.System
}

func (r *mosesReader) readSearch() {
	algorithm := r.value("search-algorithm", "0")
	r.chart = isOneOf(algorithm.text, "3 5 6 7 8 9")
	if !isOneOf(algorithm.text, "0 1 3 5") {
		r.fail(algorithm.unsupported("search-algorithm "+algorithm.text, "use 0 for phrase pairs, or 3 for rules with no source syntax"))
	}
	// Old chart systems all say 3, for trees, which matter only to rules with source labels.
	if input := r.value("inputtype", "0"); input.text != "0" && (input.text != "2" || r.chart) && (input.text != "3" || !r.chart) {
		r.fail(input.unsupported("inputtype "+input.text+" with this search-algorithm", "use 0, and give stele decode text or, with --lattices, lattices"))
	}
	r.Config.WordPenalty = model.WordPenalty{Value: -1, Markers: r.chart}
	r.Config.Glue.Closed, r.Config.Search.MBRScale = r.chart, 1
	limit, walls := r.integer(r.value("distortion-limit", "-1"), math.MinInt32), r.isOn("monotone-at-punctuation")
	if r.chart {
		return
	}
	r.Config.System, r.Config.Input.PunctuationWalls = model.Phrase, walls
	r.Config.Phrases = &model.Phrases{DistortionLimit: max(limit, model.AnyDistortion), FinalJump: r.isOn("early-distortion-cost")}
	r.readMBR()
}

func (r *mosesReader) readMBR() {
	size, text := r.integer(r.value("mbr-size", "200"), 1), r.value("mbr-scale", "1")
	scale, err := text.number(text.text)
	r.fail(err)
	if scale < 0 || size > model.MaxMBR {
		r.fail(text.unsupported(fmt.Sprintf("a negative mbr-scale, or an mbr-size above %d,", model.MaxMBR), "choose another"))
	}
	r.Config.Search.MBRScale = max(scale, math.SmallestNonzeroFloat32) // 0 would stand for the default
	if r.isOn("minimum-bayes-risk") {
		r.Config.Search.MBR = size
	}
}

func (r *mosesReader) declareFeatures() {
	if r.find("feature") == nil {
		r.declareOldStyle()
	}
	for _, s := range slices.Concat(r.values("feature"), r.values("feature-add")) {
		r.declare(s)
	}
	for _, s := range r.values("feature-overwrite") {
		name := append(textio.Fields(s.text), "")[0]
		if at := slices.IndexFunc(r.features, func(f *feature) bool { return f.name == name }); at >= 0 {
			r.setArguments(r.features[at], s)
		} else {
			r.fail(s.errorf("there is no feature %s to overwrite", name))
		}
	}
	for _, s := range slices.Concat(r.values("weight-add"), r.values("weight"), r.values("weight-overwrite")) {
		r.readWeights(s)
	}
}

// readWeights reads "Name= 1 2 Other= 3". An x keeps the weight that was there.
func (r *mosesReader) readWeights(s setting) {
	var name string
	var earlier []float64
	for _, field := range textio.Fields(s.text) {
		switch next, isName := strings.CutSuffix(field, "="); {
		case isName:
			name, earlier, r.weights[next] = next, r.weights[next], nil
		case name == "":
			r.fail(s.errorf("expected a feature's name, =, a blank and its weights, not %.60q", s.text))
		case field == "x" && len(r.weights[name]) < len(earlier):
			r.weights[name] = append(r.weights[name], earlier[len(r.weights[name])])
		default:
			weight, err := s.number(field)
			r.weights[name] = append(r.weights[name], weight)
			r.fail(err)
		}
	}
}

func (r *mosesReader) addFeatures() {
	if file := r.value("weight-file", ""); file.text != "" {
		path, err := file.find(file.text)
		if r.fail(err); err == nil {
			r.fail(r.addWeights(path))
		}
	}
	r.Config.Copy.Feature, r.Config.Copy.Value = "", unknownWordValue
	var stateful, stateless []model.FeatureGroup
	origin := r.Config.Origin
	for _, f := range r.features {
		group := model.FeatureGroup{Name: f.name, Features: r.addFeature(f)}
		if group.Features == nil { // it is refused, so its weights and arguments say nothing more
			delete(r.weights, f.name)
			continue
		}
		r.weigh(f, group.Features)
		if !r.truth(f.argument("tuneable", fmt.Sprint(f.kind != unknownWordPenalty))) {
			origin.Hidden = append(origin.Hidden, group.Features...)
			group.Features = nil
		}
		if isOneOf(f.kind, statefulKinds) {
			stateful = append(stateful, group)
		} else {
			stateless = append(stateless, group)
		}
		r.refuseUnreadArguments(f)
	}
	r.shown = slices.Concat(stateful, stateless)
	origin.Listed = slices.DeleteFunc(slices.Clone(r.shown), func(g model.FeatureGroup) bool { return g.Features == nil })
	for _, name := range slices.Sorted(maps.Keys(r.weights)) { // those of sparse features
		if len(r.weights[name]) != 1 || !slices.ContainsFunc(r.features, func(f *feature) bool { return strings.HasPrefix(name, f.name+"_") }) {
			r.fail(fmt.Errorf("%s: there are weights for %s, which is no feature; remove them", r.path, name))
			continue
		}
		r.Sources.Weights[name] = r.weights[name][0]
	}
}

func (r *mosesReader) weigh(f *feature, names []string) {
	weights := r.weights[f.name]
	if delete(r.weights, f.name); weights == nil && f.kind == unknownWordPenalty {
		weights = []float64{1}
	}
	if len(weights) != len(names) {
		r.fail(f.errorf("%s has %d scores but %d weights; give it one for each score in [weight]", f.name, len(names), len(weights)))
		return
	}
	for i, name := range names {
		r.Sources.Weights[name] = weights[i] * mosesScale(r.Sources.LMEntries, name)
	}
}

// mosesScale returns the factor from a feature's value to Moses's, which has LM scores in base e.
func mosesScale(lms []model.LM, feature string) float64 {
	if slices.ContainsFunc(lms, func(entry model.LM) bool { return entry.Feature == feature }) {
		return math.Ln10
	}
	return 1
}

func (r *mosesReader) readUnknowns() {
	r.Config.Copy.Drop, r.Config.Copy.Always = r.isOn("drop-unknown"), r.isOn("always-create-direct-transopt")
	label, file := r.value("non-terminals", grammar.XName), r.value("unknown-lhs", "")
	if label.text != grammar.XName {
		r.fail(label.unsupported("a default label other than X", "rename the label to X in the tables"))
	}
	if r.Config.Copy.Label = label.text; file.text == "" || !r.chart {
		return
	}
	path, err := file.find(file.text)
	if r.fail(err); err == nil {
		pairs, err := readPairs(path)
		r.fail(err)
		r.fail(r.setCopyLabels(pairs))
	}
}

func (r *mosesReader) readFactors() {
	if delimiter := r.value("factor-delimiter", model.FactorSeparator); !isOneOf(delimiter.text, model.FactorSeparator+" none") {
		r.fail(delimiter.unsupported("the factor-delimiter "+delimiter.text, "remove it, and join factors with | in the tables and the input"))
	}
	factors := model.Factors{Input: max(len(r.values("input-factors")), 1)}
	for i, s := range r.values("input-factors") {
		if s.text != fmt.Sprint(i) {
			r.fail(s.unsupported("input-factors in another order than 0, 1, 2", "renumber the factors in the order that the input has them"))
		}
	}
	for _, s := range r.values("output-factors") {
		factors.Output = append(factors.Output, r.integer(s, 0))
	}
	if factors.Input > 1 || !factors.Output.Within(nil) ||
		slices.ContainsFunc(r.Sources.Tables, func(t compile.Table) bool { return len(t.SourceFactors)+len(t.TargetFactors) > 0 }) {
		r.Config.Factors = &factors
	}
}
