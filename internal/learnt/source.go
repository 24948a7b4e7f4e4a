package learnt

import (
	"math"
	"slices"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/rules"
)

const (
	// maxPhrase is the most words that a rule covers.
	maxPhrase = 20
	// maxGap is the most words in a gap, in the sentence and in the pair.
	maxGap = 4
	// leastAroundGap is the fewest words that a rule with a gap has besides.
	leastAroundGap = 2
	// samples is how many of a phrase's latest places decide its translations. Each counts sampleDecay times as much as the next.
	samples     = 4
	sampleDecay = 0.7
	// smoothing lowers the share of a translation that few places attest.
	smoothing = 0.5
)

// source is the rules.Source of the learnt phrases, for one worker.
type source struct {
	memory *Memory
	// index only grows, so its pairs stay valid between Offer and List.
	index *index

	words   []uint32 // of the sentence, and then a boundary
	places  []uint32
	matches []match
	anchors []chart.Anchor
	choices []choice
	ends    []int // by anchor: where its choices end
	rule    grammar.Rule
}

// match is a place in a pair that has the same words as the sentence from some start on.
type match struct {
	pair   uint32
	start  int // in the pair
	length int
}

// choice is a translation of a span.
type choice struct {
	phrase
	share float32 // of the places that were sampled, the later counting more
}

// NewSource implements rules.SharedSource.
func (m *Memory) NewSource() rules.Source { return &source{memory: m} }

// Offer implements rules.Source.
func (s *source) Offer(sentence *rules.Sentence) rules.Offer {
	s.memory.mutex.RLock()
	defer s.memory.mutex.RUnlock()
	s.index, s.words = s.memory.index, s.words[:0]
	s.anchors, s.choices, s.ends = s.anchors[:0], s.choices[:0], append(s.ends[:0], 0)
	for _, word := range sentence.Words {
		s.words = append(s.words, s.index.word(word))
	}
	s.words = append(s.words, boundary)
	for start := range sentence.Words {
		s.findMatches(start)
		for length := 1; s.offerPhrases(start, length); length++ {
		}
		if sentence.TakesGaps() {
			s.offerGaps(start)
		}
	}
	return rules.Offer{Anchors: s.anchors, Cache: s.memory.cache}
}

// findMatches samples the latest places of each n-gram that starts at start, and lists them latest first.
func (s *source) findMatches(start int) {
	x := s.index
	s.places, s.matches = s.places[:0], s.matches[:0]
	for end := start + 1; end <= start+orders && s.words[end-1] != boundary; end++ {
		before := len(s.places)
		if s.places = x.appendPlaces(s.places, s.words[start:end], samples); len(s.places)-before < samples {
			break // these are all its places, and so those of the longer n-grams too
		}
	}
	slices.Sort(s.places)
	for _, at := range slices.Backward(slices.Compact(s.places)) {
		pair := x.pairAt[at]
		s.matches = append(s.matches, match{pair, int(at - x.source.starts[pair]), min(commonLength(s.words[start:], x.source.words[at:]), maxPhrase)})
	}
}

// commonLength returns how many words two texts share before they differ or end. Both end in a boundary.
func commonLength(a, b []uint32) (length int) {
	for a[length] == b[length] && a[length] != boundary {
		length++
	}
	return length
}

// offerPhrases offers the best translations of a span. It reports whether any match is that long.
func (s *source) offerPhrases(start, length int) bool {
	x, first := s.index, len(s.choices)
	var total float32
	weight, left := float32(1), samples
	for _, m := range s.matches {
		if m.length < length || left == 0 {
			continue
		}
		if p, ok := x.extract(m.pair, span{m.start, m.start + length}, span{}); ok {
			same := slices.IndexFunc(s.choices[first:], func(c choice) bool { return slices.Equal(x.targetOf(&c.phrase), x.targetOf(&p)) })
			if same < 0 {
				same, s.choices = len(s.choices)-first, append(s.choices, choice{phrase: p})
			}
			s.choices[first+same].share += weight
		}
		total, weight, left = total+weight, weight*sampleDecay, left-1
	}
	for i := first; i < len(s.choices); i++ {
		s.choices[i].share /= total + smoothing
	}
	s.addWidened(s.choices[first:])
	if len(s.choices) > first {
		s.addAnchor(span{start, start + length}, span{})
	}
	return total > 0
}

// addWidened adds each choice again with the word before it, if that has no link, as an article or an auxiliary may not.
func (s *source) addWidened(choices []choice) {
	for _, c := range choices {
		if c.target.start > 0 && s.index.target.of(c.pair).links[c.target.start-1] == 0 {
			c.target.start--
			s.choices = append(s.choices, c)
		}
	}
}

func (s *source) addAnchor(words, gap span) {
	anchor := chart.Anchor{Start: words.start + 1, End: words.end + 1, ID: grammar.Side(len(s.anchors))}
	if gap.size() > 0 {
		anchor.GapStart, anchor.GapEnd = gap.start+1, gap.end+1
	}
	s.anchors, s.ends = append(s.anchors, anchor), append(s.ends, len(s.choices))
}

// offerGaps offers a rule wherever a pair and the sentence differ in a few words, and then agree again or end.
func (s *source) offerGaps(start int) {
	x, first := s.index, len(s.anchors)
	for _, m := range s.matches {
		theirs, ours := x.source.words[x.source.starts[m.pair]:x.source.starts[m.pair+1]], s.words
		if start > 0 && m.start > 0 && ours[start-1] == theirs[m.start-1] && ours[start-1] != boundary {
			continue // it is a part of a longer match
		}
		for gap := (span{start + m.length, start + m.length + 1}); gap.size() <= maxGap && gap.end < len(ours); gap.end++ {
			for open := (span{m.start + m.length, m.start + m.length + 1}); open.size() <= maxGap && open.end < len(theirs); open.end++ {
				if ours[gap.end] != theirs[open.end] || (gap.end == len(ours)-1) != (open.end == len(theirs)-1) {
					continue
				}
				after := commonLength(ours[gap.end:], theirs[open.end:])
				words := span{start, gap.end + after}
				isOffered := func(a chart.Anchor) bool {
					return a.End == words.end+1 && a.GapStart == gap.start+1 && a.GapEnd == gap.end+1
				}
				if words.size() > maxPhrase || m.length+after < leastAroundGap || slices.ContainsFunc(s.anchors[first:], isOffered) {
					continue
				}
				if p, ok := x.extract(m.pair, span{m.start, open.end + after}, open); ok {
					s.choices = append(s.choices, choice{p, 1 / (1 + smoothing)})
					s.addAnchor(words, gap)
				}
			}
		}
	}
}

// List implements rules.Source.
func (s *source) List(side chart.Side, list *rules.List) {
	s.memory.mutex.RLock()
	defer s.memory.mutex.RUnlock()
	x, rule, lexicon := s.index, &s.rule, &list.Sentence.Lexicon
	for i := s.ends[side.ID]; i < s.ends[side.ID+1]; i++ {
		c := &s.choices[i]
		rule.Reset()
		rule.LHS = list.Sentence.Label("")
		x.fill(rule, &c.phrase, lexicon.SymbolOfBytes)
		words := float64(c.source.size() - c.sourceGap.size())
		unlinked := x.source.of(c.pair).unlinked(c.source, c.sourceGap)
		inserted := x.target.of(c.pair).unlinked(c.target, c.targetGap)
		if int(words) == len(x.source.of(c.pair).words) {
			rule.Features = append(rule.Features, list.Value(feature.LearntWhole, 1))
		}
		rule.Features = append(rule.Features,
			list.Value(feature.LearntRules, 1),
			list.Value(feature.LearntSource, words),
			list.Value(feature.LearntTarget, float64(c.target.size()-c.targetGap.size())),
			list.Value(feature.LearntShare, math.Log10(float64(c.share))),
			list.Value(feature.LearntUnlinked, float64(unlinked)),
			list.Value(feature.LearntInserted, float64(inserted)),
			list.Value(feature.LearntAge, words*math.Log10(float64(1+x.pairs()-c.pair))),
			list.Value(feature.LearntNew, float64(max(lexicon.CountUnknown(rule.Target)-inserted, 0))),
		)
		list.Add(rule)
	}
}
