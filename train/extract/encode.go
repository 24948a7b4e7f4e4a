package extract

import (
	"encoding/binary"

	"github.com/stele-mt/stele/grammar"
)

// encoder turns sentence pairs into records, on one goroutine.
type encoder struct {
	*Extractor
	sentence       sentencePair
	source, target codedSentence
	filter         *sentenceFilter // nil keeps every rule
	record         []byte
}

func (e *Extractor) newEncoder(filter *grammar.Filter) *encoder {
	enc := &encoder{Extractor: e, sentence: sentencePair{options: &e.options}}
	if e.options.labelled() {
		enc.sentence.labeler = e.options.Labeler.NewWorker()
	}
	if filter != nil {
		enc.filter = &sentenceFilter{filter: filter.Fork()}
	}
	return enc
}

// encode passes emit a record or a digest for each occurrence of a rule in pair
// n. The count that ends it comes apart.
func (e *encoder) encode(n int, emit func(targetHash uint64, record []byte, share count)) {
	if !e.text.IsUsable(n) {
		return
	}
	e.sentence.load(e.text, n)
	e.source.load(e.text.Source.Sentence(n), &e.sourceCodes)
	e.target.load(e.text.Target.Sentence(n), &e.targetCodes)
	if e.filter != nil {
		e.filter.load(e.text.Source.Sentence(n), e.options.MaxSourceSymbols)
	}
	for i := range e.sentence.pairs {
		whole := &e.sentence.pairs[i]
		rules := e.sentence.rulesOf(whole)
		share := one / count(max(len(rules), 1))
		for j := range rules {
			gaps := rules[j].pairs[:rules[j].n]
			targetHash := e.encodeRule(whole, gaps)
			emit(targetHash, e.record, e.divisible(share, whole, gaps))
		}
	}
}

// divisible rounds a share so that the rule's labellings split it exactly, before or after summing.
func (e *encoder) divisible(share count, whole *phrasePair, gaps []int32) count {
	if e.sentence.labeler == nil {
		return share
	}
	labelings := count(whole.labels.len())
	for _, gap := range gaps {
		labelings *= count(e.sentence.pairs[gap].labels.len())
	}
	return max(share/labelings, 1) * labelings
}

// encodeRule sets e.record for the rule of whole that has the given gaps.
func (e *encoder) encodeRule(whole *phrasePair, gaps []int32) (targetHash uint64) {
	var sourceSpans, targetSpans [MaxGaps]span
	pairs, order := e.sentence.pairs, shape(len(gaps))
	for k, gap := range gaps {
		rank := 0
		for _, other := range gaps {
			if pairs[other].target.start < pairs[gap].target.start {
				rank++
			}
		}
		sourceSpans[k], targetSpans[rank], order = pairs[gap].source, pairs[gap].target, order.with(rank, k)
	}
	sourceGaps, targetGaps := sourceSpans[:len(gaps)], targetSpans[:len(gaps)]

	record, kept := e.record[:0], true
	targetHash = e.target.hashSide(whole.target, targetGaps)
	if e.filter != nil {
		sourceHash := e.source.hashSide(whole.source, sourceGaps)
		if kept = e.filter.keeps(whole.source, sourceGaps, sourceHash); !kept {
			record = binary.LittleEndian.AppendUint64(append(record, terminator), targetHash)
			record = append(binary.LittleEndian.AppendUint32(record, shortHash(sourceHash)), byte(order))
		}
	}
	if kept {
		record = append(e.source.appendSide(record, whole.source, sourceGaps), terminator)
		record = append(e.target.appendSide(record, whole.target, targetGaps), terminator, byte(order))
		record = append(e.appendLinks(record, whole, sourceGaps, targetGaps), terminator)
	}

	if e.options.Reordering {
		back, next := e.sentence.orientations(whole)
		record = append(record, byte(back<<4|next))
	}
	if e.sentence.labeler != nil && (kept || e.options.Mode == Strict) {
		record = appendLabels(record, e.sentence.labels[whole.labels.start:whole.labels.end])
		for _, gap := range gaps {
			record = appendLabels(record, e.sentence.labels[pairs[gap].labels.start:pairs[gap].labels.end])
		}
	}
	e.record = record
	return targetHash
}

func (e *encoder) appendLinks(record []byte, whole *phrasePair, sourceGaps, targetGaps []span) []byte {
	width := int32(e.options.MaxSourceSymbols)
	for i, symbol := whole.source.start, int32(0); i < whole.source.end; symbol++ {
		if len(sourceGaps) > 0 && sourceGaps[0].start == i {
			i, sourceGaps = sourceGaps[0].end, sourceGaps[1:]
			continue
		}
		for _, link := range e.sentence.linksOf(i) {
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
