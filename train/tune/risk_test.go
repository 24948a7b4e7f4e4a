package tune

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stele-mt/stele/eval"
	"github.com/stele-mt/stele/internal/testkit/check"
)

func (t task) expectation(test *testing.T, metric eval.Metric) (*pool, *expectation) {
	pool := check.Must(newPool(metric, [][]string{t.references}, 1))
	pool.add(check.Must(pool.sift(test.Context(), t.hypotheses)))
	return pool, newExpectation(pool, func(int) bool { return true })
}

func TestGradientEqualsFiniteDifferences(t *testing.T) {
	for _, metric := range []eval.Metric{eval.BLEU, eval.Accuracy} {
		t.Run(string(metric), func(t *testing.T) { checkGradient(t, metric) })
	}
}

func checkGradient(t *testing.T, metric eval.Metric) {
	dev := taskShape{sentences: 8, hypotheses: 12, noise: 0.5, labels: 10, wordy: true}.generate(1)
	dev.hypotheses[3] = nil
	pool, e := dev.expectation(t, metric)
	random := rand.New(rand.NewPCG(1, 1))
	weights, gradient := make([]float64, pool.features.Len()), make([]float64, pool.features.Len())
	for id := range weights {
		weights[id] = 0.3 * random.NormFloat64()
	}
	total := e.expect(weights)
	for _, shift := range []float64{0.8, 1, 1.2} { // without the brevity penalty, at its corner, and with it
		aim := shift * total.lengthRatio() / 100
		want := fd.Gradient(nil, func(w []float64) float64 { return e.evaluate(w, aim, gradient) }, weights, &fd.Settings{Formula: fd.Central})
		if e.evaluate(weights, aim, gradient); !floats.EqualApprox(gradient, want, 1e-5) {
			t.Errorf("aim %.2f: the gradient is %v, want %v", aim, gradient, want)
		}
	}
}

func TestSharpnessGivesTheSetEntropy(t *testing.T) {
	pool, e := smallTask().expectation(t, eval.BLEU)
	for _, size := range []float64{1e-3, 1, 1e3} {
		weights := make([]float64, pool.features.Len())
		weights[0], weights[1] = size, -size/2
		e.expect(scaled(e.sharpness(weights, mostEntropy), weights))
		share := 0.0
		for _, probabilities := range e.values {
			share += stat.Entropy(probabilities) / math.Log(float64(len(probabilities))) / float64(len(e.values))
		}
		if math.Abs(share-mostEntropy) > 0.005 {
			t.Errorf("weights of size %v get an entropy share of %v", size, share)
		}
	}
}

func TestUselessSparseFeaturesStayNearZero(t *testing.T) {
	shape := taskShape{sentences: 200, hypotheses: 30, noise: 0.8, labels: 20_000}
	dev, test := shape.generate(1), shape.generate(2)
	result := dev.tune(15, plantedWeights(), Options{})
	if gain := result.Best.Score - result.Rounds[0].Score; gain > 1 {
		t.Errorf("noise raises BLEU on the tuned set by %.2f", gain)
	}
	if before, after := test.bleu(plantedWeights()), test.bleu(result.Weights); after < before-0.1 {
		t.Errorf("BLEU on unseen text falls from %.2f to %.2f", before, after)
	}
}

func TestWeightsThatCannotBeBetteredStay(t *testing.T) {
	dev := taskShape{sentences: 12, hypotheses: 729}.generate(1)
	if result := dev.tune(10, plantedWeights(), Options{}); !maps.Equal(result.Weights, plantedWeights()) {
		t.Errorf("the weights went to %v", result.Weights)
	}
}

func TestRiskIsTheSameInAnyUnits(t *testing.T) {
	const factor = 64
	natural, other := smallTask(), smallTask()
	for _, list := range other.hypotheses {
		for _, hypothesis := range list {
			hypothesis.Features[1].Value *= factor
		}
	}
	initial := flatWeights()
	want := natural.tune(60, initial, Options{}).Weights
	initial["B"] /= factor
	got := other.tune(60, initial, Options{}).Weights
	if ratio := got["B"] * factor / got["A"] / (want["B"] / want["A"]); math.Abs(ratio-1) > 1e-3 {
		t.Errorf("got %v, want %v but for the unit of B", got, want)
	}
}

func TestAStepClosesOnlyPartOfAWideGapInLength(t *testing.T) {
	for _, c := range []struct {
		lengths []float64
		want    float64
	}{
		{[]float64{99}, 1}, {[]float64{97}, 0.985}, {[]float64{79}, 0.825}, {[]float64{121}, 1.175}, {[]float64{99, 170}, 1},
		{[]float64{79, 82.5}, 1}, {[]float64{79, 93}, 0.9475}, {[]float64{79, 170}, 0.811},
	} {
		var rounds []Round
		for _, length := range c.lengths {
			rounds = append(rounds, Round{Length: length})
		}
		if got := lengthAim(rounds); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("after the lengths %v the aim is %v, want %v", c.lengths, got, c.want)
		}
	}
}
