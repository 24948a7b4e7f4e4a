package extract

import "github.com/stele-mt/stele/grammar"

const answerBits = 17

// sentenceFilter spares the filter most questions: a source side can only
// match the input if each of its runs of words does, and those are few.
type sentenceFilter struct {
	filter *grammar.Filter
	words  []grammar.Symbol
	reach  []int32 // by position, and one past the end: where the longest kept run from there ends
	source []grammar.Symbol
	// answers holds the hashes of recent source sides with gaps, with the filter's answer for the low bit.
	answers [1 << answerBits]uint64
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

func (f *sentenceFilter) keeps(whole span, gaps []span, hash uint64) bool {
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
	answer := &f.answers[hash>>(64-answerBits)]
	if *answer|1 != hash {
		if *answer = hash; !f.filter.Keeps(f.spell(whole, gaps)) {
			*answer &^= 1
		}
	}
	return *answer&1 == 1
}

func (f *sentenceFilter) spell(whole span, gaps []span) []grammar.Symbol {
	f.source = f.source[:0]
	from := whole.start
	for k, gap := range gaps {
		f.source = append(append(f.source, f.words[from:gap.start]...), grammar.Gap(k))
		from = gap.end
	}
	f.source = append(f.source, f.words[from:whole.end]...)
	return f.source
}
