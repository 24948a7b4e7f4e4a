package force

import (
	"fmt"
	"math"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/train/extract"
)

// LeaveOneOut says how a rule is scored that only the pair being forced gives
// (Wuebker, Mauser and Ney 2010).
type LeaveOneOut string

// The kinds of leave-one-out.
const (
	// LengthBased gives such a singleton the log probability -5 for each of its words.
	LengthBased LeaveOneOut = "length"
	// Standard gives every singleton the log probability -20.
	Standard LeaveOneOut = "standard"
	// KeepAll scores every rule as the decoder does.
	KeepAll LeaveOneOut = "none"
)

const (
	standardPenalty = -20
	wordPenalty     = -5
	// leastCount is the count below which a difference is only rounding.
	leastCount = 1e-6
)

// Validate returns an error unless l is one of the kinds.
func (l LeaveOneOut) Validate() error {
	if l != LengthBased && l != Standard && l != KeepAll {
		return fmt.Errorf("unknown leave-one-out %q: want %s, %s or %s", l, LengthBased, Standard, KeepAll)
	}
	return nil
}

// logFrequencies returns log P(source|target) and log P(target|source) from the
// counts that are left of a rule.
func (l LeaveOneOut) logFrequencies(r *grammar.Rule, left grammar.Counts) (logs [2]float32, singleton bool) {
	if left.Joint >= leastCount {
		over := func(total float32) float32 { return float32(math.Log(float64(left.Joint / max(total, left.Joint)))) }
		return [2]float32{over(left.Target), over(left.Source)}, false
	}
	penalty := float32(standardPenalty)
	if l == LengthBased {
		penalty = wordPenalty * float32(len(r.Source)+len(r.Target)-2*len(r.Gaps))
	}
	return [2]float32{penalty, penalty}, true
}

// rescore sets a rule's relative frequencies from the counts that are left of it.
func (l LeaveOneOut) rescore(r *grammar.Rule, left grammar.Counts, features *frequencyFeatures) {
	logs, singleton := l.logFrequencies(r, left)
	for i, log := range logs {
		plain := valueOf(r, features.plain[i])
		change := log - *plain
		if *plain = log; !features.hasLabeled {
			continue
		}
		// A grammar stores no counts of labellings, so each keeps its share of the rule.
		if labeled := valueOf(r, features.labeled[i]); singleton {
			*labeled = log
		} else {
			*labeled = min(*labeled+change, 0)
		}
	}
}

// heldOut holds what one sentence pair adds to the counts of a corpus.
type heldOut struct {
	extractor *extract.PairExtractor
	counts    flat.Table // the bits of a float32, by key
}

func (h *heldOut) load(pair int) error {
	h.counts.Clear()
	set := func(key uint64, count float32) { *h.counts.At(key) = int32(math.Float32bits(count)) }
	return h.extractor.Rules(pair, func(r *grammar.Rule) error {
		k := keysOf(r)
		set(k.joint, r.Counts.Joint)
		set(k.source, r.Counts.Source)
		set(k.target, r.Counts.Target)
		return nil
	})
}

// without returns the counts that a rule would have if the corpus lacked the pair.
func (h *heldOut) without(k keys, all grammar.Counts) grammar.Counts {
	own := func(key uint64) float32 { return math.Float32frombits(uint32(h.counts.Get(key))) }
	return grammar.Counts{Joint: all.Joint - own(k.joint), Source: all.Source - own(k.source), Target: all.Target - own(k.target)}
}
