package compat

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

// oldStyle turns the sections of a moses.ini from before 2013 into features, with the names and weights that Moses gives them.
type oldStyle struct {
	*mosesReader
	left map[string][]setting // the weights not yet taken, by section
}

func (r *mosesReader) declareOldStyle() {
	o := oldStyle{r, map[string][]setting{}}
	for name := range strings.FieldsSeq("weight-l weight-d weight-p weight-w weight-u weight-t") {
		for _, line := range r.values(name) {
			for _, weight := range textio.Fields(line.text) {
				o.left[name] = append(o.left[name], line.with(weight))
			}
		}
	}
	// Old chart systems were tuned with these two features in base 10.
	base, start := 1.0, setting{file: r.path, line: 1}
	if r.chart {
		base = math.Ln10
	}
	for i, s := range r.values("lmodel-file") {
		if fields := o.fields(s, 4, "type, factor, order and file"); fields != nil {
			kind := cmp.Or(map[string]string{"0": "SRILM", "1": "IRSTLM", "8": "KENLM", "9": "KENLM"}[fields[0]], "lmodel-type-"+fields[0])
			unknown := min(r.integerAt("lmodel-oov-feature", i, 0), 1)
			o.add(s, fmt.Sprintf("%s factor=%s order=%s path=%s oov-feature=%d", kind, fields[1], fields[2], fields[3], unknown), "weight-l", 1+unknown, base)
		}
	}
	if len(o.left["weight-d"]) > 0 && r.chart {
		o.left["weight-d"] = o.left["weight-d"][1:]
	} else if len(o.left["weight-d"]) > 0 {
		o.add(start, "Distortion", "weight-d", 1, 1)
	}
	for _, s := range r.values("distortion-file") {
		if fields := o.fields(s, 4, "factors, type, number of scores and file"); fields != nil {
			source, target, _ := strings.Cut(fields[0], "-")
			line := fmt.Sprintf("LexicalReordering type=%s input-factor=%s output-factor=%s num-features=%s path=%s", fields[1], source, cmp.Or(target, "0"), fields[2], fields[3])
			o.add(s, line, "weight-d", r.integer(s.with(fields[2]), 1), 1)
		}
	}
	if len(o.left["weight-p"]) > 0 {
		o.add(start, "PhrasePenalty", "weight-p", 1, 1)
	}
	o.add(start, "WordPenalty", "weight-w", 1, base)
	o.add(start, "UnknownWordPenalty", "weight-u", min(len(o.left["weight-u"]), 1), 1)
	o.addTables()
	for _, s := range r.sections {
		if extra := o.left[s.text]; len(extra) > 0 {
			r.fail(extra[0].errorf("[%s] has more weights than there are scores", s.text))
		}
	}
}

func (o *oldStyle) addTables() {
	limits := len(o.values("ttable-limit"))
	for i, s := range o.values("ttable-file") {
		fields := o.fields(s, 5, "type, source factors, target factors, number of scores and file")
		if fields == nil {
			return
		}
		kind := map[string]string{"0": memoryTable, "6": memoryTable, "1": "PhraseDictionaryBinary", "2": "PhraseDictionaryOnDisk", "12": "PhraseDictionaryCompact"}[fields[0]]
		line := fmt.Sprintf("%s input-factor=%s output-factor=%s num-features=%s path=%s table-limit=%d", cmp.Or(kind, "ttable-type-"+fields[0]),
			fields[1], fields[2], fields[3], fields[4], o.integerAt("ttable-limit", max(min(i, limits-1), 0), model.DefaultTableLimit))
		o.add(s, line, "weight-t", o.integer(s.with(fields[3]), 1), 1)
	}
}

func (o *oldStyle) fields(s setting, count int, what string) []string {
	fields := textio.Fields(s.text)
	if len(fields) < count {
		o.fail(s.errorf("expected %s, not %.60q", what, s.text))
		return nil
	}
	return fields
}

// add declares a feature with the next weights of a section, each divided by base.
func (o *oldStyle) add(s setting, line, section string, count int, base float64) {
	f := o.declare(s.with(line))
	if count > len(o.left[section]) {
		o.fail(s.errorf("[%s] has too few weights for %s", section, f.name))
		o.weights[f.name], o.left[section] = make([]float64, min(count, maxScores)), nil // so that this is said once
		return
	}
	for _, weight := range o.left[section][:count] {
		value, err := weight.number(weight.text)
		o.fail(err)
		o.weights[f.name] = append(o.weights[f.name], value/base)
	}
	o.left[section] = o.left[section][count:]
}
