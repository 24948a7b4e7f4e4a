package tune

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/stele-mt/stele/eval"
	"github.com/stele-mt/stele/internal/testkit/check"
)

// task is an artificial translation task. A sentence is a row of slots, and a
// hypothesis picks one phrase for each. The planted weights, with some noise,
// pick the reference.
type task struct {
	references []string
	hypotheses [][]Hypothesis
}

type taskShape struct {
	sentences, hypotheses int
	noise                 float64 // the deviation of what no feature explains
	labels                int     // sparse features; their frequencies follow Zipf's law
	labelWeight           float64 // the deviation of their planted weights
	// wordy gives phrases from 2 to 4 words and a feature that counts them. A word
	// is the likelier to be wrong the later it comes, so precision alone favours short output.
	wordy bool
}

func plantedWeights() map[string]float64 {
	return map[string]float64{"A": 0.4, "B": -0.3, "C": 0.2, "D": 0.1, "E": 0}
}

func flatWeights() map[string]float64 {
	return map[string]float64{"A": 1, "B": 1, "C": 1, "D": 1, "E": 1}
}

func (shape taskShape) generate(seed uint64) task {
	const slots, choices = 6, 3
	type phrase struct {
		text    string
		dense   [5]float64
		labels  []Feature
		quality float64
	}
	random := rand.New(rand.NewPCG(seed, 0))
	labels := rand.NewZipf(random, 1.1, 5, uint64(shape.labels))
	names, planted := []string{"A", "B", "C", "D", "E"}, plantedWeights()
	var t task
	for range shape.sentences {
		var phrases [slots][choices]phrase
		var reference []string
		for slot := range phrases {
			for choice := range phrases[slot] {
				p := &phrases[slot][choice]
				p.text, p.quality = fmt.Sprintf("%d.%da %[1]d.%[2]db %[1]d", slot, choice), shape.noise*random.NormFloat64()
				if shape.wordy {
					p.text = strings.Join(strings.Fields(fmt.Sprintf("%d %[1]da %[1]d.%[2]db %[1]d.%[2]dc", slot, choice))[:2+random.IntN(3)], " ")
				}
				for f, name := range names {
					p.dense[f] = random.NormFloat64()
					p.quality += planted[name] * p.dense[f]
				}
				for range min(shape.labels, 3) {
					label := labels.Uint64()
					p.labels = append(p.labels, Feature{fmt.Sprint("Label", label), 1})
					p.quality += shape.labelWeight * rand.New(rand.NewPCG(label, 7)).NormFloat64()
				}
			}
			reference = append(reference, slices.MaxFunc(phrases[slot][:], func(a, b phrase) int { return cmp.Compare(a.quality, b.quality) }).text)
		}
		var list []Hypothesis
		for _, picks := range random.Perm(729)[:shape.hypotheses] {
			var words []string
			features := make([]Feature, len(names))
			for slot := range phrases {
				p := &phrases[slot][picks%choices]
				picks /= choices
				for f, name := range names {
					features[f] = Feature{name, features[f].Value + p.dense[f]}
				}
				words, features = append(words, p.text), append(features, p.labels...)
			}
			text := strings.Join(words, " ")
			if shape.wordy {
				features = append(features, Feature{"Words", float64(len(strings.Fields(text)))})
			}
			list = append(list, Hypothesis{text, features})
		}
		t.references, t.hypotheses = append(t.references, strings.Join(reference, " ")), append(t.hypotheses, list)
	}
	return t
}

// decoder returns the k best hypotheses of each sentence.
func (t task) decoder(k int) Decode {
	return func(_ context.Context, weights map[string]float64, _ int) ([][]Hypothesis, error) {
		lists := make([][]Hypothesis, len(t.hypotheses))
		for s, all := range t.hypotheses {
			scores, order := make([]float64, len(all)), make([]int, len(all))
			for i, hypothesis := range all {
				order[i] = i
				for _, f := range hypothesis.Features {
					scores[i] += weights[f.Name] * f.Value
				}
			}
			slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
			for _, i := range order[:min(k, len(order))] {
				lists[s] = append(lists[s], all[i])
			}
		}
		return lists, nil
	}
}

func (t task) bleu(weights map[string]float64) float64 { return t.score(eval.BLEU, weights) }

// score decodes the task and scores it apart from the tuner.
func (t task) score(metric eval.Metric, weights map[string]float64) float64 {
	var output []string
	for _, list := range check.Must(t.decoder(1)(context.Background(), weights, 0)) {
		output = append(output, list[0].Text)
	}
	scorer := check.Must(eval.NewScorer(metric, [][]string{t.references}, eval.Options{Tokenizer: eval.TokenizeNone}))
	return check.Must(scorer.Score(context.Background(), output))
}

func (t task) tune(k int, initial map[string]float64, options Options) Result {
	return check.Must(Run(context.Background(), t.decoder(k), [][]string{t.references}, initial, options))
}
