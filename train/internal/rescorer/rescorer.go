// Package rescorer trains the models that judge whole translations: word classes, an
// n-gram model over them, two operation sequence models and an orientation model.
package rescorer

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/sequence"
	"github.com/stele-mt/stele/internal/swap"
	"github.com/stele-mt/stele/lm/estimate"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/internal/wordclass"
)

const (
	// AtOnce is how many of a Trainer's methods may run at a time within its memory.
	AtOnce = 2

	classes = 200
	// maxWords bounds the target words that the models learn from, and so their time, memory and size.
	maxWords = 10_000_000
)

// Trainer writes the files of the models. ReadClasses must come before the models that use classes.
type Trainer struct {
	text *corpus.Parallel
	// sample lists the pairs to learn from, shuffled.
	sample                       []int
	sourceClasses, targetClasses []sequence.Unit // by word
	memory                       int64
	threads                      int
}

// New returns a Trainer on an aligned corpus.
func New(text *corpus.Parallel, memory int64, threads int) *Trainer {
	t := &Trainer{text: text, memory: memory, threads: threads}
	words := 0
	for _, pair := range rand.New(rand.NewPCG(1, 1)).Perm(text.Len()) {
		source, target := len(text.Source.Sentence(pair)), len(text.Target.Sentence(pair))
		if words < maxWords && min(source, target) > 0 && max(source, target) <= corpus.MaxWords {
			t.sample, words = append(t.sample, pair), words+target
		}
	}
	return t
}

// WriteClasses induces the classes of the words of a text.
func WriteClasses(ctx context.Context, out io.Writer, text *corpus.Text) error {
	classOf, err := wordclass.Induce(ctx, text, classes)
	if err != nil {
		return err
	}
	counts := make([]int32, len(classOf))
	for _, word := range text.Tokens() {
		counts[word]++
	}
	// An unknown word joins the class that has the most words seen once.
	rare := make([]int, classes)
	for word, class := range classOf {
		if counts[word] == 1 {
			rare[class]++
		}
	}
	return sequence.WriteClasses(out, text.Vocabulary.All(), classOf, int32(slices.Index(rare, slices.Max(rare))))
}

// ReadClasses reads the classes of the two sides from files that WriteClasses wrote.
func (t *Trainer) ReadClasses(sourcePath, targetPath string) (err error) {
	if t.sourceClasses, err = readClasses(sourcePath, t.text.Source); err != nil {
		return err
	}
	t.targetClasses, err = readClasses(targetPath, t.text.Target)
	return err
}

func readClasses(path string, text *corpus.Text) ([]sequence.Unit, error) {
	file, err := sequence.OpenClasses(path)
	if err != nil {
		return nil, err
	}
	units := unitsOf(text, file)
	return units, errors.Join(file.Err(), file.Close())
}

// unitsOf returns sequence.UnitOf for each word of a text's vocabulary.
func unitsOf(text *corpus.Text, classes *sequence.Classes) (units []sequence.Unit) {
	for _, word := range text.Vocabulary.All() {
		units = append(units, sequence.UnitOf(word, classes))
	}
	return units
}

// WriteClassLM estimates the n-gram model of the target classes.
func (t *Trainer) WriteClassLM(ctx context.Context, out io.Writer) error {
	return t.estimate(ctx, out, sequence.Words{}, nil, t.targetClasses, estimate.Options{Order: 7, Prune: []int{0, 0, 1}})
}

// WriteClassOperations estimates the operation sequence model over classes.
func (t *Trainer) WriteClassOperations(ctx context.Context, out io.Writer) error {
	return t.estimate(ctx, out, &sequence.Operations{Split: true}, t.sourceClasses, t.targetClasses, estimate.Options{Order: 6, Target: 5_000_000})
}

// WriteWordOperations estimates the operation sequence model over words.
func (t *Trainer) WriteWordOperations(ctx context.Context, out io.Writer) error {
	return t.estimate(ctx, out, new(sequence.Operations), unitsOf(t.text.Source, nil), unitsOf(t.text.Target, nil), estimate.Options{Order: 3, Target: 5_000_000})
}

// spelled is the sample as tokens. It implements estimate.Text.
type spelled struct {
	tokens []int32
	starts []int
}

func (s *spelled) Len() int { return len(s.starts) - 1 }

func (s *spelled) Sentence(i int) []int32 { return s.tokens[s.starts[i]:s.starts[i+1]] }

// estimate writes an n-gram model of the sample, whose words are replaced by the given units and then spelled.
func (t *Trainer) estimate(ctx context.Context, out io.Writer, speller sequence.Speller, source, target []sequence.Unit, options estimate.Options) error {
	text := &spelled{starts: []int{0}}
	var vocabulary []string
	var ids flat.Table // 1 + a place in vocabulary, by the key of a token
	var pair sequence.Pair
	var tokens []sequence.Token
	for _, at := range t.sample {
		if source != nil {
			pair.Source, pair.Links = appendUnits(pair.Source[:0], t.text.Source.Sentence(at), source), t.appendLinks(pair.Links[:0], at)
		}
		pair.Target = appendUnits(pair.Target[:0], t.text.Target.Sentence(at), target)
		tokens = speller.Append(tokens[:0], &pair)
		for _, token := range tokens {
			id := ids.At(token.Key)
			if *id == 0 {
				spelling := token.Spelling()
				vocabulary = append(vocabulary, string(spelling[:]))
				*id = int32(len(vocabulary))
			}
			text.tokens = append(text.tokens, *id-1)
		}
		text.starts = append(text.starts, len(text.tokens))
	}
	options.Quantize, options.Memory, options.Threads = true, t.memory/AtOnce, t.threads
	m, err := estimate.New(ctx, text, vocabulary, options)
	if err != nil {
		return err
	}
	return m.WriteBinary(ctx, out)
}

// WriteOrientation learns which source words change their order.
func (t *Trainer) WriteOrientation(ctx context.Context, out io.Writer) error {
	learner, words := swap.NewLearner(len(t.text.Source.Tokens())), unitsOf(t.text.Source, nil)
	var sentence swap.Sentence
	var links []sequence.Link
	for _, at := range t.sample {
		if err := ctx.Err(); err != nil {
			return err
		}
		source := t.text.Source.Sentence(at)
		sentence.Words = appendUnits(sentence.Words[:0], source, words)
		sentence.Classes = appendUnits(sentence.Classes[:0], source, t.sourceClasses)
		links = t.appendLinks(links[:0], at)
		learner.Learn(&sentence, links)
	}
	return learner.Write(out)
}

func appendUnits(units []sequence.Unit, words []int32, unitOf []sequence.Unit) []sequence.Unit {
	for _, word := range words {
		units = append(units, unitOf[word])
	}
	return units
}

func (t *Trainer) appendLinks(links []sequence.Link, pair int) []sequence.Link {
	for _, link := range t.text.Links[pair] {
		links = append(links, sequence.Link{Source: int(link.Source), Target: int(link.Target)})
	}
	return links
}
