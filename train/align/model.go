package align

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/train/corpus"
)

const (
	// A word seen fewer than frequentWord times is known by its first stemLength letters.
	frequentWord = 100
	stemLength   = 5

	smoothing    = 1    // the count that each class spreads over all classes of the other side
	sameSpelling = 0.1  // the count added to two classes spelt alike, as names and numbers are
	pruneBelow   = 1e-4 // a pair less likely than this in both directions is dropped
)

// Model is a trained aligner. Any number of goroutines may use it.
type Model struct {
	source, target side
	counts         *table // all in memory, once training has ended
}

// side is what a model knows of one language.
type side struct {
	classes grammar.Vocabulary
	linked  []float32 // by class, the expected number of its links
	null    []float32 // by class, its probability of coming from no word
	// jumps weighs each move along this side's sentence. It is nil in Model 2.
	jumps []float32
}

func newModel(text *corpus.Parallel) *Model {
	m := &Model{source: newSide(text.Source), target: newSide(text.Target)}
	m.counts = new(table)
	return m
}

// newSide sorts the words of text into classes. A frequent word is a class of
// its own; the others pool their evidence with words that start alike.
func newSide(text *corpus.Text) side {
	var folded grammar.Vocabulary
	foldedID := make([]int32, text.Vocabulary.Len())
	for id, word := range text.Vocabulary.All() {
		foldedID[id] = folded.Add(fold(word))
	}
	frequency := make([]int, folded.Len())
	for _, id := range text.Tokens() {
		frequency[foldedID[id]]++
	}
	var s side
	for id, word := range folded.All() {
		if frequency[id] >= frequentWord {
			s.classes.Add(word)
		} else if frequency[id] > 0 {
			s.classes.Add(stem(word))
		}
	}
	s.linked = make([]float32, s.classes.Len())
	s.null = make([]float32, s.classes.Len())
	return s
}

func fold(word string) string { return strings.ToLower(norm.NFC.String(word)) }

func stem(word string) string {
	letters := 0
	for offset := range word {
		if letters == stemLength {
			return word[:offset]
		}
		letters++
	}
	return word
}

// classified is one side of a text, seen through a model's classes.
type classified struct {
	*corpus.Text
	side  *side
	class []int32 // by word id
	// unseen holds the classes that the model lacks, numbered after its own.
	unseen grammar.Vocabulary
}

func classify(text *corpus.Text, s *side) *classified {
	c := &classified{Text: text, side: s, class: make([]int32, text.Vocabulary.Len())}
	for id, word := range text.Vocabulary.All() {
		word = fold(word)
		class, ok := s.classes.ID(word)
		if !ok {
			class, ok = s.classes.ID(stem(word))
		}
		if !ok {
			class = int32(s.classes.Len()) + c.unseen.Add(stem(word))
		}
		c.class[id] = class
	}
	return c
}

func (c *classified) classCount() int { return c.side.classes.Len() + c.unseen.Len() }

// twins returns for each class the class of other with its spelling, or -1.
func (c *classified) twins(other *classified) []int32 {
	twins := make([]int32, 0, c.classCount())
	for _, names := range [][]string{c.side.classes.All(), c.unseen.All()} {
		for _, name := range names {
			twin := int32(-1)
			if id, ok := other.side.classes.ID(name); ok {
				twin = id
			} else if id, ok := other.unseen.ID(name); ok {
				twin = int32(other.side.classes.Len()) + id
			}
			twins = append(twins, twin)
		}
	}
	return twins
}

// floor is the count that smoothing adds to every pair of classes.
func (m *Model) floor() float32 {
	return smoothing / float32(max(m.source.classes.Len(), m.target.classes.Len()))
}

// parameters returns what turns a count of class into a probability given class,
// and the probability that class comes from no word.
func (s *side) parameters(class int32) (scale, null float32) {
	var linked float32
	if int(class) < len(s.linked) {
		linked, null = s.linked[class], s.null[class]
	}
	if null == 0 {
		null = 1 / float32(len(s.null))
	}
	return 1 / (linked + smoothing), null
}

// setCounts makes the model's parameters those that follow from an iteration's
// expected links. It drops the pairs that matter to neither of their classes.
func (m *Model) setCounts(counts *table, sourceFrequency, targetFrequency []int) error {
	m.counts.close()
	m.counts = counts
	sourceLinked := make([]float64, len(m.source.linked))
	targetLinked := make([]float64, len(m.target.linked))
	var buffer rowBuffer
	for source := range sourceLinked {
		entries, err := counts.get(source, &buffer)
		if err != nil {
			return err
		}
		for _, e := range entries {
			sourceLinked[source] += float64(e.count())
			targetLinked[e.target] += float64(e.count())
		}
	}
	m.source.setLinked(sourceLinked, sourceFrequency)
	m.target.setLinked(targetLinked, targetFrequency)
	var kept row
	for source := range sourceLinked {
		entries, err := counts.get(source, &buffer)
		if err != nil {
			return err
		}
		kept = kept[:0]
		for _, e := range entries {
			if e.count() >= pruneBelow*min(m.source.linked[source], m.target.linked[e.target]) {
				kept = append(kept, e)
			}
		}
		if err := counts.put(source, kept, &buffer); err != nil {
			return err
		}
	}
	return nil
}

// setLinked records the links of each class. What is left of its frequency
// came from no word.
func (s *side) setLinked(linked []float64, frequency []int) {
	const prior = 0.1
	total := 0.0
	for class := range linked {
		s.linked[class] = float32(linked[class])
		s.null[class] = float32(max(float64(frequency[class])-linked[class], 0) + prior)
		total += float64(s.null[class])
	}
	for class := range s.null {
		s.null[class] /= float32(total)
	}
}
