package extract

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/label"
)

// The twin extracts by the definitions, with maps, floats and no shortcuts.

type twinPair struct {
	source, target label.Span
	labels         []grammar.Label
}

func covers(s label.Span, position int) bool { return s.Start <= position && position < s.End }

func spansUpTo(words, limit int) (spans []label.Span) {
	for start := range words {
		for end := start + 1; end <= min(words, start+limit); end++ {
			spans = append(spans, label.Span{Start: start, End: end})
		}
	}
	return spans
}

func twinPairs(text *corpus.Parallel, n int, options Options) (pairs []twinPair) {
	worker := options.Labeler.NewWorker()
	worker.Load(n)
	for _, source := range spansUpTo(len(text.Source.Sentence(n)), options.MaxSpan) {
		for _, target := range spansUpTo(len(text.Target.Sentence(n)), options.MaxSpan) {
			var inside, crossing bool
			var edges [4]bool
			for _, link := range text.Links[n] {
				i, j := int(link.Source), int(link.Target)
				inside = inside || covers(source, i)
				crossing = crossing || covers(source, i) != covers(target, j)
				for k, atEdge := range []bool{i == source.Start, i == source.End-1, j == target.Start, j == target.End-1} {
					edges[k] = edges[k] || atEdge
				}
			}
			if inside && !crossing && (options.Loose || !slices.Contains(edges[:], false)) {
				if labels := worker.Labels(source, target); len(labels) > 0 {
					pairs = append(pairs, twinPair{source, target, slices.Clone(labels)})
				}
			}
		}
	}
	return pairs
}

// twinGapSets returns every extension of gaps by smaller pairs that lie apart and in source order.
func twinGapSets(whole twinPair, pairs, gaps []twinPair, options Options) [][]twinPair {
	sets := [][]twinPair{gaps}
	for _, p := range pairs {
		fits := len(gaps) < options.MaxGaps && p.source.End-p.source.Start >= options.MinGapWords &&
			covers(whole.source, p.source.Start) && covers(whole.source, p.source.End-1) &&
			covers(whole.target, p.target.Start) && covers(whole.target, p.target.End-1)
		for _, g := range gaps {
			fits = fits && g.source.End < p.source.Start && (g.target.End <= p.target.Start || p.target.End <= g.target.Start)
		}
		if fits {
			sets = append(sets, twinGapSets(whole, pairs, append(slices.Clone(gaps), p), options)...)
		}
	}
	return sets
}

// twinSide returns the symbols of one side, and where each remaining word went.
func twinSide(words []int32, whole twinPair, gaps []twinPair, side func(twinPair) label.Span) ([]grammar.Symbol, map[int]uint16) {
	var symbols []grammar.Symbol
	positions := map[int]uint16{}
	for i := side(whole).Start; i < side(whole).End; i++ {
		if k := slices.IndexFunc(gaps, func(g twinPair) bool { return covers(side(g), i) }); k < 0 {
			positions[i] = uint16(len(symbols))
			symbols = append(symbols, grammar.Symbol(words[i]))
		} else if side(gaps[k]).Start == i {
			symbols = append(symbols, grammar.Gap(k))
		}
	}
	return symbols, positions
}

type twinRule struct {
	source, target []grammar.Symbol
	count          float64
	alignments     map[string]float64
	links          map[string][]grammar.Link
	labelings      map[labeling]float64
	orientations   [6]float64
}

type twin struct {
	options Options
	rules   map[string]*twinRule
	links   map[[2]grammar.Symbol]float64 // by source and target word, or null
	totals  map[string]float64
	classes map[bool]*[12]float64 // by whether labelled
}

const null = grammar.Begin

func newTwin(text *corpus.Parallel, options Options, counted func(n int) bool) *twin {
	t := &twin{options, map[string]*twinRule{}, map[[2]grammar.Symbol]float64{}, map[string]float64{}, map[bool]*[12]float64{false: {}, true: {}}}
	for n := range text.Len() {
		if text.HasEmptySide(n) {
			continue
		}
		t.addLinks(text, n)
		if counted(n) {
			pairs := twinPairs(text, n, options)
			for _, whole := range pairs {
				t.addRules(text, n, whole, twinGapSets(whole, pairs, nil, options))
			}
		}
	}
	for _, r := range t.rules {
		t.addTotals(r, nil, r.count)
		for labels, c := range r.labelings {
			t.addTotals(r, &labels, c)
		}
	}
	return t
}

func (t *twin) addLinks(text *corpus.Parallel, n int) {
	source, target, links := text.Source.Sentence(n), text.Target.Sentence(n), text.Links[n]
	for _, link := range links {
		t.links[[2]grammar.Symbol{grammar.Symbol(source[link.Source]), grammar.Symbol(target[link.Target])}]++
	}
	for i, word := range source {
		if !slices.ContainsFunc(links, func(l corpus.Link) bool { return int(l.Source) == i }) {
			t.links[[2]grammar.Symbol{grammar.Symbol(word), null}]++
		}
	}
	for j, word := range target {
		if !slices.ContainsFunc(links, func(l corpus.Link) bool { return int(l.Target) == j }) {
			t.links[[2]grammar.Symbol{null, grammar.Symbol(word)}]++
		}
	}
}

func (t *twin) addRules(text *corpus.Parallel, n int, whole twinPair, gapSets [][]twinPair) {
	type made struct {
		source, target []grammar.Symbol
		links          []grammar.Link
		gaps           []twinPair
	}
	var rules []made
	for _, gaps := range gapSets {
		source, sourceAt := twinSide(text.Source.Sentence(n), whole, gaps, func(p twinPair) label.Span { return p.source })
		target, targetAt := twinSide(text.Target.Sentence(n), whole, gaps, func(p twinPair) label.Span { return p.target })
		var links []grammar.Link
		for _, link := range text.Links[n] {
			if i, ok := sourceAt[int(link.Source)]; ok {
				links = append(links, grammar.Link{Source: i, Target: targetAt[int(link.Target)]})
			}
		}
		if len(source) <= t.options.MaxSourceSymbols && len(links) > 0 {
			rules = append(rules, made{source, target, links, gaps})
		}
	}
	for _, m := range rules {
		key, share := fmt.Sprint(m.source, m.target), 1/float64(len(rules))
		if t.rules[key] == nil {
			t.rules[key] = &twinRule{m.source, m.target, 0, map[string]float64{}, map[string][]grammar.Link{}, map[labeling]float64{}, [6]float64{}}
		}
		r := t.rules[key]
		r.count += share
		r.alignments[fmt.Sprint(m.links)] += share
		r.links[fmt.Sprint(m.links)] = m.links
		r.addLabelings(labeling{}, 0, append([]twinPair{whole}, m.gaps...), share)
		for _, i := range twinOrientations(text, n, whole) {
			r.orientations[i] += share
		}
	}
}

func (r *twinRule) addLabelings(labels labeling, place int, pairs []twinPair, share float64) {
	if place == len(pairs) {
		r.labelings[labels] += share
		return
	}
	for _, labels[place] = range pairs[place].labels {
		r.addLabelings(labels, place+1, pairs, share/float64(len(pairs[place].labels)))
	}
}

func twinOrientations(text *corpus.Parallel, n int, p twinPair) []int {
	linked := map[[2]int]bool{{-1, -1}: true, {len(text.Source.Sentence(n)), len(text.Target.Sentence(n))}: true}
	for _, link := range text.Links[n] {
		linked[[2]int{int(link.Source), int(link.Target)}] = true
	}
	index := map[[2]bool]int{{true, false}: 0, {false, true}: 1, {false, false}: 2, {true, true}: 2}
	return []int{
		index[[2]bool{linked[[2]int{p.source.Start - 1, p.target.Start - 1}], linked[[2]int{p.source.End, p.target.Start - 1}]}],
		3 + index[[2]bool{linked[[2]int{p.source.End, p.target.End}], linked[[2]int{p.source.Start - 1, p.target.End}]}],
	}
}

// sideKeys names the two sides that relative frequencies condition on. Nil labels are no labels.
func (r *twinRule) sideKeys(labels *labeling) (source, target string) {
	spell := func(key string, symbols []grammar.Symbol) string {
		for _, s := range symbols {
			switch {
			case !s.IsGap():
				key += fmt.Sprint(" ", s)
			case labels == nil:
				key += " []"
			default:
				key += fmt.Sprintf(" [%d]", labels[1+s.GapIndex()])
			}
		}
		return key
	}
	if labels == nil {
		return spell("source", r.source), spell("target", r.target)
	}
	return spell("labelled source", r.source), spell(fmt.Sprint("target of ", labels[0], ":"), r.target)
}

func twinClass(c float64) int { return min(int(c+0.99999), 11) }

func (t *twin) addTotals(r *twinRule, labels *labeling, c float64) {
	source, target := r.sideKeys(labels)
	t.totals[source] += c
	t.totals[target] += c
	t.classes[labels != nil][twinClass(c)]++
}

func (t *twin) frequencies(r *twinRule, labels *labeling, c float64) []float64 {
	if n := t.classes[labels != nil]; t.options.GoodTuring && twinClass(c) < 10 {
		discount := 0.01
		for k := 1; k <= twinClass(c); k++ {
			discount = max(discount, min(1, float64(k+1)*(n[k+1]+0.1)/(float64(k)*(n[k]+0.1))))
		}
		c *= discount
	}
	source, target := r.sideKeys(labels)
	return []float64{c / t.totals[target], c / t.totals[source]}
}

// lexical returns the weight of side 0 (the source) or 1 given the other.
func (t *twin) lexical(r *twinRule, links []grammar.Link, side int) float64 {
	sides := [2][]grammar.Symbol{r.source, r.target}
	product := 1.0
	for position, word := range sides[side] {
		var given []grammar.Symbol
		for _, link := range links {
			if ends := [2]uint16{link.Source, link.Target}; int(ends[side]) == position {
				given = append(given, sides[1-side][ends[1-side]])
			}
		}
		if word.IsGap() {
			continue
		} else if len(given) == 0 {
			given = append(given, null)
		}
		mean := 0.0
		for _, other := range given {
			var joint, total float64
			for words, c := range t.links {
				if words[1-side] == other {
					if total += c; words[side] == word {
						joint = c
					}
				}
			}
			mean += joint / total / float64(len(given))
		}
		product *= mean
	}
	return product
}

// features returns the values that a rule should have with the given labels and links.
func (t *twin) features(r *twinRule, labels labeling, links []grammar.Link) []float64 {
	values := t.frequencies(r, nil, r.count)
	for side := range 2 {
		weight := t.lexical(r, links, side)
		if t.options.MeanLexical {
			weight = 0
			for key, c := range r.alignments {
				weight += t.lexical(r, r.links[key], side) * c / r.count
			}
		}
		values = append(values, weight)
	}
	values = append(values, math.E)
	if t.options.Reordering {
		for _, c := range r.orientations {
			values = append(values, (c+0.5)/(r.count+1.5))
		}
	}
	if t.options.strict() {
		values = append(values, t.frequencies(r, &labels, r.labelings[labels])...)
	}
	for i := range values {
		values[i] = math.Log(values[i])
	}
	return values
}

// rankedLabelings lists the most frequent first, and equals by their ids.
func (r *twinRule) rankedLabelings() []labeling {
	return slices.SortedFunc(maps.Keys(r.labelings), func(a, b labeling) int {
		if difference := r.labelings[b] - r.labelings[a]; math.Abs(difference) > 1e-8 {
			return int(math.Copysign(1, difference))
		}
		return slices.Compare(a[:], b[:])
	})
}
