package grammar

import (
	"math"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/prefix"
	"github.com/stele-mt/stele/trie"
)

// encoder takes rules apart into fields, for one goroutine. Until the packer
// has codes it counts the fields' values, and from then on it writes them.
type encoder struct {
	*packer
	reader *Reader
	shaper shaper
	counts [fieldCount][]prefix.Counts // by context
	out    binfmt.BitWriter
}

func (e *encoder) countsOf(f field, context int) prefix.Counts {
	for len(e.counts[f]) <= context {
		e.counts[f] = append(e.counts[f], prefix.Counts{})
	}
	return e.counts[f][context]
}

func (e *encoder) put(f field, context int, value uint64) {
	if e.codes == nil {
		e.countsOf(f, context)[value]++
	} else {
		e.codes[f].In(context).Write(&e.out, value)
	}
}

func (e *encoder) putFloat(f field, context int, value float32) {
	e.put(f, context, uint64(math.Float32bits(value)))
}

func (e *encoder) putCount(n int) {
	if e.codes != nil {
		e.out.Count(n)
	}
}

// encode takes a whole rule as a plain grammar gives it: with its dense features first and in order.
func (e *encoder) encode(r *Rule, key []trie.Symbol) {
	layout, _ := layoutOf(key)
	var present, ones uint64
	dense := 0
	for ; dense < len(r.Features) && r.Features[dense].ID < DenseFeatures; dense++ {
		f := &r.Features[dense]
		if e.steps != nil {
			f.Value = round(f.Value, e.steps[f.ID])
		}
		if f.Value != 0 {
			present |= 1 << f.ID
		}
		if f.Value == 1 {
			ones |= 1 << f.ID
		}
	}
	sparse := r.Features[dense:]
	flags := uint64(r.flags(len(sparse)))
	if flags&hasLabels != 0 && e.guesser.guesses(r) {
		flags |= guessedLHS
	}
	e.put(headField, layout, headOf(present, ones, 0)|flags)
	e.putShape(r, layout)
	e.putWords(r)
	if flags&hasLabels != 0 {
		e.putLabels(r.LHS, r.Gaps, flags&guessedLHS != 0)
	}
	for i := 1; i*headFeatures < len(e.staged.Ranges); i++ {
		e.put(headField+field(i), 0, headOf(present, ones, i))
	}
	for _, f := range r.Features[:dense] {
		if f.Value != 0 && f.Value != 1 {
			e.putFloat(valueField+field(f.ID), valueContext(ones), f.Value)
		}
	}
	if flags&hasSparse != 0 {
		e.putSparse(sparse)
	}
	if flags&hasExtras != 0 {
		e.putExtras(r)
	}
}

// headOf returns the head with the given number, for two masks of all the dense features.
func headOf(present, ones uint64, number int) uint64 {
	first := number * headFeatures
	return (present>>first&headMask)<<presentShift | (ones>>first&headMask)<<onesShift
}

func (e *encoder) putShape(r *Rule, layout int) {
	e.shaper.describe(r)
	shape, length := e.shaper.bits.Reader(), e.shaper.bits.Len()
	value := uint64(prefix.Unlisted)
	if length <= shapeWidth {
		value = shape.Peek()
	}
	if e.codes == nil {
		e.countsOf(shapeField, layout)[value]++
	} else if !e.codes[shapeField].In(layout).Codeword(&e.out, value) {
		e.out.Copy(&shape, length)
	}
}

func (e *encoder) putWords(r *Rule) {
	for i, origin := range e.shaper.origins {
		switch word := r.Target[i]; {
		case word < 0:
		case int(origin) < len(r.Source):
			e.putTranslation(r.Source[origin], word)
		default:
			e.put(wordField, unlinkedWord, uint64(word))
		}
	}
}

func (e *encoder) putTranslation(source, word Symbol) {
	var rank int32
	if class := int(e.lexicon.rows[source] & maxClass); class != 0 {
		rank = e.lexicon.ranks.Get(wordPair(source, word))
		e.put(rankField, class, uint64(rank))
	}
	if rank == 0 {
		e.put(wordField, linkedWord, uint64(word))
	}
}

func (e *encoder) putLabels(lhs Label, gaps []Label, guessed bool) {
	for _, label := range gaps {
		e.put(gapField, 0, uint64(label))
	}
	if !guessed {
		e.put(lhsField, 0, uint64(lhs))
	}
}

func (e *encoder) putSparse(features []Feature) {
	e.putCount(len(features))
	for _, f := range features {
		e.put(sparseIDField, 0, uint64(f.ID))
		e.putFloat(sparseValueField, 0, f.Value)
	}
}

func (e *encoder) putExtras(r *Rule) {
	for i, count := range [...]float32{r.Counts.Joint, r.Counts.Source, r.Counts.Target} {
		e.putFloat(countField+field(i), 0, count)
	}
	e.putCount(len(r.Labelings))
	for _, labeling := range r.Labelings {
		e.putLabels(labeling.LHS, labeling.Gaps, false)
		e.putFloat(probabilityField, 0, labeling.Probability)
	}
}
