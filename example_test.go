package stele_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train"
	"github.com/stele-mt/stele/train/tune"
)

// compileToyModel compiles a rule table and an ARPA file, and returns the model's folder.
func compileToyModel() string {
	dir, err := os.MkdirTemp("", "model")
	if err != nil {
		log.Fatal(err)
	}
	sources := compile.Sources{
		Tables:  []compile.Table{{Path: "testdata/example/rules", Table: grammar.Table{Dialect: grammar.Cdec}, MaxSpan: 20}},
		LMs:     []string{"testdata/example/lm.arpa"},
		Weights: model.Weights{"Cost": -1, "LanguageModel": 1, "PassThrough": -5},
	}
	if err := compile.Model(context.Background(), sources, model.NewConfig(), dir, compile.Options{}); err != nil {
		log.Fatal(err)
	}

	return dir
}

// Open a model once, and translate.
func Example() {
	ctx := context.Background()
	dir := compileToyModel()
	defer func() { _ = os.RemoveAll(dir) }()

	m, err := stele.Open(dir)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = m.Close() }()
	result, err := m.Translate(ctx, "le chat noir dort", stele.Options{NBest: 2, Links: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, h := range result.Hypotheses {
		fmt.Printf("%.2f %s %v\n", h.Score, h.Text, h.Links)
	}
	// Output:
	// -3.30 the black cat sleeps [{0 0} {1 2} {2 1} {3 3}]
	// -5.50 the black cat is asleep [{0 0} {1 2} {2 1} {3 3} {3 4}]
}

// shortWords is a local feature: it counts a rule's target words of one or two letters.
type shortWords struct{}

func (shortWords) Scores() []feature.Score { return []feature.Score{{Name: "ShortWords"}} }

func (shortWords) ScoreRule(r *feature.Rule, v *feature.Values) {
	for _, symbol := range r.Target() {
		if symbol >= 0 && len(r.Word(symbol)) <= 2 {
			v.Add("ShortWords", 1)
		}
	}
}

// stutters is a stateful feature: it counts the words that a rule repeats from
// just before them. The state of a hypothesis is its last word, plus 1.
type stutters struct{}

func (stutters) Scores() []feature.Score { return []feature.Score{{Name: "Stutters", Initial: -1}} }

func (stutters) Apply(a *feature.Application, v *feature.Values) (last feature.State) {
	for _, symbol := range a.Target() {
		switch {
		case symbol.IsGap():
			last = a.Fillers[symbol.GapIndex()].State
		case symbol >= 0 && last == feature.State(symbol+1):
			v.Add("Stutters", 1)
		default:
			last = feature.State(symbol + 1)
		}
	}
	return last
}

// lengthGap is a rescoring feature: how much longer the translation is than its source.
type lengthGap struct{}

func (lengthGap) Scores() []feature.Score { return []feature.Score{{Name: "LengthGap", Initial: 3}} }

func (lengthGap) Rescore(d *feature.Derivation, v *feature.Values) {
	v.Add("LengthGap", float64(len(d.Target)-len(d.Sentence.Words())))
}

// Decode and tune with features of your own.
func ExampleModel_WithFeatures() {
	ctx := context.Background()
	dir := compileToyModel()
	defer func() { _ = os.RemoveAll(dir) }()
	plain, err := stele.Open(dir)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = plain.Close() }()

	m, err := plain.WithFeatures(shortWords{}, stutters{}, lengthGap{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = m.Close() }()
	dev := train.Set{Source: []string{"le chat noir dort"}, References: [][]string{{"the black cat sleeps"}}}
	tuned, err := train.Tuner{Options: tune.Options{Method: tune.MERT}}.Run(ctx, m, dev)
	if err != nil {
		log.Fatal(err)
	}

	for _, weights := range []model.Weights{m.Weights(), tuned.Weights} {
		weighed, err := m.WithWeights(weights)
		if err != nil {
			log.Fatal(err)
		}
		result, err := weighed.Translate(ctx, "le chat noir dort", stele.Options{})
		if err := errors.Join(err, weighed.Close()); err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.Text())
	}
	// Output:
	// the black cat is asleep
	// the black cat sleeps
}

// Teach a model a correction. Its new word then serves another sentence.
func ExampleModel_Learn() {
	ctx := context.Background()
	dir := compileToyModel()
	defer func() { _ = os.RemoveAll(dir) }()
	m, err := stele.Open(dir)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = m.Close() }()

	err = m.Learn(ctx, stele.Pair{Source: "hérisson dort", Target: "hedgehog sleeps"})
	if err != nil {
		log.Fatal(err)
	}
	result, err := m.Translate(ctx, "hérisson", stele.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Text())
	// Output: hedgehog
}
