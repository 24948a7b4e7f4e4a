package hrscfg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/internal/tree"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/extract"
)

func newTrainer(t *testing.T, text *corpus.Parallel, options Options) *Trainer {
	t.Helper()
	trainer, err := New(t.Context(), text, options)
	check.OK(t, err)
	return trainer
}

func iterate(t *testing.T, trainer *Trainer, counts Counts) Expectation {
	t.Helper()
	e, err := trainer.Iterate(t.Context(), counts, func(float64) {})
	check.OK(t, err)
	return e
}

func (t *Trainer) spell(r rule) string {
	name := func(n nonterminal) string {
		if n == start {
			return "START"
		}
		return t.labels.Name(n.label()) + n.role().Suffix()
	}
	text := name(r.lhs()) + " ->"
	for _, child := range r.children() {
		text += " " + name(child)
	}
	return text
}

func randomTree(r *rand.Rand, words []string) string {
	label := string(rune('P' + r.IntN(2)))
	if len(words) == 1 {
		return "(" + label + " " + words[0] + ")"
	}
	cut := 1 + r.IntN(len(words)-1)
	return "(" + label + " " + randomTree(r, words[:cut]) + " " + randomTree(r, words[cut:]) + ")"
}

// randomCorpus has trees for an odd seed.
func randomCorpus(t *testing.T, seed uint64, pairs, words int) (*corpus.Parallel, Options) {
	r, parser := rand.New(rand.NewPCG(seed, 0)), new(tree.Parser)
	text, options := oracle.RandomCorpus(r, pairs, words), Options{Parts: 3, TreeLabels: &parser.Labels}
	for n := range text.Len() * int(seed%2) {
		source := text.Source.AppendWords(nil, n)
		parsed, err := parser.Parse(randomTree(r, source), source)
		check.OK(t, err)
		options.Trees = append(options.Trees, parsed)
	}
	return text, options
}

// addPair adds a pair whose i-th source word is linked to the target word at order[i].
func addPair(text *corpus.Parallel, source, target string, order ...uint16) *corpus.Parallel {
	if text == nil {
		text = &corpus.Parallel{Source: corpus.NewText(), Target: corpus.NewText()}
	}
	text.Source.Add(strings.Fields(source))
	text.Target.Add(strings.Fields(target))
	var links []corpus.Link
	for i, j := range order {
		links = append(links, corpus.Link{Source: uint16(i), Target: j})
	}
	text.Links = append(text.Links, links)
	return text
}

func TestWhichIsTheProblem(t *testing.T) {
	var text *corpus.Parallel
	for range 2 {
		text = addPair(text, "which is the problem", "der das Problem ist", 0, 3, 1, 2)
	}
	trainer := newTrainer(t, text, Options{})
	var binary []string
	for _, r := range trainer.rules {
		if len(r.children()) == 2 {
			binary = append(binary, trainer.spell(r))
		}
	}
	if want := []string{"X -> X X", "X -> X^L X^R", "X^R -> X X"}; !slices.Equal(binary, want) {
		t.Errorf("the binary rules are %q, want %q", binary, want)
	}
	p, err := trainer.parametersOf(trainer.Uniform())
	check.OK(t, err)
	b := new(forestBuilder)
	if b.build(trainer, &trainer.sentences[0], p); len(b.spans) != 7 || b.Derivations() != 4 {
		t.Errorf("%d phrase pairs and %v derivations, want 7 and 4", len(b.spans), b.Derivations())
	}
}

func TestAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(8) {
		text, options := randomCorpus(t, seed, 12, 5-2*int(seed%2))
		fast, slow := newTrainer(t, text, options), newTwin(text, options)
		counts, want := fast.Uniform(), map[string]float64{}
		for rule, parts := range slow.parts {
			if len(parts) > 1 && strings.Contains(rule, "->") {
				want[rule] = 1
			}
		}
		for _, r := range fast.rules {
			if want[fast.spell(r)] == 0 || len(want) != len(fast.rules) {
				t.Fatalf("seed %d: %d rules with %q, want the %d of two parts or more", seed, len(fast.rules), fast.spell(r), len(want))
			}
		}
		for range 3 {
			e := iterate(t, fast, counts)
			var logLikelihood float64
			if want, logLikelihood = slow.iterate(want); !(math.Abs(e.LogLikelihood-logLikelihood) < 1e-5) {
				t.Fatalf("seed %d: log likelihood %v, want %v", seed, e.LogLikelihood, logLikelihood)
			}
			for i, r := range fast.rules {
				if count := want[fast.spell(r)]; !(math.Abs(e.Counts[i]-count) <= 1e-5*count) {
					t.Fatalf("seed %d: %s has the count %v, want %v", seed, fast.spell(r), e.Counts[i], count)
				}
			}
			counts = e.Counts
		}
	}
}

func TestLikelihoodNeverFallsOnAnyNumberOfThreads(t *testing.T) {
	text, options := randomCorpus(t, 1, 3*chunkPairs, 6)
	options.Threads = 1
	one := newTrainer(t, text, options)
	options.Threads = 3
	many := newTrainer(t, text, options)
	last := Expectation{Counts: one.Uniform(), LogLikelihood: math.Inf(-1)}
	for i := range DefaultIterations {
		e := iterate(t, one, last.Counts)
		if e.LogLikelihood < last.LogLikelihood || !reflect.DeepEqual(e, iterate(t, many, last.Counts)) {
			t.Fatalf("iteration %d: %v after %v, or another result on three threads", i, e.LogLikelihood, last.LogLikelihood)
		}
		last = e
	}
}

// rulesOf trains for two iterations, and returns the rules with their probabilities and fallback features.
func rulesOf(t *testing.T, trainer *Trainer, least float64, visit func(r *grammar.Rule, lhs string, probability float64, fallback bool)) {
	t.Helper()
	g, err := trainer.Grammar(iterate(t, trainer, iterate(t, trainer, trainer.Uniform()).Counts).Counts, least)
	check.OK(t, err)
	phrases := func(add func(*grammar.Rule) error) (*grammar.Names, error) {
		return g.Phrases(t.Context(), extract.Options{}, add)
	}
	for _, produce := range []func(func(*grammar.Rule) error) (*grammar.Names, error){g.Structure, phrases} {
		var rules []*grammar.Rule
		names, err := produce(func(r *grammar.Rule) error { rules = append(rules, r.Clone()); return r.Validate() })
		check.OK(t, err)
		for _, r := range rules {
			values := map[string]float64{}
			for _, f := range r.Features {
				values[names.Features.Name(f.ID)] = float64(f.Value)
			}
			visit(r, names.Labels.Name(int32(r.LHS)), math.Exp(values[LogPDerivation]), values[Fallback] > 0)
		}
	}
}

func TestProbabilitiesSumToOneAfterPruning(t *testing.T) {
	for seed := range uint64(4) {
		text, options := randomCorpus(t, seed, 60, 6)
		var sizes []int
		for _, least := range []float64{DefaultMinCount, 1} {
			totals, size := map[string]float64{}, 0
			rulesOf(t, newTrainer(t, text, options), least, func(_ *grammar.Rule, lhs string, probability float64, fallback bool) {
				if !fallback {
					totals[lhs] += probability
					size++
				}
			})
			for lhs, total := range totals {
				if !oracle.Near(total, 1) {
					t.Errorf("seed %d: the rules of %s sum to %v", seed, lhs, total)
				}
			}
			sizes = append(sizes, size)
		}
		if options.Trees != nil && sizes[1] >= sizes[0] {
			t.Errorf("seed %d: pruning takes %d rules to %d", seed, sizes[0], sizes[1])
		}
	}
}

func TestARuleOfOnePartIsGoneButItsWordsStayTranslatable(t *testing.T) {
	text := addPair(addPair(addPair(nil, "a b", "A B", 0, 1), "a b", "A B", 0, 1), "c d", "D C", 1, 0)
	var words []string
	rulesOf(t, newTrainer(t, text, Options{}), DefaultMinCount, func(r *grammar.Rule, lhs string, _ float64, _ bool) {
		if len(r.Gaps) == 2 && r.Target[0] == grammar.Gap(1) {
			t.Error("the swap is kept")
		}
		if len(r.Source) == 1 {
			words = append(words, lhs+" "+text.Source.Vocabulary.Name(int32(r.Source[0])))
		}
	})
	if slices.Sort(words); !slices.Equal(words, []string{"X a", "X b", "X c", "X d"}) {
		t.Errorf("the rules for single words are %q", words)
	}
}

func TestAShortPairCanPlayEveryRoleButPrefersItsOwn(t *testing.T) {
	var text *corpus.Parallel
	for range 2 {
		text = addPair(addPair(text, "a b", "A B", 0, 1), "c d", "D C", 1, 0)
	}
	got := map[string]float64{}
	rulesOf(t, newTrainer(t, text, Options{}), DefaultMinCount, func(r *grammar.Rule, lhs string, probability float64, _ bool) {
		if len(r.Source) == 1 {
			got[lhs+" "+text.Source.Vocabulary.Name(int32(r.Source[0]))] = probability
		}
	})
	// X^L only ever emits c, and a and c are each 2 of the 12 pairs.
	for rule, want := range map[string]float64{"X^L a": sharedMass / 6, "X^L c": 1 - sharedMass + sharedMass/6} {
		if !oracle.Near(got[rule], want) {
			t.Errorf("%s has the probability %v, want %v", rule, got[rule], want)
		}
	}
	if !(got["X a"] > got["X c"] && got["X c"] > 0) {
		t.Errorf("plain X emits a with %v, and c with %v", got["X a"], got["X c"])
	}
}

func TestLongPairsDoNotUnderflowAndTheRestAreReported(t *testing.T) {
	var text *corpus.Parallel
	for pair, length := range []int{MaxWords, MaxWords, MaxWords + 1} {
		var words []string
		var order []uint16
		for i := range length {
			words, order = append(words, fmt.Sprint(pair, "w", i)), append(order, uint16(i))
		}
		text = addPair(text, strings.Join(words, " "), strings.Join(words, " "), order...)
	}
	text = addPair(text, "a", "A")
	text = addPair(text, strings.Repeat("a ", 60), strings.Repeat("A ", 60), 30)
	text.Links[4][0].Source = 30
	trainer := newTrainer(t, text, Options{})
	e := iterate(t, trainer, trainer.Uniform())
	want := []corpus.Skip{{Pair: 2, Reason: "a side has more than 100 words"}, {Pair: 3, Reason: "the pair has no word links"}, {Pair: 4, Reason: "the pair has too many derivations"}}
	if !slices.Equal(e.Skips, want) {
		t.Errorf("skipped %v, want %v", e.Skips, want)
	}
	starts := e.Counts[trainer.ruleIDs.Get(uint64(startRule(0)))-1]
	if math.Exp(e.LogLikelihood/2) != 0 || math.IsInf(e.LogLikelihood, 0) || !oracle.Near(starts, 2) {
		t.Errorf("log likelihood %v, and %v uses of the start rule", e.LogLikelihood, starts)
	}
}
