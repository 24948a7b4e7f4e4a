package extract

import (
	"encoding/binary"

	"github.com/stele-mt/stele/grammar"
)

// appendRecord spells a sighting, up to its labels.
func (s *scanner) appendRecord(record []byte, seen *sighting) []byte {
	whole, gaps := &s.sentence.pairs[seen.whole], s.placeGaps(&seen.gaps)
	record = append(s.source.appendSide(record, whole.source, gaps.inSource()), terminator)
	record = append(s.target.appendSide(record, whole.target, gaps.inTarget()), terminator, byte(gaps.shape))
	record = append(s.appendLinks(record, whole, gaps.inSource(), gaps.inTarget()), terminator)
	if s.options.Reordering {
		back, next := s.sentence.orientations(whole)
		record = append(record, byte(back<<4|next))
	}
	return record
}

// appendDigest is appendRecord for a rule that is pruned.
func (s *scanner) appendDigest(record []byte, seen *sighting) []byte {
	record = s.source.appendSide(record, s.sentence.pairs[seen.whole].source, s.placeGaps(&seen.gaps).inSource())
	record = append(record, terminator, terminator, byte(seen.gaps.n), terminator)
	if s.options.Reordering {
		record = append(record, 0)
	}
	return record
}

func (s *scanner) appendLabelings(record []byte, seen *sighting) []byte {
	record = appendLabels(record, within(s.sentence.labels, s.sentence.pairs[seen.whole].labels))
	for _, gap := range seen.gaps.pairs[:seen.gaps.n] {
		record = appendLabels(record, within(s.sentence.labels, s.sentence.pairs[gap].labels))
	}
	return record
}

// appendWidth adds a sighting to the labels of a record.
func (s *scanner) appendWidth(labels []byte, seen *sighting) []byte {
	return binary.AppendUvarint(s.appendLabelings(labels, seen), uint64(s.siblings[seen.whole]))
}

// labelingsOf returns every labelling of a sighting. They live until the next call.
func (s *scanner) labelingsOf(seen *sighting) []labeling {
	s.spelled = s.appendLabelings(s.spelled[:0], seen)
	s.labelings, _ = cutLabelings(s.labelings, s.spelled, int(seen.gaps.n))
	return s.labelings
}

func (s *scanner) appendLinks(record []byte, whole *phrasePair, sourceGaps, targetGaps []span) []byte {
	width := int32(s.options.MaxSourceSymbols)
	for i, symbol := whole.source.start, int32(0); i < whole.source.end; symbol++ {
		if len(sourceGaps) > 0 && sourceGaps[0].start == i {
			i, sourceGaps = sourceGaps[0].end, sourceGaps[1:]
			continue
		}
		for _, link := range s.sentence.linksOf(i) {
			position := int32(link.Target) - whole.target.start
			for _, gap := range targetGaps {
				if gap.end <= int32(link.Target) {
					position -= gap.len() - 1
				}
			}
			record = binary.AppendUvarint(record, uint64(1+position*width+symbol))
		}
		i++
	}
	return record
}

// decodeLinks undoes appendLinks.
func decodeLinks(links []grammar.Link, field []byte, options *Options) []grammar.Link {
	width := uint32(options.MaxSourceSymbols)
	for len(field) > 0 {
		var code uint64
		code, field = cutUvarint(field)
		links = append(links, grammar.Link{Source: uint16(uint32(code-1) % width), Target: uint16(uint32(code-1) / width)})
	}
	return links
}
