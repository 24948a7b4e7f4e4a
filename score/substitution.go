package score

import (
	"fmt"
	"strings"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/model"
)

// Soft matching scores each substitution of a filler into a gap by these features:
//
//	MATCH, NOMATCH    the labels are equal, or not; neither for glue or a copied word
//	subst(FILLER,GAP) one for each pair; the gap of a glue rule is GLUE
//	sparse(LHS;GAP,GAP;monotone;FILLER,FILLER)  one for each way to fill a rule
//
// Double labels have a set for each part, numbered: MATCH1, subst2(A,B).
const (
	matchName    = "MATCH"
	mismatchName = "NOMATCH"
	pairName     = "subst"
	sparseName   = "sparse"
	glueGapName  = "GLUE"
)

// glueGap stands for the label of an ordinary gap in a goal rule.
const glueGap = grammar.Goal

func isSubstitution(name string) bool {
	stem, _, _ := strings.Cut(name, "(")
	switch strings.TrimRight(stem, "12") {
	case matchName, mismatchName:
		return stem == name
	case pairName, sparseName:
		return stem != name
	}
	return false
}

// partLabel is one part of a label, with its places in the table of pair weights.
type partLabel struct {
	id          int32 // in labelPart.names
	row, column int32 // as a gap and as a filler; 0 if no weight mentions it
}

// labelPart scores one part of the labels. Single labels have just the one.
type labelPart struct {
	suffix          string
	names           grammar.Vocabulary // as features spell them
	of              []partLabel        // by the system's label
	match, mismatch float32
	bestPair        float32
	largest         float32 // of the absolute weights of pairs and sparse features
	pairs           []float32
	sparseIDs       flat.Table // 1 + a place in sparse
	sparse          []float32
}

type substitutions []labelPart

func escapeLabel(name string) string {
	if name == glueGapName {
		return name + "'"
	}
	if !strings.ContainsAny(name, "%,;()=|") {
		return name
	}
	var escaped strings.Builder
	for _, c := range []byte(name) {
		if strings.IndexByte("%,;()=|", c) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}

func newSubstitutions(w *Scorer) substitutions {
	if !w.Labeled {
		return nil
	}
	labels := w.Labels.All()
	parts := make(substitutions, 1)
	for _, name := range labels {
		if strings.Contains(name, grammar.PartSeparator) {
			parts = substitutions{{suffix: "1"}, {suffix: "2"}}
			break
		}
	}
	for i := range parts {
		p := &parts[i]
		for _, name := range labels {
			if first, second, double := strings.Cut(name, grammar.PartSeparator); double {
				name = [...]string{first, second}[i]
			}
			p.of = append(p.of, partLabel{id: p.names.Add(escapeLabel(name))})
		}
		p.match, p.mismatch = w.scaled(matchName+p.suffix), w.scaled(mismatchName+p.suffix)
		p.readPairs(w)
		p.readSparse(w)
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

func (p *labelPart) arguments(feature, kind string) (string, bool) {
	inside, ok := strings.CutPrefix(feature, kind+p.suffix+"(")
	return strings.TrimSuffix(inside, ")"), ok
}

// readPairs builds a dense table over just the labels that have weights.
func (p *labelPart) readPairs(w *Scorer) {
	type weighted struct {
		row, column int32
		weight      float32
	}
	var pairs []weighted
	rows, columns := map[int32]int32{}, map[int32]int32{}
	place := func(places map[int32]int32, id int32) int32 {
		if places[id] == 0 {
			places[id] = int32(len(places) + 1)
		}
		return places[id]
	}
	for name, weight := range w.Weights {
		if inside, ok := p.arguments(name, pairName); ok && weight != 0 {
			fillerName, gapName, _ := strings.Cut(inside, ",")
			filler, knownFiller := p.names.ID(fillerName)
			if gap, knownGap := p.gapID(gapName); knownFiller && knownGap {
				pairs = append(pairs, weighted{place(rows, gap), place(columns, filler), w.scaled(name)})
			}
		}
	}
	width := int32(len(columns) + 1)
	p.pairs = make([]float32, (len(rows)+1)*int(width))
	for _, pair := range pairs {
		p.pairs[pair.row*width+pair.column], p.bestPair = pair.weight, max(p.bestPair, pair.weight)
		p.largest = max(p.largest, pair.weight, -pair.weight)
	}
	for i := range p.of {
		label := &p.of[i]
		label.row, label.column = rows[label.id]*width, columns[label.id]
	}
}

func (p *labelPart) readSparse(w *Scorer) {
	for name, weight := range w.Weights {
		inside, ok := p.arguments(name, sparseName)
		fields := strings.Split(inside, ";")
		if !ok || weight == 0 || len(fields) != 4 {
			continue
		}
		key := orientationKey(fields[2] == orientationName(true))
		for _, label := range strings.Split(fields[0]+","+fields[1]+","+fields[3], ",") {
			id, known := p.gapID(label)
			key, ok = flat.Mix(key, uint64(id)), ok && known
		}
		if ok {
			p.sparse, p.largest = append(p.sparse, w.scaled(name)), max(p.largest, w.scaled(name), -w.scaled(name))
			*p.sparseIDs.At(key) = int32(len(p.sparse))
		}
	}
}

func orientationKey(inverted bool) uint64 {
	if inverted {
		return 2
	}
	return 1
}

func orientationName(inverted bool) string {
	if inverted {
		return "inverted"
	}
	return "monotone"
}

// fires says which features one substitution has. The gap of a goal rule counts as glueGap.
func fires(lhs, gap, filler grammar.Label) (effectiveGap grammar.Label, pair, compared bool) {
	if lhs == grammar.Goal {
		return glueGap, gap != grammar.Goal, false
	}
	return gap, true, filler != OOV
}

// Soft reports whether substitutions are scored.
func (s *Sentence) Soft() bool { return s.Match == model.Soft && s.Labeled }

// SubstitutionRange returns what filling one gap typically adds to a score, the most that
// it is likely to, and how much the filler's label can matter. All are 0 unless matching is soft.
func (s *Sentence) SubstitutionRange() (typical, high, spread float32) {
	if !s.Soft() {
		return 0, 0, 0
	}
	for i := range s.substitutions {
		p := &s.substitutions[i]
		typical += (p.match + p.mismatch) / 2
		high += max(p.match, p.mismatch, 0) + p.bestPair/2
		spread += max(p.match-p.mismatch, p.mismatch-p.match) + p.largest
	}
	return typical, high, spread
}

// Substitute returns the score of filling the gaps of a loaded rule with items of the given labels.
func (s *Sentence) Substitute(r *Rule, fillers []grammar.Label) float32 {
	var score float32
	gaps := s.GapsOf(r)
	for i := range s.substitutions {
		p := &s.substitutions[i]
		for k, filler := range fillers {
			gap, pair, compared := fires(r.LHS, gaps[k], filler)
			if !pair {
				continue
			}
			g, f := &p.of[gap], &p.of[filler]
			score += p.pairs[g.row+f.column]
			if compared && g.id == f.id {
				score += p.match
			} else if compared {
				score += p.mismatch
			}
		}
		if len(p.sparse) > 0 && s.Config.Search.SparseLabels && len(fillers) > 0 {
			score += p.sparseScore(r.LHS, gaps, fillers, s.isInverted(r))
		}
	}
	return score
}

func (s *Sentence) isInverted(r *Rule) bool {
	var want uint32
	for _, part := range s.Parts[r.Parts:r.EndParts] {
		if part.Left == 0 {
			if part.Right != want {
				return true
			}
			want++
		}
	}
	return false
}

func (p *labelPart) sparseScore(lhs grammar.Label, gaps, fillers []grammar.Label, inverted bool) float32 {
	key := flat.Mix(orientationKey(inverted), uint64(p.of[lhs].id))
	for k, gap := range gaps {
		gap, _, _ = fires(lhs, gap, fillers[k])
		key = flat.Mix(key, uint64(p.of[gap].id))
	}
	for _, filler := range fillers {
		key = flat.Mix(key, uint64(p.of[filler].id))
	}
	if id := p.sparseIDs.Get(key); id != 0 {
		return p.sparse[id-1]
	}
	return 0
}

// addSubstitutions adds the features that Substitute scores to the readout.
func (s *Sentence) addSubstitutions(r *Rule, fillers []grammar.Label) {
	gaps := s.GapsOf(r)
	for i := range s.substitutions {
		p := &s.substitutions[i]
		for k, filler := range fillers {
			gap, pair, compared := fires(r.LHS, gaps[k], filler)
			if !pair {
				continue
			}
			name := p.appendLabels(p.open(s.spelling[:0], pairName), fillers[k:k+1])
			s.addSpelled(append(p.appendGap(append(name, ','), gap), ')'), 1)
			if compared && p.of[gap].id == p.of[filler].id {
				s.addSpelled(append(append(s.spelling[:0], matchName...), p.suffix...), 1)
			} else if compared {
				s.addSpelled(append(append(s.spelling[:0], mismatchName...), p.suffix...), 1)
			}
		}
		if !s.Config.Search.SparseLabels || len(fillers) == 0 {
			continue
		}
		name := p.names.Append(p.open(s.spelling[:0], sparseName), p.of[r.LHS].id)
		for k, gap := range gaps {
			if name = append(name, ";,"[min(k, 1)]); r.LHS == grammar.Goal && gap != grammar.Goal {
				name = append(name, glueGapName...)
			} else {
				name = p.appendLabels(name, gaps[k:k+1])
			}
		}
		name = append(append(append(name, ';'), orientationName(s.isInverted(r))...), ';')
		s.addSpelled(append(p.appendLabels(name, fillers), ')'), 1)
	}
}

func (p *labelPart) open(name []byte, kind string) []byte {
	return append(append(append(name, kind...), p.suffix...), '(')
}

func (p *labelPart) appendGap(name []byte, gap grammar.Label) []byte {
	if gap == glueGap {
		return append(name, glueGapName...)
	}
	return p.names.Append(name, p.of[gap].id)
}

func (p *labelPart) appendLabels(name []byte, labels []grammar.Label) []byte {
	for k, label := range labels {
		if k > 0 {
			name = append(name, ',')
		}
		name = p.names.Append(name, p.of[label].id)
	}
	return name
}
