package hrscfg

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/tree"
	"github.com/stele-mt/stele/train/corpus"
)

// twin is the slow, obvious trainer. It spells rules as strings, tests every
// pair of spans, takes roles from the bindings of pairs, and lists every derivation.
type twin struct {
	text    *corpus.Parallel
	options Options
	parts   map[string]map[int]bool // where each rule or emission is extracted
	counts  map[string]float64      // of emissions, and of their nonterminals
}

// box is a phrase pair: source from i up to j, target from k up to l.
type box struct{ i, j, k, l int }

type derivation struct {
	rules   []string
	emitted float64
}

func (w *twin) boxes(n int) (boxes []box) {
	source, target := len(w.text.Source.Sentence(n)), len(w.text.Target.Sentence(n))
	for i := range source {
		for j := i + 1; j <= source; j++ {
			for k := range target {
				for l := k + 1; l <= target; l++ {
					inside, crossing := false, false
					for _, link := range w.text.Links[n] {
						a, b := i <= int(link.Source) && int(link.Source) < j, k <= int(link.Target) && int(link.Target) < l
						inside, crossing = inside || a && b, crossing || a != b
					}
					if inside && !crossing {
						boxes = append(boxes, box{i, j, k, l})
					}
				}
			}
		}
	}
	return boxes
}

func (w *twin) labels(n int, b box) []string {
	if w.options.Trees == nil {
		return []string{"X"}
	}
	var c tree.Chart
	c.Load(w.options.Trees[n], len(w.text.Source.Sentence(n)), w.options.TreeLabels)
	return c.AppendNames(nil, b.i, b.j)
}

func roles(b box, all []box) (roles []string) {
	if slices.ContainsFunc(all, func(o box) bool { return o.i == b.j && o.l == b.k }) {
		roles = append(roles, "^L")
	}
	if slices.ContainsFunc(all, func(o box) bool { return o.j == b.i && o.k == b.l }) {
		roles = append(roles, "^R")
	}
	if roles == nil {
		return []string{""}
	}
	return roles
}

// eachBinary visits every binary rule that splits a pair.
func (w *twin) eachBinary(n int, b box, all []box, visit func(left, right box, leftName, rightName string)) {
	for _, left := range all {
		for _, right := range all {
			monotone, swap := left.k == b.k && left.l == right.k && right.l == b.l, right.k == b.k && right.l == left.k && left.l == b.l
			if left.i != b.i || left.j != right.i || right.j != b.j || !monotone && !swap {
				continue
			}
			for _, first := range w.labels(n, left) {
				for _, second := range w.labels(n, right) {
					if monotone {
						visit(left, right, first, second)
					} else {
						visit(left, right, first+"^L", second+"^R")
					}
				}
			}
		}
	}
}

func (w *twin) emission(n int, b box, lhs string) string {
	return fmt.Sprint(lhs, " emits ", w.text.Source.Sentence(n)[b.i:b.j], w.text.Target.Sentence(n)[b.k:b.l])
}

func (w *twin) whole(n int) box {
	return box{0, len(w.text.Source.Sentence(n)), 0, len(w.text.Target.Sentence(n))}
}

// newTwin needs a number of pairs that the parts divide.
func newTwin(text *corpus.Parallel, options Options) *twin {
	w := &twin{text, options, map[string]map[int]bool{}, map[string]float64{}}
	for n := range text.Len() {
		note := func(rule string) {
			if w.parts[rule] == nil {
				w.parts[rule] = map[int]bool{}
			}
			w.parts[rule][w.partOf(n)] = true
		}
		all := w.boxes(n)
		for _, b := range all {
			for _, role := range roles(b, all) {
				for _, label := range w.labels(n, b) {
					note(label + role + " ->")
					note(w.emission(n, b, label+role))
					w.counts[w.emission(n, b, label+role)]++
					w.counts[label+role]++
					w.eachBinary(n, b, all, func(_, _ box, left, right string) { note(label + role + " -> " + left + " " + right) })
				}
			}
		}
		for _, label := range w.labels(n, w.whole(n)) {
			note("START -> " + label)
		}
	}
	return w
}

func (w *twin) partOf(n int) int { return n * w.options.Parts / w.text.Len() }

func (w *twin) elsewhere(n int, rule string) bool {
	for part := range w.parts[rule] {
		if part != w.partOf(n) {
			return true
		}
	}
	return false
}

func (w *twin) derive(n int, b box, all []box, lhs string) []derivation {
	poisson := func(words, vocabulary int) float64 {
		return math.Exp(-1) / math.Gamma(float64(words+1)) / math.Pow(float64(vocabulary), float64(words))
	}
	emitted := poisson(b.j-b.i, w.text.Source.Vocabulary.Len()) * poisson(b.l-b.k, w.text.Target.Vocabulary.Len())
	if emission := w.emission(n, b, lhs); w.elsewhere(n, emission) {
		emitted = w.counts[emission] / w.counts[lhs]
	}
	found := []derivation{{[]string{lhs + " ->"}, emitted}}
	w.eachBinary(n, b, all, func(left, right box, leftName, rightName string) {
		seconds := w.derive(n, right, all, rightName)
		for _, first := range w.derive(n, left, all, leftName) {
			for _, second := range seconds {
				rule := []string{lhs + " -> " + leftName + " " + rightName}
				found = append(found, derivation{slices.Concat(rule, first.rules, second.rules), first.emitted * second.emitted})
			}
		}
	})
	return slices.DeleteFunc(found, func(d derivation) bool { return !w.elsewhere(n, d.rules[0]) })
}

// iterate is one iteration of EM from the given counts.
func (w *twin) iterate(counts map[string]float64) (expected map[string]float64, logLikelihood float64) {
	lhsOf := func(rule string) string { return strings.Fields(rule)[0] }
	totals, expected := map[string]float64{}, map[string]float64{}
	for rule, count := range counts {
		totals[lhsOf(rule)] += count
	}
	for n := range w.text.Len() {
		var inside float64
		uses := map[string]float64{}
		for _, label := range w.labels(n, w.whole(n)) {
			for _, d := range w.derive(n, w.whole(n), w.boxes(n), label) {
				probability, rules := d.emitted, append(d.rules, "START -> "+label)
				for _, rule := range rules {
					probability *= counts[rule] / max(totals[lhsOf(rule)], math.SmallestNonzeroFloat64)
				}
				for _, rule := range rules {
					uses[rule] += probability
				}
				inside += probability
			}
		}
		for rule, sum := range uses {
			expected[rule] += sum / inside
		}
		logLikelihood += math.Log(inside)
	}
	return expected, logLikelihood
}
