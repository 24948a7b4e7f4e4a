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
	chart       bool
	features    []*feature
	weights     map[string][]float64
	tables      []compile.Table // as declared
	reorderings []reordering
}

// system is the system alone, for which the settings of a run do not matter.
func (ini *mosesINI) system() (*System, error) {
	s := ini.readSystem()
	s.Config.Input.Markup = string(ini.markup())
	s.Ignored = ini.refuseUnread(mosesRunSettings)
	if ini.err != nil {
		return nil, ini.err
	}
	return s, nil
}

func (ini *mosesINI) readSystem() *System {
	r := &mosesReader{mosesINI: ini, System: newSystem(model.Moses), weights: map[string][]float64{}}
	for _, step := range []func(){r.readSearch, r.declareFeatures, r.addFeatures, r.addTables, r.readUnknowns, r.readFactors} {
		if ini.err == nil {
			step()
		}
	}
	return r.System
}

func (r *mosesReader) readSearch() {
	algorithm := r.value("search-algorithm", "0")
	if r.chart = isOneOf(algorithm.text, "3 5"); !r.chart && !isOneOf(algorithm.text, "0 1") {
		r.fail(algorithm.unsupported("search-algorithm " + algorithm.text))
	}
	// Old chart systems all say 3, for trees, which matter only to rules with source labels.
	if input := r.value("inputtype", "0"); input.text != "0" && (input.text != "2" || r.chart) && (input.text != "3" || !r.chart) {
		r.fail(input.unsupported("inputtype " + input.text + " with this search-algorithm"))
	}
	r.Config.WordPenalty = model.WordPenalty{Value: -1, Markers: r.chart}
	limit, walls := r.integer(r.value("distortion-limit", "-1"), math.MinInt32), r.isOn("monotone-at-punctuation")
	if r.Config.Glue.Closed = r.chart; !r.chart {
		r.Config.System, r.Config.Phrases = model.Phrase, &model.Phrases{DistortionLimit: max(limit, model.AnyDistortion)}
		r.Config.Input.PunctuationWalls = walls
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
	var stateless []model.FeatureGroup
	origin := r.Config.Origin
	for _, f := range r.features {
		group := model.FeatureGroup{Name: f.name, Features: r.addFeature(f)}
		if r.err != nil {
			return
		}
		r.weigh(f, group.Features)
		switch {
		case !r.truth(f.argument("tuneable", fmt.Sprint(f.kind != unknownWordPenalty))):
			origin.Hidden = append(origin.Hidden, group.Features...)
		case isOneOf(f.kind, statefulKinds):
			origin.Listed = append(origin.Listed, group)
		default:
			stateless = append(stateless, group)
		}
		r.refuseUnreadArguments(f)
	}
	origin.Listed = append(origin.Listed, stateless...)
	for _, name := range slices.Sorted(maps.Keys(r.weights)) { // those of sparse features
		if len(r.weights[name]) != 1 || !slices.ContainsFunc(r.features, func(f *feature) bool { return strings.HasPrefix(name, f.name+"_") }) {
			r.fail(fmt.Errorf("%s: there are weights for %s, which is no feature", r.path, name))
			return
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
		r.fail(f.errorf("%s has %d scores but %d weights", f.name, len(names), len(weights)))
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

// paths returns the table of each decoding path.
func (r *mosesReader) paths() (tables []int) {
	mapping := r.values("mapping")
	if len(mapping) == 0 {
		mapping = []setting{r.value("mapping", "0 T 0")}
	}
	for i, s := range mapping {
		fields, table := textio.Fields(s.text), -1
		if len(fields) == 2 && isOneOf(fields[0], "T G") {
			fields = append([]string{"0"}, fields...)
		}
		switch {
		case len(fields) == 2:
			table = slices.IndexFunc(r.tables, func(t compile.Table) bool { return t.Name == fields[1] })
		case len(fields) == 3 && fields[1] == "T":
			table = r.integer(s.with(fields[2]), 0)
		case len(fields) == 3 && fields[1] == "G":
			r.fail(s.unsupported("a generation step"))
		}
		if table < 0 || table >= len(r.tables) {
			r.fail(s.errorf("the mapping %.40q names no table", s.text))
		} else if fields[0] != fmt.Sprint(i) {
			r.fail(s.unsupported("a decoding path of several steps"))
		}
		tables = append(tables, table)
	}
	return tables
}

func (r *mosesReader) addTables() {
	paths, length := r.paths(), r.integer(r.value("max-phrase-length", fmt.Sprint(mosesMaxSpan)), 1)
	for path := 0; path < len(paths) && r.err == nil; path++ {
		t := r.tables[paths[path]]
		if path == 0 {
			r.Config.Search.TableLimit = *t.TableLimit
		}
		if *t.TableLimit == r.Config.Search.TableLimit {
			t.TableLimit = nil
		}
		span, backoff := r.integerAt("max-chart-span", path, mosesMaxSpan), r.integerAt("decoding-graph-backoff", path, 0)
		if r.chart {
			t.Dialect, t.MaxSpan, t.MaxGoalSpan = grammar.Moses, span, span
		} else {
			t.Dialect, t.MaxSpan, t.Backoff = grammar.MosesPhrase, length, backoff
		}
		for _, m := range r.reorderings {
			if t.Reorderings = append(t.Reorderings, m.ReorderingTable); !slices.Equal(m.sourceFactors, t.SourceFactors) {
				r.fail(m.unsupported("a reordering table with other input factors than " + t.Name))
			}
		}
		r.Sources.Tables = append(r.Sources.Tables, t)
	}
	if !r.chart || r.err != nil {
		return
	}
	if len(paths) != len(r.tables) || !slices.IsSorted(paths) {
		r.fail(fmt.Errorf("%s: a chart system needs a line of [mapping] for each table, in order", r.path))
	}
	goal, err := mosesGoal(r.Sources.Tables)
	if r.fail(err); goal == "" {
		r.fail(fmt.Errorf("%s: no table has a glue rule that starts with <s>", r.path))
	}
	for i := range r.Sources.Tables {
		r.Sources.Tables[i].Goal = goal
	}
}

func (r *mosesReader) readUnknowns() {
	r.Config.Copy.Drop, r.Config.Copy.Always = r.isOn("drop-unknown"), r.isOn("always-create-direct-transopt")
	label, file := r.value("non-terminals", grammar.XName), r.value("unknown-lhs", "")
	if label.text != grammar.XName {
		r.fail(label.unsupported("a default label other than X"))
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
		r.fail(delimiter.unsupported("the factor-delimiter " + delimiter.text))
	}
	factors := model.Factors{Input: max(len(r.values("input-factors")), 1)}
	for i, s := range r.values("input-factors") {
		if s.text != fmt.Sprint(i) {
			r.fail(s.unsupported("input-factors in another order than 0, 1, 2"))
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
