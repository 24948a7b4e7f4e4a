package extract

import (
	"encoding/binary"

	"github.com/stele-mt/stele/grammar"
)

// codedSentence is a sentence as records spell it, so that a side of a rule is a few copies.
type codedSentence struct {
	bytes  []byte
	starts []int32 // by position, and one past the end
}

func (c *codedSentence) load(words []int32, book *codebook) {
	c.bytes, c.starts = c.bytes[:0], append(c.starts[:0], 0)
	for _, word := range words {
		c.bytes = binary.AppendUvarint(c.bytes, uint64(book.codes[word]))
		c.starts = append(c.starts, int32(len(c.bytes)))
	}
}

// appendSide spells the words of whole with the gaps, which are in order, cut out.
func (c *codedSentence) appendSide(record []byte, whole span, gaps []span) []byte {
	from := whole.start
	for _, gap := range gaps {
		record = append(append(record, c.bytes[c.starts[from]:c.starts[gap.start]]...), gapCode)
		from = gap.end
	}
	return append(record, c.bytes[c.starts[from]:c.starts[whole.end]]...)
}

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

// encode passes emit a record or a digest for each occurrence of a rule in pair n.
func (e *encoder) encode(n int, emit func(targetHash uint64, record []byte)) {
	if !usable(e.text, n) {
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
		for j := range rules {
			targetHash := e.encodeRule(whole, rules[j].pairs[:rules[j].n], len(rules))
			emit(targetHash, e.record)
		}
	}
}

// encodeRule sets e.record for one of the given number of rules of whole.
func (e *encoder) encodeRule(whole *phrasePair, gaps []int32, rules int) (targetHash uint64) {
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

	record := e.source.appendSide(e.record[:0], whole.source, sourceGaps)
	sourceEnd := len(record)
	record = e.target.appendSide(append(record, terminator), whole.target, targetGaps)
	targetHash = hashTarget(record[sourceEnd+1:])
	kept := e.filter == nil || e.filter.keeps(whole.source, sourceGaps)
	if kept {
		record = append(record, terminator, byte(order))
		record = append(e.appendLinks(record, whole, sourceGaps, targetGaps), terminator)
	} else {
		sourceHash := hashSource(record[:sourceEnd])
		record = binary.LittleEndian.AppendUint64(append(record[:0], terminator), targetHash)
		record = append(binary.LittleEndian.AppendUint32(record, sourceHash), byte(order))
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
	e.record = binary.AppendUvarint(record, uint64(rules))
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

// sentenceFilter spares the filter most questions: a source side can only
// match the input if each of its runs of words does, and those are few.
type sentenceFilter struct {
	filter *grammar.Filter
	words  []grammar.Symbol
	reach  []int32 // by position, and one past the end: where the longest kept run from there ends
	source []grammar.Symbol
}

func (f *sentenceFilter) load(sentence []int32, maxRun int) {
	f.words, f.reach = f.words[:0], f.reach[:0]
	for _, word := range sentence {
		f.words = append(f.words, grammar.Symbol(word))
	}
	end := 0
	for start := range len(sentence) + 1 {
		end = max(end, start) // the rest of a kept run is kept too
		for end < min(start+maxRun, len(sentence)) && f.filter.Keeps(f.words[start:end+1]) {
			end++
		}
		f.reach = append(f.reach, int32(end))
	}
}

func (f *sentenceFilter) keeps(whole span, gaps []span) bool {
	from := whole.start
	for _, gap := range gaps {
		if f.reach[from] < gap.start {
			return false
		}
		from = gap.end
	}
	if matches := f.reach[from] >= whole.end; !matches || len(gaps) == 0 {
		return matches
	}
	f.source, from = f.source[:0], whole.start
	for k, gap := range gaps {
		f.source = append(append(f.source, f.words[from:gap.start]...), grammar.Gap(k))
		from = gap.end
	}
	f.source = append(f.source, f.words[from:whole.end]...)
	return f.filter.Keeps(f.source)
}
