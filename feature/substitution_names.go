package feature

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/model"
)

// This file spells the names of Substitution's features, and reads the names in the
// weights back into tables, so that a search finds a feature by its labels' ids.

const (
	matchName    = "MATCH"
	mismatchName = "NOMATCH"
	pairName     = "subst"
	ruleName     = "sparse"
	glueGapName  = "GLUE"
	punctuation  = "%,;()=|"
)

func isSubstitution(name string) bool {
	stem, _, _ := strings.Cut(name, "(")
	switch strings.TrimRight(stem, "12") {
	case matchName, mismatchName:
		return stem == name
	case pairName, ruleName:
		return stem != name
	}
	return false
}

func partSuffixes(labels *grammar.Vocabulary) []string {
	if slices.ContainsFunc(labels.All(), func(name string) bool { return strings.Contains(name, grammar.PartSeparator) }) {
		return []string{"1", "2"}
	}
	return []string{""}
}

// needsApostrophe reports whether a grammar's label would read as one of the names that features give a meaning.
func needsApostrophe(label string) bool {
	stem := strings.TrimRight(label, "'")
	return stem == glueGapName || stem == grammar.UnknownName || label == grammar.GoalName
}

// spellLabel returns a grammar's label as it stands in a feature's name.
func spellLabel(label string) string {
	if needsApostrophe(label) {
		return label + "'"
	}
	if !strings.ContainsAny(label, punctuation) {
		return label
	}
	var spelled strings.Builder
	for _, c := range []byte(label) {
		if strings.IndexByte(punctuation, c) >= 0 {
			fmt.Fprintf(&spelled, "%%%02X", c)
		} else {
			spelled.WriteByte(c)
		}
	}
	return spelled.String()
}

// readLabel undoes spellLabel. The gap of a glue rule is empty.
func readLabel(spelled string) string {
	if spelled == glueGapName {
		return ""
	}
	if label, cut := strings.CutSuffix(spelled, "'"); cut && needsApostrophe(label) {
		return label
	}
	if label, err := url.PathUnescape(spelled); err == nil {
		return label
	}
	return spelled
}

// partLabel is one part of a label, with its places in the table of pairs.
type partLabel struct {
	id          int32 // in labelPart.names
	row, column int32 // as a gap and as a filler; 0 if no weight mentions it
}

// labelPart holds the features of one part of the labels. Single labels have just the one.
type labelPart struct {
	of              []partLabel // by label
	pairs           []ID        // a dense table over just the labels that have weights
	match, mismatch ID
	rules           flat.Table // IDs
	hasRuleWeights  bool

	suffix   string
	names    grammar.Vocabulary // as features spell them
	bestPair float32
	largest  float32 // of the absolute weights in pairs and rules
}

func newLabelParts(labels *grammar.Vocabulary, v *Values) []labelPart {
	suffixes := partSuffixes(labels)
	parts := make([]labelPart, len(suffixes))
	for i := range parts {
		p := &parts[i]
		p.suffix, p.match, p.mismatch = suffixes[i], v.ID(matchName+suffixes[i]), v.ID(mismatchName+suffixes[i])
		for label, name := range labels.All() {
			if first, second, double := strings.Cut(name, grammar.PartSeparator); double {
				name = [...]string{first, second}[i]
			}
			if label := grammar.Label(label); label != grammar.Goal && label != grammar.Unknown {
				name = spellLabel(name)
			}
			p.of = append(p.of, partLabel{id: p.names.Add(name)})
		}
		p.readPairs(v)
		p.readRules(v)
	}
	return parts
}

// gapID is p.names.ID for the label of a gap.
func (p *labelPart) gapID(name string) (int32, bool) {
	if name == glueGapName {
		return p.of[glueGap].id, true
	}
	return p.names.ID(name)
}

// eachWeighted calls visit with the name and the arguments of each feature of a kind that has a weight.
func eachWeighted(weights model.Weights, kind string, visit func(name, arguments string)) {
	for name, weight := range weights {
		if inside, ok := strings.CutPrefix(name, kind+"("); ok && weight != 0 {
			visit(name, strings.TrimSuffix(inside, ")"))
		}
	}
}

func (p *labelPart) readPairs(v *Values) {
	type weighted struct {
		row, column int32
		id          ID
	}
	var pairs []weighted
	rows, columns := map[int32]int32{}, map[int32]int32{}
	place := func(places map[int32]int32, id int32) int32 {
		if places[id] == 0 {
			places[id] = int32(len(places) + 1)
		}
		return places[id]
	}
	eachWeighted(v.Weights.ByName, pairName+p.suffix, func(name, arguments string) {
		fillerName, gapName, _ := strings.Cut(arguments, ",")
		filler, knownFiller := p.names.ID(fillerName)
		gap, knownGap := p.gapID(gapName)
		if knownFiller && knownGap {
			pairs = append(pairs, weighted{place(rows, gap), place(columns, filler), v.ID(name)})
		}
	})
	width := int32(len(columns) + 1)
	p.pairs = make([]ID, (len(rows)+1)*int(width))
	for _, pair := range pairs {
		weight := v.Scaled(pair.id)
		p.pairs[pair.row*width+pair.column] = pair.id
		p.bestPair, p.largest = max(p.bestPair, weight), max(p.largest, weight, -weight)
	}
	for i := range p.of {
		label := &p.of[i]
		label.row, label.column = rows[label.id]*width, columns[label.id]
	}
}

func (p *labelPart) readRules(v *Values) {
	eachWeighted(v.Weights.ByName, ruleName+p.suffix, func(name, arguments string) {
		fields := strings.Split(arguments, ";")
		if len(fields) != 4 {
			return
		}
		key := orderKey(fields[2] == orderName(true))
		for label := range strings.SplitSeq(fields[0]+","+fields[1]+","+fields[3], ",") {
			id, known := p.gapID(label)
			if !known {
				return
			}
			key = flat.Mix(key, uint64(id))
		}
		id := v.ID(name)
		*p.rules.At(key) = int32(id)
		p.hasRuleWeights, p.largest = true, max(p.largest, v.Scaled(id), -v.Scaled(id))
	})
}

func orderName(inverted bool) string {
	if inverted {
		return "inverted"
	}
	return "monotone"
}

// appendLabel appends a label after the mark that separates it from what came before.
func (p *labelPart) appendLabel(name []byte, mark byte, label grammar.Label, isGlueGap bool) []byte {
	name = append(name, mark)
	if isGlueGap {
		return append(name, glueGapName...)
	}
	return p.names.Append(name, p.of[label].id)
}

func (p *labelPart) appendPairName(name []byte, filler, gap grammar.Label) []byte {
	name = p.appendLabel(append(append(name, pairName...), p.suffix...), '(', filler, false)
	return append(p.appendLabel(name, ',', gap, gap == glueGap), ')')
}

func (p *labelPart) appendRuleName(name []byte, a *Application, inverted bool) []byte {
	name = p.appendLabel(append(append(name, ruleName...), p.suffix...), '(', a.LHS, false)
	for k, gap := range a.Gaps {
		name = p.appendLabel(name, ";,"[min(k, 1)], gap, a.LHS == grammar.Goal && gap != grammar.Goal)
	}
	name = append(append(name, ';'), orderName(inverted)...)
	for k, filler := range a.Fillers {
		name = p.appendLabel(name, ";,"[min(k, 1)], grammar.Label(filler.State), false)
	}
	return append(name, ')')
}

// SubstitutionWeights are the weights of soft matching for one part of the labels.
type SubstitutionWeights struct {
	Match    float64      `json:"match"`
	Mismatch float64      `json:"mismatch"`
	Pairs    []PairWeight `json:"pairs"`
}

// PairWeight is the weight of putting one label into a gap of another. The gap of a glue rule is empty.
type PairWeight struct {
	Filler string  `json:"filler"`
	Gap    string  `json:"gap"`
	Weight float64 `json:"weight"`
}

// ByPart picks the feature's weights out of a model's, for each part of the labels.
func (s *Substitution) ByPart(weights model.Weights) (parts []SubstitutionWeights) {
	for _, suffix := range partSuffixes(s.Labels) {
		pairs := []PairWeight{}
		eachWeighted(weights, pairName+suffix, func(name, arguments string) {
			filler, gap, _ := strings.Cut(arguments, ",")
			pairs = append(pairs, PairWeight{readLabel(filler), readLabel(gap), weights[name]})
		})
		slices.SortFunc(pairs, func(a, b PairWeight) int {
			return cmp.Or(cmp.Compare(a.Gap, b.Gap), cmp.Compare(a.Filler, b.Filler), cmp.Compare(a.Weight, b.Weight))
		})
		parts = append(parts, SubstitutionWeights{weights[matchName+suffix], weights[mismatchName+suffix], pairs})
	}
	return parts
}
