package extract

import (
	"cmp"
	"slices"

	"github.com/stele-mt/stele/grammar"
)

// smoothing holds the discounts for unlabelled and for labelled rules.
type smoothing struct{ plain, labelled discounts }

// scorer turns merged rules into scored ones, on one goroutine.
type scorer struct {
	*Extractor
	smoothing smoothing
	targets   *targetTotals
	weigher   *Weigher
	batch     *batch
	side      mergedSide

	merits []merit
	taken  map[labeling]int
}

func (e *Extractor) newScorer(smoothing smoothing, targets *targetTotals) *scorer {
	return &scorer{Extractor: e, smoothing: smoothing, targets: targets, weigher: e.lexicon.NewWeigher(), taken: map[labeling]int{}}
}

// score fills out with some merged rules, whose target sides have their totals.
func (s *scorer) score(merged []byte, out *batch) {
	out.reset()
	s.batch = out
	for len(merged) > 0 {
		merged = s.side.cut(merged, &s.options)
		start, firstRule := len(out.symbols), len(out.rules)
		out.symbols = s.sourceCodes.decode(out.symbols, s.side.source, inOrder)
		source := spanOf(start, out.symbols)
		for i := range s.side.entries {
			s.write(source, &s.side.entries[i])
		}
		if limit := s.options.Pruning.Limit; limit > 0 && len(s.side.entries) > limit {
			s.keepBest(firstRule, limit)
		}
	}
}

// write adds a rule to the batch.
func (s *scorer) write(source span, e *entry) {
	b := s.batch
	rule := packedRule{source: source, labels: e.labels, gaps: int32(e.shape.gaps())}
	symbols, links, preferences := len(b.symbols), len(b.links), len(b.preferences)
	b.symbols = s.targetCodes.decode(b.symbols, e.target, e.shape)
	b.links = decodeLinks(b.links, e.links, &s.options)
	for rest := e.preferences; len(rest) > 0; {
		var p preference
		p.labels, rest = cutLabeling(rest, e.shape.gaps())
		p.probability, rest = cutFloat(rest)
		b.preferences = append(b.preferences, p)
	}
	rule.target, rule.links, rule.preferences = spanOf(symbols, b.symbols), spanOf(links, b.links), spanOf(preferences, b.preferences)
	hash := hashSide(e.target)
	if s.options.Counts {
		rule.counts = grammar.Counts{Joint: float32(e.count.float()), Source: float32(s.side.count.float()), Target: s.targets.total(hash)}
	}
	b.rules = append(b.rules, rule)
	b.values = s.appendValues(b.values, &rule, e, hash)
}

// appendValues appends the features of a rule in the order of Options.Features.
func (s *scorer) appendValues(values []float32, rule *packedRule, e *entry, targetHash uint64) []float32 {
	b, o, stored := s.batch, &s.options, e.values
	backward, forward := s.smoothing.plain.logFrequencies(e.count, s.side.count, s.targets.total(targetHash))
	values = append(values, backward, forward)
	if o.MeanLexical {
		backward, stored = cutFloat(stored)
		forward, stored = cutFloat(stored)
	} else {
		sourceGivenTarget, targetGivenSource := s.weigher.Weights(within(b.symbols, rule.source), within(b.symbols, rule.target), within(b.links, rule.links))
		backward, forward = log(sourceGivenTarget), log(targetGivenSource)
	}
	values = append(values, backward, forward, 1)
	for len(stored) > 0 {
		var orientation float32
		orientation, stored = cutFloat(stored)
		values = append(values, orientation)
	}
	if o.strict() {
		target := s.targets.total(labelledHash(targetHash, e.shape, e.labels))
		backward, forward = s.smoothing.labelled.logFrequencies(e.labelledCount, e.labelledSource, target)
		values = append(values, backward, forward)
	}
	if o.Indicators {
		values = append(values, indicator(e.pairs == 1), indicator(e.pairs == 2), indicator(s.side.sourcePairs == 1))
	}
	if o.Indicators && o.MaxGaps > 0 {
		values = append(values, indicator(rule.gaps == 1), indicator(rule.gaps == 2))
	}
	return values
}

func indicator(holds bool) float32 {
	if holds {
		return 1
	}
	return 0
}

// merit ranks a rule among those of its source side.
type merit struct {
	score float32
	rule  int // in the batch
}

// meritOf weighs the four translation scores about as tuning does.
func meritOf(values []float32) float32 {
	return float32(4*values[0]) + float32(6*values[1]) + float32(3*values[2]) + values[3]
}

// keepBest applies the limit to the rules of the batch from first on, which share their source side.
func (s *scorer) keepBest(first, limit int) {
	b := s.batch
	features := len(b.values) / len(b.rules)
	s.merits = s.merits[:0]
	for i := first; i < len(b.rules); i++ {
		s.merits = append(s.merits, merit{meritOf(b.values[i*features:]), i})
	}
	slices.SortStableFunc(s.merits, func(a, b merit) int { return cmp.Compare(b.score, a.score) })
	best := s.merits[:limit]
	if s.options.strict() {
		clear(s.taken)
		best = slices.DeleteFunc(s.merits, func(m merit) bool {
			labels := b.rules[m.rule].labels
			s.taken[labels]++
			return s.taken[labels] > limit
		})
	}
	slices.SortFunc(best, func(a, b merit) int { return cmp.Compare(a.rule, b.rule) })
	for i, m := range best {
		b.rules[first+i] = b.rules[m.rule]
		copy(b.values[(first+i)*features:], b.values[m.rule*features:][:features])
	}
	b.rules, b.values = b.rules[:first+len(best)], b.values[:(first+len(best))*features]
}
