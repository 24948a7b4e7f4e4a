package extract

import (
	"bytes"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/extsort"
)

// mergedRule gathers the occurrences of one unlabelled rule, or the digests of a source side.
type mergedRule struct {
	target, links span // in merger.bytes
	labelings     span // in merger.labelings
	shape         shape
	pruned        bool
	tally
	linksCount count // of the most frequent alignment so far
	// Under MeanLexical, the lexical weights summed over the alignments times their counts.
	sourceGivenTarget, targetGivenSource float64
	orientations                         orientationCounts
}

// merger sorts records, merges them into rules and prunes the rare ones, on one goroutine.
type merger struct {
	*Extractor
	sorter   *extsort.Sorter
	shortest *shortestSides
	filter   *grammar.Filter
	weigher  *Weigher
	totals   totals
	out      []byte

	// The source side being merged, its last rule, and that rule's last alignment.
	occurrence         occurrence
	key                []byte // the last record, up to its tail; empty before the first
	sourceEnd, ruleEnd int    // in key
	source, target     []grammar.Symbol
	minPairs           uint32
	sourceTally        tally
	bytes              []byte
	rules              []mergedRule
	labelings          []mergedLabeling
	links              []grammar.Link
	alignmentCount     count

	labelIndex  labelIndex
	chosen      []mergedLabeling
	values      []float32
	preferences []byte
}

func (e *Extractor) newMerger(shortest *shortestSides, memory int64) *merger {
	m := &merger{Extractor: e, shortest: shortest, sorter: extsort.New(e.options.TempDir, memory), weigher: e.lexicon.NewWeigher()}
	if e.options.Filter != nil {
		m.filter = e.options.Filter.Fork()
	}
	return m
}

// merge empties the sorter, which holds all the records of their source sides,
// and appends the rules in the form that mergedSide reads.
func (m *merger) merge(out []byte) ([]byte, error) {
	defer m.sorter.Reset()
	m.out, m.key = out, m.key[:0]
	if err := m.sorter.Each(func(record []byte) error { m.add(record); return nil }); err != nil {
		return nil, err
	}
	if len(m.key) > 0 {
		m.endAlignment()
		m.endRule()
		m.endSource()
	}
	return m.out, nil
}

func (m *merger) add(record []byte) {
	o := &m.occurrence
	o.parse(record, &m.options)
	if len(m.key) == 0 || !bytes.HasPrefix(record, m.key) {
		m.turnTo(record)
	}
	rule := &m.rules[len(m.rules)-1]
	rule.add(o.tally)
	m.alignmentCount += o.count
	rule.orientations[0][o.back] += o.count
	rule.orientations[1][o.next] += o.count
	if len(o.labels) > 0 {
		m.addLabelings(o)
	}
}

// turnTo ends whatever the record does not continue, and starts anew.
func (m *merger) turnTo(record []byte) {
	o, open := &m.occurrence, len(m.key) > 0
	sameSource := open && bytes.HasPrefix(record, m.key[:m.sourceEnd])
	sameRule := sameSource && bytes.HasPrefix(record, m.key[:m.ruleEnd])
	if open {
		m.endAlignment()
	}
	if open && !sameRule {
		m.endRule()
	}
	if open && !sameSource {
		m.endSource()
	}
	if !sameSource {
		m.beginSource()
	}
	if !sameRule {
		m.labelIndex.beginRule()
		start := len(m.bytes)
		m.bytes = append(m.bytes, o.target...)
		m.rules = append(m.rules, mergedRule{
			target: spanOf(start, m.bytes), links: spanOf(len(m.bytes), m.bytes), shape: o.shape,
			labelings: spanOf(len(m.labelings), m.labelings),
		})
	}
	m.alignmentCount = 0
	m.sourceEnd = len(o.source) + 1
	m.ruleEnd = m.sourceEnd + len(o.target) + 2
	m.key = append(m.key[:0], record[:m.ruleEnd+len(o.links)+1]...)
}

func (m *merger) beginSource() {
	o := &m.occurrence
	m.bytes, m.rules, m.labelings, m.sourceTally = m.bytes[:0], m.rules[:0], m.labelings[:0], tally{}
	m.source = m.sourceCodes.decode(m.source[:0], o.source, inOrder)
	m.minPairs = uint32(m.options.Pruning.MinPairs)
	if m.options.Pruning.spares(len(m.source), o.shape.gaps()) || m.shortest.holds(hashSide(o.source)) {
		m.minPairs = 0
	}
}

func (m *merger) endAlignment() {
	rule, links := &m.rules[len(m.rules)-1], m.key[m.ruleEnd:len(m.key)-1]
	if m.alignmentCount > rule.linksCount {
		m.bytes = append(m.bytes[:rule.links.start], links...)
		rule.links.end, rule.linksCount = int32(len(m.bytes)), m.alignmentCount
	}
	if m.options.MeanLexical {
		m.target = m.targetCodes.decode(m.target[:0], within(m.bytes, rule.target), rule.shape)
		m.links = decodeLinks(m.links[:0], links, &m.options)
		backward, forward := m.weigher.Weights(m.source, m.target, m.links)
		// The conversions forbid fused multiply-adds, which would round differently on some machines.
		rule.sourceGivenTarget += float64(backward * m.alignmentCount.float())
		rule.targetGivenSource += float64(forward * m.alignmentCount.float())
	}
}

func (m *merger) endRule() {
	rule, strict := &m.rules[len(m.rules)-1], m.options.strict()
	digests := rule.target.empty()
	m.sourceTally.add(rule.tally)
	rule.pruned = digests || rule.pairs < m.minPairs && !rule.inShortPair
	if !digests {
		m.totals.Plain.add(rule.count)
	}
	if rule.pruned && !strict { // in Strict mode, its labellings count towards totals
		m.bytes, m.labelings, m.rules = m.bytes[:rule.target.start], m.labelings[:rule.labelings.start], m.rules[:len(m.rules)-1]
		return
	}
	seen := m.labelings[rule.labelings.start:]
	if strict && !digests {
		for _, l := range seen {
			m.totals.Labelled.add(l.count)
		}
	}
	rule.labelings.end = rule.labelings.start + int32(rankLabelings(seen, m.options.Mode, rule.shape.gaps()))
	m.labelings = m.labelings[:rule.labelings.end]
}
