package extract

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/stele-mt/stele/grammar"
)

// Between the two steps, rules wait in this form, which lacks only what depends
// on other source sides. Numbers are uvarints, or float32s where marked.
//
//	side:  source 0 tally entries entry...
//	entry: target 0 shape links 0 tally
//	       labels                            with a labeller
//	       count sourceTotal                 of the labelling, in Strict mode
//	       size values(float32)...           lexical weights under MeanLexical, then orientations
//	       size (labels probability(float32))...  in Preference mode

// mergedSide is a parsed source side.
type mergedSide struct {
	source []byte
	tally
	entries []entry
}

// entry is one rule of a mergedSide.
type entry struct {
	target, links []byte
	shape         shape
	tally
	labels                        labeling
	labelledCount, labelledSource count
	values, preferences           []byte
}

func appendFloat(data []byte, value float32) []byte {
	return binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
}

func cutFloat(data []byte) (float32, []byte) {
	return math.Float32frombits(binary.LittleEndian.Uint32(data)), data[4:]
}

func (l *labeling) append(data []byte, gaps int) []byte {
	for _, label := range l[:1+gaps] {
		data = binary.AppendUvarint(data, uint64(label))
	}
	return data
}

func cutLabeling(data []byte, gaps int) (l labeling, rest []byte) {
	for i := range 1 + gaps {
		var label uint64
		label, data = cutUvarint(data)
		l[i] = grammar.Label(label)
	}
	return l, data
}

// endSource writes the rules of the source side, grouped by their gap labels.
func (m *merger) endSource() {
	kept := 0
	m.chosen = m.chosen[:0]
	for i := range m.rules {
		rule, before := &m.rules[i], len(m.chosen)
		switch seen := within(m.labelings, rule.labelings); {
		case len(seen) == 0:
			m.chosen = append(m.chosen, mergedLabeling{labels: labeling{grammar.X, grammar.X, grammar.X, grammar.X}, rule: int32(i)})
		case m.options.Mode == Strict:
			m.chosen = append(m.chosen, seen...)
		default:
			m.chosen = append(m.chosen, seen[0])
		}
		if !rule.pruned {
			kept += len(m.chosen) - before
		}
	}
	if kept == 0 || m.filter != nil && !m.filter.Keeps(m.source) {
		return
	}
	if len(m.labelings) > 1 && m.rules[0].shape.gaps() > 0 {
		slices.SortFunc(m.chosen, func(a, b mergedLabeling) int {
			if order := compareGaps(a, b); order != 0 {
				return order
			}
			return cmp.Or(cmp.Compare(a.rule, b.rule), cmp.Compare(a.labels[0], b.labels[0]))
		})
	}
	m.writeSide(kept)
	for rest := m.chosen; len(rest) > 0; {
		var labelledTotal count
		n := 0
		for ; n < len(rest) && compareGaps(rest[0], rest[n]) == 0; n++ {
			labelledTotal += rest[n].count
		}
		for i := range n {
			if !m.rules[rest[i].rule].pruned {
				m.writeEntry(&rest[i], labelledTotal)
			}
		}
		rest = rest[n:]
	}
}

func (m *merger) writeSide(entries int) {
	m.out = m.sourceTally.append(append(m.out, m.key[:m.sourceEnd]...))
	m.out = binary.AppendUvarint(m.out, uint64(entries))
}

func (m *merger) writeEntry(chosen *mergedLabeling, labelledSource count) {
	rule, o := &m.rules[chosen.rule], &m.options
	out := append(append(m.out, within(m.bytes, rule.target)...), terminator, byte(rule.shape))
	out = rule.append(append(append(out, within(m.bytes, rule.links)...), terminator))
	if o.labelled() {
		out = chosen.labels.append(out, rule.shape.gaps())
	}
	if o.strict() {
		out = binary.AppendUvarint(binary.AppendUvarint(out, uint64(chosen.count)), uint64(labelledSource))
	}
	m.values = m.values[:0]
	if o.MeanLexical {
		m.values = append(m.values, log(rule.sourceGivenTarget/rule.count.float()), log(rule.targetGivenSource/rule.count.float()))
	}
	if o.Reordering {
		m.values = rule.orientations.appendLogs(m.values, rule.count)
	}
	out = binary.AppendUvarint(out, uint64(4*len(m.values)))
	for _, value := range m.values {
		out = appendFloat(out, value)
	}
	if o.Mode == Preference {
		m.preferences = m.preferences[:0]
		for _, l := range within(m.labelings, rule.labelings) {
			m.preferences = appendFloat(l.labels.append(m.preferences, rule.shape.gaps()), float32(l.count.float()/rule.count.float()))
		}
		out = appendFramed(out, m.preferences)
	}
	m.out = out
}

// cut reads the first side of data, and returns the others.
func (s *mergedSide) cut(data []byte, o *Options) []byte {
	s.source, data = cutField(data)
	s.tally, data = cutTally(data)
	entries, data := cutUvarint(data)
	s.entries = s.entries[:0]
	for range entries {
		s.entries = append(s.entries, entry{labels: labeling{grammar.X, grammar.X, grammar.X, grammar.X}})
		data = s.entries[len(s.entries)-1].cut(data, o)
	}
	return data
}

func (e *entry) cut(data []byte, o *Options) []byte {
	e.target, data = cutField(data)
	e.shape = shape(data[0])
	e.links, data = cutField(data[1:])
	e.tally, data = cutTally(data)
	if o.labelled() {
		e.labels, data = cutLabeling(data, e.shape.gaps())
	}
	if o.strict() {
		var joint, source uint64
		joint, data = cutUvarint(data)
		source, data = cutUvarint(data)
		e.labelledCount, e.labelledSource = count(joint), count(source)
	}
	e.values, data = cutFramed(data)
	if o.Mode == Preference {
		e.preferences, data = cutFramed(data)
	}
	return data
}
