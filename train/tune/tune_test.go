package tune

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/eval"
	"github.com/stele-mt/stele/internal/testkit/check"
)

func forEachMethod(t *testing.T, test func(*testing.T, Method)) {
	for _, method := range []Method{Risk, MIRA, MERT} {
		t.Run(string(method), func(t *testing.T) { test(t, method) })
	}
}

func smallTask() task {
	return taskShape{sentences: 40, hypotheses: 60, noise: 0.3, labels: 30, labelWeight: 0.3}.generate(1)
}

func TestPlantedWeightsAreRecovered(t *testing.T) {
	dev := taskShape{sentences: 200, hypotheses: 100, noise: 0.1}.generate(1)
	forEachMethod(t, func(t *testing.T, method Method) {
		result := dev.tune(15, flatWeights(), Options{Method: method, Restarts: 3, Rounds: 6})
		for name, want := range plantedWeights() {
			if math.Abs(result.Weights[name]-want) > 0.05 {
				t.Errorf("%s = %.3f, want %v", name, result.Weights[name], want)
			}
		}
		if got := dev.bleu(result.Weights); got != result.Best.Score {
			t.Errorf("the weights give BLEU %v, not the reported %v", got, result.Best.Score)
		}
	})
}

func TestTuningForWordAccuracy(t *testing.T) {
	dev := taskShape{sentences: 60, hypotheses: 40, noise: 0.1}.generate(1)
	forEachMethod(t, func(t *testing.T, method Method) {
		result := dev.tune(15, flatWeights(), Options{Method: method, Metric: eval.Accuracy, Restarts: -1, Rounds: 3})
		if got := dev.score(eval.Accuracy, result.Weights); got != result.Best.Score || got < result.Rounds[0].Score+3 {
			t.Errorf("the weights give %v, after the rounds %+v", got, result.Rounds)
		}
	})
}

func TestSparseFeaturesHelpOnUnseenText(t *testing.T) {
	shape := taskShape{sentences: 400, hypotheses: 30, noise: 0.3, labels: 3000, labelWeight: 0.5}
	dev, test := shape.generate(1), shape.generate(2)
	dense := test.bleu(dev.tune(30, flatWeights(), Options{MinSentences: math.MaxInt}).Weights)
	if sparse := test.bleu(dev.tune(30, flatWeights(), Options{}).Weights); sparse < dense+1 {
		t.Errorf("BLEU is %.2f with sparse features and %.2f without", sparse, dense)
	}
}

// From output that is far too short or too long, each method must find the corner of the brevity penalty.
func TestLengthEndsNearTheReferences(t *testing.T) {
	dev := taskShape{sentences: 150, hypotheses: 150, noise: 0.8, wordy: true}.generate(1)
	forEachMethod(t, func(t *testing.T, method Method) {
		for _, bonus := range []float64{-0.5, 0.5} {
			initial := plantedWeights()
			initial["Words"] = bonus
			options, tolerance := Options{Method: method, LengthFeature: "Words"}, 1.0
			if method != Risk {
				options.Rounds, options.Restarts, options.Epochs, tolerance = 4, -1, 10, 3
			}
			result := dev.tune(25, initial, options)
			if first, best := result.Rounds[0], result.Best; math.Abs(first.Length-100) < 8 || math.Abs(best.Length-100) > tolerance || best.Score < first.Score+1 {
				t.Errorf("from %+v, tuning went to %+v", first, best)
			}
		}
	})
}

func TestMIRAIsTheSameInOtherUnits(t *testing.T) {
	natural, decimal := smallTask(), smallTask()
	for _, list := range decimal.hypotheses {
		for _, hypothesis := range list {
			hypothesis.Features[0] = Feature{"LanguageModel", hypothesis.Features[0].Value / math.Ln10}
		}
	}
	initial := flatWeights()
	want := natural.tune(60, initial, Options{Method: MIRA}).Weights["A"] * math.Ln10
	delete(initial, "A")
	initial["LanguageModel"] = math.Ln10
	unit := func(name string) float64 {
		if name == "LanguageModel" {
			return math.Ln10
		}
		return 1
	}
	if got := decimal.tune(60, initial, Options{Method: MIRA, Unit: unit}).Weights["LanguageModel"]; math.Abs(got-want) > 1e-4 {
		t.Errorf("weight %v, want %v", got, want)
	}
}

func TestOnlyTheSeedChangesTheResult(t *testing.T) {
	dev := smallTask()
	forEachMethod(t, func(t *testing.T, method Method) {
		tune := func(threads int, seed uint64) Result {
			return dev.tune(5, flatWeights(), Options{Method: method, Threads: threads, Seed: seed, Rounds: 3})
		}
		one := tune(1, 1)
		if !reflect.DeepEqual(one, tune(7, 1)) {
			t.Error("the result depends on the number of threads")
		}
		if same := maps.Equal(one.Weights, tune(1, 2).Weights); same != (method == Risk) {
			t.Errorf("another seed gives the same weights: %v", same)
		}
	})
}

func TestFixedFeaturesKeepTheirWeights(t *testing.T) {
	forEachMethod(t, func(t *testing.T, method Method) {
		initial := flatWeights()
		initial["C"] = 0.3
		got := smallTask().tune(10, initial, Options{Method: method, Fixed: []string{"C", "Label0"}}).Weights
		if got["C"] != 0.3 || got["Label0"] != 0 || got["B"] >= 0 {
			t.Errorf("got %v", got)
		}
	})
}

func TestStopping(t *testing.T) {
	var reported []Round
	result := smallTask().tune(2, flatWeights(), Options{Method: MERT, Rounds: 2, Progress: func(r Round) { reported = append(reported, r) }})
	if len(result.Rounds) != 3 || !slices.Equal(reported, result.Rounds) {
		t.Errorf("two optimisations gave the rounds %+v and reported %+v", result.Rounds, reported)
	}
	rounds := smallTask().tune(60, flatWeights(), Options{Method: MIRA}).Rounds
	if last := rounds[len(rounds)-1]; len(rounds) != 2 || last.Added != 0 || last.Pool != 40*60 || last.Expected != last.Score {
		t.Errorf("complete lists ended with %+v", last)
	}
	if rounds := smallTask().tune(60, flatWeights(), Options{Rounds: 50}).Rounds; len(rounds) > 6 {
		t.Errorf("held-out sentences let tuning go on for %d rounds", len(rounds))
	}
}

func TestTheBestDecodedWeightsWin(t *testing.T) {
	// Each round's text is scripted: the second is perfect, by the second reference.
	texts := []string{"a x y z", "a b c d", "a b c z"}
	var given []map[string]float64
	decode := func(_ context.Context, weights map[string]float64, round int) ([][]Hypothesis, error) {
		given = append(given, weights)
		return [][]Hypothesis{{{texts[round], []Feature{{"A", float64(-round)}}}, {"a b y z", []Feature{{"A", -0.5}}}}, nil}, nil
	}
	result := check.Must(Run(t.Context(), decode, [][]string{{"e f g h", ""}, {"a b c d", ""}}, flatWeights(), Options{Method: MIRA, Rounds: 2}))
	if result.Best.Number != 1 || result.Best.Score != 100 || !maps.Equal(result.Weights, given[1]) || maps.Equal(given[1], given[2]) {
		t.Errorf("got %+v after decoding %v", result, given)
	}
}

func TestResuming(t *testing.T) {
	dev := smallTask()
	want := dev.tune(3, flatWeights(), Options{Rounds: 3})
	options := Options{Rounds: 3, Checkpoint: filepath.Join(t.TempDir(), "tuning")}
	killed := errors.New("killed")
	run := func(dieAt int, wantDecoded ...int) Result {
		t.Helper()
		var decoded []int
		result, err := Run(t.Context(), func(ctx context.Context, weights map[string]float64, round int) ([][]Hypothesis, error) {
			if round == dieAt {
				return nil, killed
			}
			decoded = append(decoded, round)
			return dev.decoder(3)(ctx, weights, round)
		}, [][]string{dev.references}, flatWeights(), options)
		if errors.Is(err, killed) != (dieAt >= 0) || !slices.Equal(decoded, wantDecoded) {
			t.Fatalf("decoded rounds %v, want %v; error %v", decoded, wantDecoded, err)
		}
		for i := range result.Rounds {
			result.Rounds[i].Checkpoint = false
		}
		result.Best.Checkpoint = false
		return result
	}
	run(2, 0, 1)
	if !reflect.DeepEqual(run(-1, 2, 3), want) || !reflect.DeepEqual(run(-1), want) {
		t.Error("resuming changed the result")
	}

	path := filepath.Join(options.Checkpoint, "round-1.pool")
	flipped := check.Must(os.ReadFile(path))
	flipped[len(flipped)/2] ^= 1
	for _, damaged := range [][]byte{flipped, flipped[:100], nil} {
		if err := os.WriteFile(path, damaged, 0o666); err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(run(-1, 1), want) {
			t.Error("a damaged checkpoint changed the result")
		}
	}

	options.Method = MIRA
	run(-1, 1, 2, 3)
	options.CheckpointKey = "another model"
	run(-1, 0, 1, 2, 3)
	dev.references[0] += " more"
	run(-1, 0, 1, 2, 3)
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		lists   [][]Hypothesis
		options Options
		want    string
	}{
		{make([][]Hypothesis, 2), Options{}, "source has 2 lines, but the reference has 1"},
		{[][]Hypothesis{{{"a", []Feature{{"A", math.NaN()}}}}}, Options{}, "sentence 1: feature A is NaN"},
		{nil, Options{Method: "pro"}, `unknown tuner "pro"`},
		{nil, Options{Metric: eval.TER}, `not "ter"`},
		{nil, Options{Rounds: -1}, "must be positive"},
		{nil, Options{C: math.NaN()}, "must be positive"},
	} {
		decode := func(context.Context, map[string]float64, int) ([][]Hypothesis, error) { return c.lists, nil }
		if _, err := Run(t.Context(), decode, [][]string{{"a"}}, flatWeights(), c.options); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// BenchmarkRound merges and optimises 1,000 lists of 100 hypotheses.
func BenchmarkRound(b *testing.B) {
	for _, c := range []struct {
		method Method
		labels int
	}{{Risk, 0}, {Risk, 1_000_000}, {MIRA, 0}, {MIRA, 1_000_000}, {MERT, 0}} {
		b.Run(fmt.Sprint(c.method, "/labels=", c.labels), func(b *testing.B) {
			dev := taskShape{sentences: 1000, hypotheses: 100, noise: 0.8, labels: c.labels}.generate(1)
			decode := func(context.Context, map[string]float64, int) ([][]Hypothesis, error) { return dev.hypotheses, nil }
			for b.Loop() {
				check.Must(Run(b.Context(), decode, [][]string{dev.references}, flatWeights(), Options{Method: c.method, Rounds: 1}))
			}
		})
	}
}
