package extract

import "context"

// Needs estimates what a run takes of the disk.
type Needs struct {
	// Records and Merged are bytes of scratch files. The first are gone before the sink gets a rule.
	Records, Merged int64
	Rules           int64
}

// yield is what one occurrence typically adds to Needs.
type yield struct{ recordBytes, rules float64 }

const mergedRuleBytes = 32

func (o *Options) yield() (y yield) {
	switch {
	case o.Pruning.MinPairs <= 1:
		y = yield{24, 0.4}
	case o.MaxGaps == 0:
		y = yield{16, 0.3}
	default:
		y = yield{10, 0.03}
	}
	if o.Filter != nil {
		y = yield{recordBytes: 4} // few rules match, but smoothing counts all that repeat
	}
	return y
}

// Needs returns the needs of a run with the given number of occurrences.
func (o *Options) Needs(occurrences int64) Needs {
	y := o.yield()
	sketches, rounds := o.rounds(occurrences)
	rules := int64(float64(occurrences) * y.rules)
	return Needs{
		Records: max(int64(float64(occurrences)/float64(sketches*rounds)*y.recordBytes)-o.Memory/blockShare, 0),
		Merged:  max(rules*mergedRuleBytes-o.Memory/spoolShare, 0),
		Rules:   rules,
	}
}

// FewestOccurrences is a low guess at the occurrences in a corpus that is not aligned yet.
func (o *Options) FewestOccurrences(sourceWords int) int64 {
	perWord := 2
	if o.MaxGaps > 1 {
		span := min(o.MaxSpan, Moses().MaxSpan)
		perWord = span * span / 3
	}
	return int64(sourceWords) * int64(perWord)
}

// Needs scans a sample of the corpus, to estimate the needs of Run.
func (e *Extractor) Needs(ctx context.Context) (Needs, error) {
	occurrences, err := e.sample(ctx, func(*scanner) {})
	return e.options.Needs(occurrences), err
}
