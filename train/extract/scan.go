package extract

import (
	"math"

	"github.com/stele-mt/stele/internal/flat"
)

// keyRange is the source sides whose sourceKey is from first to last.
type keyRange struct{ first, last uint64 }

func allKeys() keyRange { return keyRange{0, math.MaxUint64} }

func (k keyRange) holds(key uint64) bool { return key-k.first <= k.last-k.first }

// mayStartWith reports whether a source side in the range can have the first byte of window.
func (k keyRange) mayStartWith(window uint64) bool {
	return k.first>>56 <= window>>56 && window>>56 <= k.last>>56
}

// sighting is one occurrence of a rule in the sentence pair at hand.
type sighting struct {
	sourceHash, targetHash uint64
	share                  count
	whole                  int32 // in sentencePair.pairs
	gaps                   gapSet
	shape                  shape
}

func (s *sighting) ruleHash() uint64 {
	return mix(s.targetHash, (s.sourceHash+uint64(s.shape))*hashBase)
}

// placedGaps is the spans of a rule's gaps, each side in its own order.
type placedGaps struct {
	source, target [MaxGaps]span
	shape          shape
}

func (g *placedGaps) inSource() []span { return g.source[:g.shape.gaps()] }
func (g *placedGaps) inTarget() []span { return g.target[:g.shape.gaps()] }

// scanner lists the occurrences of rules in one sentence pair at a time, on one goroutine.
type scanner struct {
	*Extractor
	sentence       sentencePair
	source, target codedSentence
	words          []int32 // of the source
	sightings      []sighting
	siblings       []int32 // by phrase pair, the number of its rules

	placed    placedGaps
	spelled   []byte
	labelings []labeling
	hashes    []uint64
	fetched   uint64 // keeps the compiler from dropping loads that are made to fill the cache
}

func (e *Extractor) newScanner() scanner {
	s := scanner{Extractor: e, sentence: sentencePair{options: &e.options}}
	if e.options.labelled() {
		s.sentence.labeler = e.options.Labeler.NewWorker()
	}
	return s
}

// loadPairs finds the phrase pairs of sentence pair n, unless it is to be skipped.
func (s *scanner) loadPairs(n int) bool {
	s.sightings, s.words = s.sightings[:0], nil
	if !s.text.IsUsable(n) {
		return false
	}
	s.words = s.text.Source.Sentence(n)
	s.sentence.load(s.text, n)
	s.source.load(s.words, &s.sourceCodes)
	return true
}

// load lists the sightings in sentence pair n whose source sides are in a range.
func (s *scanner) load(n int, keys keyRange) {
	if !s.loadPairs(n) {
		return
	}
	s.target.load(s.text.Target.Sentence(n), &s.targetCodes)
	s.siblings = flat.Resized(s.siblings, len(s.sentence.pairs))
	severalLabels := len(s.sentence.labels) > len(s.sentence.pairs)
	all, leadingGap := keys == allKeys(), s.options.MaxGaps > 0 && keys.mayStartWith(gapCode<<56)
	for i := range s.sentence.pairs {
		whole := &s.sentence.pairs[i]
		if !leadingGap && !keys.mayStartWith(s.source.windows[whole.source.start]) {
			continue
		}
		rules := s.sentence.rulesOf(whole)
		share := shareOf(max(len(rules), 1), 1)
		s.siblings[i] = int32(len(rules))
		for j := range rules {
			gaps := s.placeGaps(&rules[j])
			if !all && !keys.holds(s.source.key(whole.source, gaps.inSource())) {
				continue
			}
			s.sightings = append(s.sightings, sighting{})
			seen := &s.sightings[len(s.sightings)-1]
			seen.sourceHash, seen.targetHash = s.source.hashSide(whole.source, gaps.inSource()), s.target.hashSide(whole.target, gaps.inTarget())
			seen.share, seen.whole, seen.gaps, seen.shape = share, int32(i), rules[j], gaps.shape
			if severalLabels {
				seen.share = shareOf(len(rules), s.countLabelings(whole, &rules[j]))
			}
		}
	}
}

// placeGaps returns the spans of gaps. They live until the next call.
func (s *scanner) placeGaps(gaps *gapSet) *placedGaps {
	pairs, placed := s.sentence.pairs, &s.placed
	order := shape(gaps.n)
	for k, gap := range gaps.pairs[:gaps.n] {
		pair, rank := &pairs[gap], k
		for ; rank > 0 && placed.target[rank-1].start > pair.target.start; rank-- {
			placed.target[rank] = placed.target[rank-1]
		}
		placed.source[k], placed.target[rank], order = pair.source, pair.target, order.inserted(rank, k)
	}
	placed.shape = order
	return placed
}

// countLabelings returns the number of ways to label a rule.
func (s *scanner) countLabelings(whole *phrasePair, gaps *gapSet) int {
	labelings := whole.labels.len()
	for _, gap := range gaps.pairs[:gaps.n] {
		labelings *= s.sentence.pairs[gap].labels.len()
	}
	return int(labelings)
}

// place tells apart the sightings of a rule whose words are at different positions, and so may have different links.
func (s *scanner) place(seen *sighting) uint64 {
	whole, gaps := &s.sentence.pairs[seen.whole], s.placeGaps(&seen.gaps)
	return hashRuns(hashRuns(0, whole.source, gaps.inSource()), whole.target, gaps.inTarget())
}

// hashRuns extends a hash by where each run of words starts.
func hashRuns(hash uint64, whole span, gaps []span) uint64 {
	from := whole.start
	for _, gap := range gaps {
		hash = hash*hashBase + uint64(from*min(gap.start-from, 1))
		from = gap.end
	}
	return hash*hashBase + uint64(from*min(whole.end-from, 1))
}

// symbols returns the number of words and gaps on the source side of a rule.
func (s *scanner) symbols(whole *phrasePair, gaps *gapSet) int {
	n := whole.source.len()
	for _, gap := range gaps.pairs[:gaps.n] {
		n -= s.sentence.pairs[gap].source.len() - 1
	}
	return int(n)
}
