package force

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/model"
)

func open(t testing.TB, dir string) (*stele.Model, *Forcer) {
	t.Helper()
	m, err := stele.Open(dir)
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, m.Close()) })
	f, err := New(m, "")
	check.OK(t, err)
	return m, f
}

func eachRandomModel(t *testing.T, test func(t *testing.T, slow *oracle.Model, sentences [][]string)) {
	labels := []string{"X", "NP", "VP"}
	shapes := map[string]oracle.Shape{
		"hiero":        {Orders: []int{3}},
		"two grammars": {Orders: []int{2, 1}, ExtraGrammars: 1, Conventions: true},
		"unary":        {Orders: []int{2}, Unary: true},
		"own glue":     {Orders: []int{2}, OwnGlue: true, Conventions: true},
		"strict":       {Orders: []int{2}, Labels: labels, Conventions: true},
		"strict unary": {Labels: labels, Unary: true, OwnGlue: true, ExtraGrammars: 1},
		"soft":         {Orders: []int{2}, Labels: labels, Match: model.Soft, SparseLabels: true, Unary: true},
		"preference":   {Orders: []int{2}, Labels: labels, Match: model.Preference},
	}
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		for seed := range uint64(6) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				slow, sentences := oracle.Random(seed, shapes[name])
				test(t, slow, sentences)
			})
		}
	}
}

func TestFindsTheDerivationsThatBruteForceDoes(t *testing.T) {
	eachRandomModel(t, func(t *testing.T, slow *oracle.Model, sentences [][]string) {
		_, forcer := open(t, slow.Compile(t))
		parser := forcer.NewParser()
		slow.LMs = nil
		for _, source := range sentences {
			all, _ := slow.Translate(source, cmp.Or(slow.Config.Search.Match, model.Strict))
			byText := map[string][]oracle.Derivation{"": nil}
			for _, d := range all {
				byText[d.Text] = append(byText[d.Text], d)
				// Near misses, most of which have no derivation.
				words := strings.Fields(d.Text)
				slices.Reverse(words)
				for _, text := range []string{strings.Join(words, " "), strings.Join(words[len(words)/2:], " ")} {
					byText[text] = append(byText[text], nil...)
				}
			}
			for text, want := range byText {
				checkPair(t, parser, source, text, want)
			}
		}
	})
}

func checkPair(t *testing.T, parser *Parser, source []string, text string, want []oracle.Derivation) {
	t.Helper()
	for _, k := range []int{2, oracle.MaxDerivations + 1} {
		result, err := parser.Force(source, strings.Fields(text), Options{K: k, Tree: true})
		check.OK(t, err)
		var found []oracle.Derivation
		for _, h := range result.Hypotheses {
			found = append(found, oracle.Found(h.Tokens, h.Features, h.Score, h.Links, h.Tree))
		}
		if err := oracle.CheckBest(found, want, k, false); err != nil || errors.Is(result.Failure, ErrNoParse) != (len(want) == 0) {
			t.Fatalf("%q into %q, k = %d: %v, failure %v", source, text, k, err, result.Failure)
		}
	}
}

func TestForcingTheDecodersOutputScoresAtLeastAsWell(t *testing.T) {
	eachRandomModel(t, func(t *testing.T, slow *oracle.Model, sentences [][]string) {
		m, forcer := open(t, slow.Compile(t))
		parser := forcer.NewParser()
		unpruned := stele.Options{PopLimit: stele.Unlimited, TableLimit: stele.Unlimited}
		for _, source := range sentences {
			for _, options := range []stele.Options{unpruned, {PopLimit: 1, TableLimit: 1}} {
				decoded, err := m.Translate(t.Context(), strings.Join(source, " "), options)
				if check.OK(t, err); decoded.Failure != nil {
					continue
				}
				best := decoded.Hypotheses[0]
				forced, err := parser.Force(source, strings.Fields(best.Tokens), Options{K: 1})
				check.OK(t, cmp.Or(err, forced.Failure))
				total := forced.Hypotheses[0].Score
				for _, f := range best.Features {
					if strings.HasPrefix(f.Name, "LanguageModel") {
						total += slow.Weights[f.Name] * f.Value
					}
				}
				if !oracle.Near(total, best.Score) && (total < best.Score || options.PopLimit == stele.Unlimited) {
					t.Errorf("%q with %+v: forced %v, decoded %v", source, options, total, best.Score)
				}
			}
		}
	})
}

// rules makes a model of plain rules such as "a [1] / [1] A".
func modelOf(lines ...string) *oracle.Model {
	m := &oracle.Model{Grammars: []oracle.Grammar{{}}, Config: model.NewConfig(), Weights: model.Weights{"Glue": -1}}
	for _, line := range lines {
		var sides [2][]oracle.Token
		for i, side := range strings.Split(line, "/") {
			for word := range strings.FieldsSeq(side) {
				token := oracle.Token{Word: word}
				if word[0] == '[' {
					token = oracle.Token{Gap: int(word[1] - '0')}
				}
				sides[i] = append(sides[i], token)
			}
		}
		m.Grammars[0].Rules = append(m.Grammars[0].Rules,
			&oracle.Rule{LHS: "X", Gaps: slices.Repeat([]string{"X"}, strings.Count(line, "[")/2), Source: sides[0], Target: sides[1]})
	}
	return m
}

func TestLongPairsUseEveryPosition(t *testing.T) {
	_, forcer := open(t, modelOf("a / A", "b / B", "a b / A B").Compile(t))
	parser := forcer.NewParser()
	source := append([]string{"b"}, slices.Repeat([]string{"a", "b"}, MaxWords/2)...)
	target := strings.Fields(strings.ToUpper(strings.Join(source, " ")))
	check.OK(t, parser.Parse(source, target))
	if got := parser.Forest.Derivations(); got != 1<<(MaxWords/2) {
		t.Errorf("%v derivations, want 2^%d", got, MaxWords/2)
	}
	if err := parser.Parse(append(source, "a"), append(target, "A")); !errors.Is(err, ErrTooLong) {
		t.Errorf("one word more gives %v", err)
	}
}

func TestTooAmbiguousAPairIsSkipped(t *testing.T) {
	_, forcer := open(t, modelOf("a / A", "a / A A", "a /", "[1] [2] / [1] [2]", "[1] [2] / [2] [1]").Compile(t))
	parser := forcer.NewParser()
	if err := parser.Parse(slices.Repeat([]string{"a"}, 40), slices.Repeat([]string{"A"}, 40)); !errors.Is(err, ErrTooAmbiguous) {
		t.Fatalf("got %v, and %d edges", err, len(parser.Forest.Edges))
	}
	parser.eachBest(1, func([]chart.Step) { t.Error("a skipped pair has a derivation") })
	check.OK(t, parser.Parse([]string{"a"}, []string{"A"}))
}

func TestIndexedSidesLoseNoRule(t *testing.T) {
	const words = 40
	lines := []string{"b / B", "a [1] / [1]"}
	for i := range words * words {
		lines = append(lines, fmt.Sprintf("a [1] / w%d [1] w%d", i/words, i%words), fmt.Sprintf("a [1] / w%d w%d [1]", i/words, i%words))
	}
	_, forcer := open(t, modelOf(lines...).Compile(t))
	parser := forcer.NewParser()
	check.OK(t, parser.Parse([]string{"a", "b"}, []string{"B"}))
	for i := range words * words {
		first, second := fmt.Sprint("w", i/words), fmt.Sprint("w", i%words)
		for _, target := range [][]string{{first, "B", second}, {first, second, "B"}} {
			if err := parser.Parse([]string{"a", "b"}, target); err != nil || parser.Forest.Derivations() != 1 {
				t.Fatalf("%q: %v, %v derivations", target, err, parser.Forest.Derivations())
			}
		}
	}
}
