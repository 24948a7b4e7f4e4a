package pairing

import (
	"context"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/stele-mt/stele/train/align"
	"github.com/stele-mt/stele/train/corpus"
)

// judge says how well a target fits one source sentence, by its words and by its length.
type judge struct {
	learnt    map[pair]bool
	lexicon   map[string]map[string]float64 // p(target word | source word)
	frequency map[string]float64            // p(target word)
	logRatio  float64                       // the usual log of a target's length over its source's

	source   string
	expected map[string]float64 // p(target word | source), as IBM Model 1 has it
}

// newJudge learns from the given pairs.
func newJudge(ctx context.Context, pairs []pair, threads int) (*judge, error) {
	j := &judge{learnt: map[pair]bool{}, lexicon: map[string]map[string]float64{}, frequency: map[string]float64{}, expected: map[string]float64{}}
	text := &corpus.Parallel{Source: corpus.NewText(), Target: corpus.NewText()}
	for _, p := range pairs {
		j.learnt[p] = true
		j.logRatio += logRatio(p.source, p.target) / float64(len(pairs))
		text.Source.Add(strings.Split(p.source, " "))
		text.Target.Add(strings.Split(p.target, " "))
	}
	options := align.DefaultOptions()
	options.Threads = threads
	aligner, err := align.Train(ctx, text, options)
	if err != nil {
		return nil, err
	}
	links, err := aligner.Align(ctx, text, options)
	if err != nil {
		return nil, err
	}
	for _, word := range text.Target.Tokens() {
		j.frequency[text.Target.Vocabulary.Name(word)] += 1 / float64(len(text.Target.Tokens()))
	}
	j.learnLexicon(text, links)
	return j, nil
}

func (j *judge) learnLexicon(text *corpus.Parallel, links [][]corpus.Link) {
	counts, occurrences := map[[2]int32]float64{}, map[int32]float64{}
	for i := range links {
		source, target := text.Source.Sentence(i), text.Target.Sentence(i)
		for _, word := range source {
			occurrences[word]++
		}
		for _, link := range links[i] {
			counts[[2]int32{source[link.Source], target[link.Target]}]++
		}
	}
	const least = 0.02 // rarer translations add little but time
	for words, count := range counts {
		// The added 1 distrusts rare words, which the aligner links to anything.
		p := count / (occurrences[words[0]] + 1)
		if p < least {
			continue
		}
		word := text.Source.Vocabulary.Name(words[0])
		if j.lexicon[word] == nil {
			j.lexicon[word] = map[string]float64{}
		}
		j.lexicon[word][text.Target.Vocabulary.Name(words[1])] = p
	}
}

func (j *judge) setSource(line string) {
	j.source = line
	clear(j.expected)
	share := 1 / float64(countTokens(line))
	for word := range strings.SplitSeq(line, " ") {
		for translation, p := range j.lexicon[word] {
			j.expected[translation] += p * share
		}
	}
}

// fit is the evidence that a target translates the source.
type fit struct {
	words, length float64 // log likelihood ratios, but for a constant
	unknownTerm   bool    // the pair is short, and the lexicon links none of its words
}

func (j *judge) fit(target string) fit {
	const (
		lengthScale = 0.25 // of the Laplace distribution of the log ratio
		termTokens  = 3
	)
	f := fit{
		length:      -math.Abs(logRatio(j.source, target)-j.logRatio) / lengthScale,
		unknownTerm: max(countTokens(j.source), countTokens(target)) <= termTokens,
	}
	// Half of the words are taken to come from the source, and half from anywhere.
	for word := range strings.SplitSeq(target, " ") {
		if frequency := j.frequency[word]; frequency > 0 {
			f.words += math.Log((1 + j.expected[word]/frequency) / 2)
		}
		f.unknownTerm = f.unknownTerm && j.expected[word] == 0
	}
	return f
}

// compare abstains on a term of which nothing is known: a glossary is sound although its words never recur.
func compare(own, rival fit) vote {
	switch lead := own.words + own.length - rival.words - rival.length; {
	case lead == 0 || own.unknownTerm && rival.unknownTerm:
		return abstain
	case lead > 0:
		return ownWins
	}
	return rivalWins
}

func logRatio(source, target string) float64 {
	return math.Log(float64(utf8.RuneCountInString(target)) / float64(utf8.RuneCountInString(source)))
}
