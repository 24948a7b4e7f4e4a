package corpus

// MaxWords is the most words on a side of a pair that is trained on. The work
// for a pair grows with the product of its lengths.
const MaxWords = 1000

// Tally counts sentence pairs by whether they can be trained on.
type Tally struct {
	Pairs   int // that can
	Empty   int // with an empty side
	TooLong int // with more than MaxWords on a side
}

// Add counts a pair with sides of the given lengths, and reports whether it can be trained on.
func (t *Tally) Add(sourceWords, targetWords int) bool {
	switch {
	case min(sourceWords, targetWords) == 0:
		t.Empty++
	case max(sourceWords, targetWords) > MaxWords:
		t.TooLong++
	default:
		t.Pairs++
		return true
	}
	return false
}

// Tally counts all the pairs.
func (p *Parallel) Tally() (t Tally) {
	for i := range p.Len() {
		t.Add(len(p.Source.Sentence(i)), len(p.Target.Sentence(i)))
	}
	return t
}

// IsUsable reports whether pair i can be trained on.
func (p *Parallel) IsUsable(i int) bool {
	return new(Tally).Add(len(p.Source.Sentence(i)), len(p.Target.Sentence(i)))
}

// Skip is a pair that a stage leaves out for a reason of its own.
type Skip struct {
	Pair   int // from 0
	Reason string
}
