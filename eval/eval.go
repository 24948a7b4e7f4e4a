// Package eval scores translations against references, and tests whether two
// systems differ.
//
// Every metric reduces a sentence to a few numbers whose sums give the score of
// a corpus. Tuning and the significance tests add up these statistics in many
// combinations without reading the text again. BLEU, chrF and TER equal
// sacreBLEU's; docs/scoring.md defines the others.
package eval

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stele-mt/stele/internal/parallel"
)

// Metric is a measure of translation quality, by its name on the command line.
type Metric string

// The metrics. All but NIST are percentages, and only for TER and CER is less better.
const (
	BLEU   Metric = "bleu"
	ChrF   Metric = "chrf"
	TER    Metric = "ter"
	NIST   Metric = "nist"
	METEOR Metric = "meteor" // exact and stem matching only
	KRS    Metric = "krs"    // the Kendall reordering score
	Length Metric = "length" // of the output, relative to the references

	Accuracy Metric = "accuracy" // the share of words that are right
	CER      Metric = "cer"      // the character error rate
)

// Metrics returns all metrics.
func Metrics() []Metric { return []Metric{BLEU, ChrF, TER, NIST, METEOR, KRS, Length, Accuracy, CER} }

// IsErrorRate reports whether less is better.
func (m Metric) IsErrorRate() bool { return m == TER || m == CER }

// Title returns the name under which scores are reported.
func (m Metric) Title() string {
	switch m {
	case ChrF:
		return "chrF2"
	case METEOR:
		return "METEOR-exact+stem"
	case Length:
		return "Length"
	case Accuracy:
		return "Accuracy"
	}
	return strings.ToUpper(string(m))
}

// Options say how text is read. The zero value has sacreBLEU's defaults.
type Options struct {
	Tokenizer Tokenizer // 13a if empty; chrF, TER, accuracy and CER use none
	Lowercase bool      // TER and METEOR always ignore case
	Language  string    // of METEOR's stemmer, as a code or in English; English if empty
	Threads   int       // all cores if not positive
}

// measure is a metric bound to its references.
type measure interface {
	// sentence returns the statistics of one line of output, always equally many.
	sentence(index int, output string) []float64
	// score turns summed statistics into a score.
	score(sum []float64) float64
}

// Scorer scores any number of outputs against one set of references. It is safe
// for concurrent use.
type Scorer struct {
	measure   measure
	sentences int
	threads   int
}

// NewScorer prepares references, each a whole translation of the test set with
// one string a sentence. A blank string is an empty sentence.
func NewScorer(metric Metric, references [][]string, options Options) (*Scorer, error) {
	bySentence, err := transpose(references)
	if err != nil {
		return nil, err
	}
	tokenize, err := options.Tokenizer.splitter()
	if err != nil {
		return nil, err
	}
	words, plain := tokenize, splitter(fields)
	if options.Lowercase {
		words, plain = words.caseless(), plain.caseless()
	}
	scorer := &Scorer{sentences: len(bySentence), threads: options.Threads}
	switch metric {
	case BLEU:
		scorer.measure = bleu{words.prepare(bySentence)}
	case ChrF:
		scorer.measure = chrF{plain.prepare(bySentence)}
	case TER:
		scorer.measure = ter{splitter(fields).caseless().prepare(bySentence)}
	case NIST:
		scorer.measure = newNIST(words.prepare(bySentence))
	case METEOR:
		stem, err := stemmer(options.Language)
		if err != nil {
			return nil, err
		}
		scorer.measure = meteor{tokenize.caseless().prepare(bySentence), stem}
	case KRS:
		scorer.measure = kendall{words.prepare(bySentence)}
	case Length:
		scorer.measure = lengthRatio{words.prepare(bySentence)}
	case Accuracy:
		scorer.measure = wordAccuracy{plain.prepare(bySentence)}
	case CER:
		scorer.measure = cer{plain.prepare(bySentence)}
	default:
		return nil, fmt.Errorf("unknown metric %q: want bleu, chrf, ter, nist, meteor, krs, length, accuracy or cer", metric)
	}
	return scorer, nil
}

// transpose returns the references of each sentence.
func transpose(references [][]string) ([][]string, error) {
	if len(references) == 0 {
		return nil, errors.New("there is no reference")
	}
	bySentence := make([][]string, len(references[0]))
	for r, lines := range references {
		if len(lines) != len(bySentence) {
			return nil, fmt.Errorf("reference %d has %d lines, but reference 1 has %d", r+1, len(lines), len(bySentence))
		}
		for i, line := range lines {
			bySentence[i] = append(bySentence[i], line)
		}
	}
	if len(bySentence) == 0 {
		return nil, errors.New("the reference has no lines")
	}
	return bySentence, nil
}

// Stats are the sufficient statistics of one output, a row for each sentence.
// They have meaning only for the Scorer that made them.
type Stats [][]float64

// Stats returns the statistics of output, which has a line for each sentence.
func (s *Scorer) Stats(ctx context.Context, output []string) (Stats, error) {
	if len(output) != s.sentences {
		return nil, fmt.Errorf("the output has %d lines, but the reference has %d", len(output), s.sentences)
	}
	stats := make(Stats, len(output))
	err := parallel.For(ctx, s.threads, len(output), func(_, i int) error {
		stats[i] = s.measure.sentence(i, output[i])
		return nil
	})
	return stats, err
}

// Sentence returns the row of Stats for one translation of the sentence with the given index.
func (s *Scorer) Sentence(index int, output string) []float64 {
	return s.measure.sentence(index, output)
}

// Total returns the score of the sentences whose rows are in stats.
func (s *Scorer) Total(stats Stats) float64 {
	if len(stats) == 0 {
		return 0
	}
	sum := make([]float64, len(stats[0]))
	for _, row := range stats {
		addRow(sum, row)
	}
	return s.measure.score(sum)
}

// Score returns the corpus score of output.
func (s *Scorer) Score(ctx context.Context, output []string) (float64, error) {
	stats, err := s.Stats(ctx, output)
	if err != nil {
		return 0, err
	}
	return s.Total(stats), nil
}

func addRow(sum, row []float64) {
	sum = sum[:len(row)]
	for i, value := range row {
		sum[i] += value
	}
}
