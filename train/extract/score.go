package extract

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/extsort"
)

// Preference grammars keep this many labellings of a rule, as Venugopal et al. (2009) do.
const (
	maxLabelings        = 100
	maxGaplessLabelings = 5
)

// smoothing holds the discounts for unlabelled and for labelled rules.
type smoothing struct{ plain, labelled discounts }

// mergedRule gathers the occurrences of one unlabelled rule.
type mergedRule struct {
	target, links span // in the batch
	labelings     span // in scorer.labelings
	count         count
	targetTotal   float32
	linksCount    count // of the most frequent alignment so far
	// The lexical weights: under MeanLexical, summed over the alignments times their counts.
	sourceGivenTarget, targetGivenSource float64
	orientations                         orientationCounts
}

// mergedLabeling gathers the occurrences of a rule with one labelling.
type mergedLabeling struct {
	labels      labeling
	count       count
	targetTotal float32 // in Strict mode
	rule        int32   // in scorer.rules
}

func compareLabels(a, b mergedLabeling) int { return slices.Compare(a.labels[:], b.labels[:]) }
func compareGaps(a, b mergedLabeling) int   { return slices.Compare(a.labels[1:], b.labels[1:]) }

// scorer merges records into scored rules, on one goroutine.
type scorer struct {
	*Extractor
	smoothing  smoothing
	withCounts bool
	sorter     *extsort.Sorter
	weigher    *Weigher
	batch      *batch

	// The source side being merged, its last rule, and that rule's last alignment.
	occurrence     occurrence
	key            []byte // the last record, up to its tail
	sourceEnd      int    // in key
	ruleEnd        int
	source         span
	gaps           int
	rules          []mergedRule
	labelings      []mergedLabeling
	links          []grammar.Link
	alignmentCount count

	chosen []mergedLabeling
}

func (e *Extractor) newScorer(smoothing smoothing, memory int64, withCounts bool) *scorer {
	return &scorer{
		Extractor: e, smoothing: smoothing, withCounts: withCounts,
		sorter: extsort.New(e.options.TempDir, memory), weigher: e.lexicon.NewWeigher(),
	}
}

// score fills out with the rules of some framed records, which have their
// totals and are all that their source sides have.
func (s *scorer) score(records []byte, out *batch) error {
	defer s.sorter.Reset()
	out.reset()
	s.batch, s.rules, s.labelings = out, s.rules[:0], s.labelings[:0]
	for len(records) > 0 {
		var record []byte
		record, records = cutFramed(records)
		if err := s.sorter.Add(record); err != nil {
			return err
		}
	}
	if err := s.sorter.Each(func(record []byte) error { s.add(record); return nil }); err != nil {
		return err
	}
	if len(s.rules) > 0 {
		s.endAlignment()
		s.endRule()
		s.endSource()
	}
	return nil
}

func (s *scorer) add(record []byte) {
	o := &s.occurrence
	o.parse(record, &s.options)
	if len(s.rules) == 0 || !bytes.HasPrefix(record, s.key) {
		s.turnTo(record)
	}
	rule := &s.rules[len(s.rules)-1]
	rule.count += o.share
	s.alignmentCount += o.share
	rule.orientations[0][o.back] += o.share
	rule.orientations[1][o.next] += o.share
	for i, labels := range o.labelings {
		if n := len(s.labelings); n == int(rule.labelings.start) || s.labelings[n-1].labels != labels {
			s.labelings = append(s.labelings, mergedLabeling{labels: labels, rule: int32(len(s.rules) - 1)})
			if s.options.Mode == Strict {
				s.labelings[n].targetTotal = o.total(1 + i)
			}
		}
		s.labelings[len(s.labelings)-1].count += o.labelingShare()
	}
}

// turnTo ends whatever the record does not continue, and starts anew.
func (s *scorer) turnTo(record []byte) {
	o, b, open := &s.occurrence, s.batch, len(s.rules) > 0
	sameRule := open && bytes.HasPrefix(record, s.key[:s.ruleEnd])
	if open {
		s.endAlignment()
	}
	if open && !sameRule {
		if s.endRule(); !bytes.HasPrefix(record, s.key[:s.sourceEnd]) {
			s.endSource()
		}
	}
	if len(s.rules) == 0 {
		start := len(b.symbols)
		b.symbols = s.sourceCodes.decode(b.symbols, o.source, inOrder)
		s.source, s.gaps = spanOf(start, b.symbols), o.shape.gaps()
	}
	if !sameRule {
		start := len(b.symbols)
		b.symbols = s.targetCodes.decode(b.symbols, o.target, o.shape)
		s.rules = append(s.rules, mergedRule{
			target: spanOf(start, b.symbols), targetTotal: o.total(0),
			links: spanOf(len(b.links), b.links), labelings: spanOf(len(s.labelings), s.labelings),
		})
	}
	s.links, s.alignmentCount = decodeLinks(s.links[:0], o.links, &s.options), 0
	s.sourceEnd = len(o.source) + 1
	s.ruleEnd = s.sourceEnd + len(o.target) + 2
	s.key = append(s.key[:0], record[:s.ruleEnd+len(o.links)+1]...)
}

func (s *scorer) endAlignment() {
	rule, b := &s.rules[len(s.rules)-1], s.batch
	if s.alignmentCount > rule.linksCount {
		b.links = append(b.links[:rule.links.start], s.links...)
		rule.links.end, rule.linksCount = int32(len(b.links)), s.alignmentCount
	}
	if s.options.MeanLexical {
		backward, forward := s.weigher.Weights(within(b.symbols, s.source), within(b.symbols, rule.target), s.links)
		// The conversions forbid fused multiply-adds, which would round differently on some machines.
		rule.sourceGivenTarget += float64(backward * s.alignmentCount.float())
		rule.targetGivenSource += float64(forward * s.alignmentCount.float())
	}
}

func (s *scorer) endRule() {
	rule, b := &s.rules[len(s.rules)-1], s.batch
	if s.options.MeanLexical {
		rule.sourceGivenTarget /= rule.count.float()
		rule.targetGivenSource /= rule.count.float()
	} else {
		rule.sourceGivenTarget, rule.targetGivenSource = s.weigher.Weights(
			within(b.symbols, s.source), within(b.symbols, rule.target), within(b.links, rule.links))
	}
	if seen := s.labelings[rule.labelings.start:]; len(seen) > 1 {
		s.labelings = s.labelings[:int(rule.labelings.start)+rankLabelings(seen)]
	}
	rule.labelings.end = int32(len(s.labelings))
}

// rankLabelings merges repeats, puts the most frequent first, and returns how many remain.
func rankLabelings(seen []mergedLabeling) int {
	slices.SortFunc(seen, compareLabels)
	distinct := seen[:1]
	for _, l := range seen[1:] {
		if last := &distinct[len(distinct)-1]; last.labels == l.labels {
			last.count += l.count
		} else {
			distinct = append(distinct, l)
		}
	}
	slices.SortFunc(distinct, func(a, b mergedLabeling) int { return cmp.Or(cmp.Compare(b.count, a.count), compareLabels(a, b)) })
	return len(distinct)
}

// endSource writes the rules of the source side, grouped by their gap labels.
func (s *scorer) endSource() {
	var sourceTotal count
	s.chosen = s.chosen[:0]
	for i := range s.rules {
		rule := &s.rules[i]
		sourceTotal += rule.count
		switch seen := within(s.labelings, rule.labelings); {
		case len(seen) == 0:
			s.chosen = append(s.chosen, mergedLabeling{labels: labeling{grammar.X, grammar.X, grammar.X, grammar.X}, rule: int32(i)})
		case s.options.Mode == Strict:
			s.chosen = append(s.chosen, seen...)
		default:
			s.chosen = append(s.chosen, seen[0])
		}
	}
	if len(s.labelings) > 1 && s.gaps > 0 {
		slices.SortFunc(s.chosen, func(a, b mergedLabeling) int {
			if order := compareGaps(a, b); order != 0 {
				return order
			}
			return cmp.Or(cmp.Compare(a.rule, b.rule), cmp.Compare(a.labels[0], b.labels[0]))
		})
	}
	for rest := s.chosen; len(rest) > 0; {
		var labelledTotal count
		n := 0
		for ; n < len(rest) && compareGaps(rest[0], rest[n]) == 0; n++ {
			labelledTotal += rest[n].count
		}
		for i := range n {
			s.write(&rest[i], sourceTotal, labelledTotal)
		}
		rest = rest[n:]
	}
	s.rules, s.labelings = s.rules[:0], s.labelings[:0]
}

// write adds a rule to the batch, with values in the order of Options.Features.
func (s *scorer) write(chosen *mergedLabeling, sourceTotal, labelledSourceTotal count) {
	rule, b := &s.rules[chosen.rule], s.batch
	backward, forward := s.smoothing.plain.logFrequencies(rule.count, sourceTotal, rule.targetTotal)
	b.values = append(b.values, backward, forward, log(rule.sourceGivenTarget), log(rule.targetGivenSource), 1)
	if s.options.Reordering {
		b.values = rule.orientations.appendLogs(b.values, rule.count)
	}
	if s.options.strict() {
		backward, forward = s.smoothing.labelled.logFrequencies(chosen.count, labelledSourceTotal, chosen.targetTotal)
		b.values = append(b.values, backward, forward)
	}
	packed := packedRule{source: s.source, target: rule.target, links: rule.links, labels: chosen.labels, gaps: int32(s.gaps)}
	if s.withCounts {
		packed.counts = grammar.Counts{Joint: float32(rule.count.float()), Source: float32(sourceTotal.float()), Target: rule.targetTotal}
	}
	if s.options.Mode == Preference {
		packed.preferences = s.writePreferences(rule)
	}
	b.rules = append(b.rules, packed)
}

func (s *scorer) writePreferences(rule *mergedRule) span {
	b, seen, limit := s.batch, within(s.labelings, rule.labelings), maxLabelings
	if s.gaps == 0 {
		limit = maxGaplessLabelings
	}
	start := len(b.preferences)
	for _, l := range seen[:min(len(seen), limit)] {
		b.preferences = append(b.preferences, preference{l.labels, float32(l.count.float() / rule.count.float())})
	}
	return spanOf(start, b.preferences)
}
