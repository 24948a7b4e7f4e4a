package stele_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/text"
	"github.com/stele-mt/stele/model"
)

// eachSourceModel runs a test on random models of the shapes that treat a sentence's own rules differently.
func eachSourceModel(t *testing.T, test func(t *testing.T, r *rand.Rand, slow *oracle.Model, sentences [][]string)) {
	for _, name := range []string{"hiero", "several LMs", "own glue", "strict", "strict own glue", "soft", "preference"} {
		for seed := range *seeds {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				slow, sentences := oracle.Random(seed, shapes()[name])
				slow.Weights[model.InputProbability] = 0.75
				test(t, rand.New(rand.NewPCG(seed, 1)), slow, sentences)
			})
		}
	}
}

// checkLine compares an exact search with all, and checks that the default search finds nothing else.
func checkLine(t *testing.T, m *stele.Model, line string, options stele.Options, all []oracle.Derivation) {
	t.Helper()
	const n = 40
	slices.SortStableFunc(all, func(a, b oracle.Derivation) int { return cmp.Compare(b.Score, a.Score) })
	found := func(options stele.Options) []oracle.Derivation {
		options.NBest, options.AllDerivations = n, true
		list := derivations(t, m, []string{line}, options)
		for i := 0; i < len(list) && options.Input.Lattices; i++ {
			list[i].Links, list[i].Tree = nil, nil // they count nodes, not words
		}
		return list
	}
	pruned := found(options)
	if err := cmp.Or(oracle.CheckBest(found(unpruned(options)), all, n, false), oracle.CheckSound(pruned, all)); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	if len(pruned) == 0 && len(all) > 0 {
		t.Fatalf("%s: the default search finds no translation", line)
	}
}

// agreesWithSpan reports whether the words from start up to end are all in one
// rule of t, and whether accepts takes that rule's target side.
func agreesWithSpan(t *stele.Tree, start, end int, accepts func(target string) bool) bool {
	for _, child := range t.Children {
		if child.Start < end && start < child.End {
			return child.Start <= start && end <= child.End && agreesWithSpan(child, start, end, accepts)
		}
	}
	target := " "
	for _, e := range t.Target {
		target += cmp.Or(e.Word, "_") + " "
	}
	return accepts(target)
}

func TestMarkupAgreesWithBruteForce(t *testing.T) {
	eachSourceModel(t, func(t *testing.T, r *rand.Rand, slow *oracle.Model, sentences [][]string) {
		slow.Config.Copy.Always = true // so that a given rule never displaces the copy rule
		fast := open(t, slow.Compile(t))
		for _, words := range sentences {
			if len(words) == 0 {
				continue
			}
			start := r.IntN(len(words))
			end := min(start+1+r.IntN(2), len(words))
			targets := []string{[]string{"A", "B", "C"}[r.IntN(3)], "new D"}
			var given oracle.Grammar
			for i, target := range targets {
				rule := &oracle.Rule{LHS: cmp.Or(slow.Config.Copy.Label, oracle.OOV), Features: map[string]float64{model.InputProbability: math.Log(0.5 / float64(i+1))}}
				for _, word := range strings.Fields(target) {
					rule.Target = append(rule.Target, oracle.Token{Word: word})
				}
				for s, word := range words[start:end] {
					rule.Source = append(rule.Source, oracle.Token{Word: word})
					for t := range rule.Target {
						rule.Links = append(rule.Links, [2]int{s, t})
					}
				}
				given.Rules = append(given.Rules, rule)
			}
			with := *slow
			with.Grammars = append(slices.Clone(slow.Grammars), given)
			all, ok := with.Translate(words, slow.Config.Search.Match)
			if !ok || strings.Count(strings.Join(words, ""), strings.Join(words[start:end], "")) > 1 || end-start == 2 && words[start] == words[end-1] {
				continue // the twin would use the given rules at a second place
			}
			line := fmt.Sprintf(`%s <x translation="%s" prob="0.5||0.25">%s</x> %s`,
				strings.Join(words[:start], " "), strings.Join(targets, "||"), strings.Join(words[start:end], " "), strings.Join(words[end:], " "))
			isGiven := func(d oracle.Derivation) bool { return d.Features[model.InputProbability] != 0 }
			for policy, keeps := range map[input.Policy]func(oracle.Derivation) bool{
				input.Inclusive: func(oracle.Derivation) bool { return true },
				input.Ignore:    func(d oracle.Derivation) bool { return !isGiven(d) },
				input.Exclusive: isGiven,
				input.Constraint: func(d oracle.Derivation) bool {
					return agreesWithSpan(d.Tree, start, end, func(target string) bool {
						return strings.Contains(target, " "+targets[0]+" ") || strings.Contains(target, " "+targets[1]+" ")
					})
				},
			} {
				kept := slices.DeleteFunc(slices.Clone(all), func(d oracle.Derivation) bool { return !keeps(d) })
				checkLine(t, fast, line, stele.Options{Input: stele.Input{Markup: policy}}, kept)
			}
		}
	})
}

func TestSegmentGrammarsActAsTheModelsOwn(t *testing.T) {
	eachSourceModel(t, func(t *testing.T, r *rand.Rand, slow *oracle.Model, sentences [][]string) {
		rest := *slow
		rest.Grammars = slices.Clone(slow.Grammars)
		var moved [2]oracle.Grammar
		rest.Grammars[0].Rules = slices.DeleteFunc(slices.Clone(slow.Grammars[0].Rules), func(rule *oracle.Rule) bool {
			if rule.LHS == oracle.Goal || rule.Labelings != nil || rule == slow.Grammars[0].Rules[0] || r.IntN(2) == 0 {
				return false
			}
			g := &moved[r.IntN(2)]
			g.Rules = append(g.Rules, rule)
			return true
		})
		fast := open(t, rest.Compile(t))
		if oracle.Rules(t, fast.Dir()).Labels.Len() < oracle.Rules(t, slow.Compile(t)).Labels.Len() {
			t.Skip("a label is left in no grammar of the model")
		}
		tag := fmt.Sprintf(`<seg id=3 grammar="%s" grammar1='%s'>`, testdir.Write(t, "g", moved[0].String()), testdir.Write(t, "g1", moved[1].String()))
		for _, words := range sentences {
			all, _ := slow.Translate(words, slow.Config.Search.Match)
			checkLine(t, fast, tag+strings.Join(words, " ")+"</seg>", stele.Options{Input: stele.Input{GrammarFiles: true}}, all)
		}
		if result := translate(t, fast, tag+"a</seg>", stele.Options{Input: stele.Input{Segments: true}}); result.Failure == nil || result.Segment != "3" {
			t.Errorf("without the permission to read files, got %+v", result)
		}
	})
}

func TestLatticeIsTheUnionOfItsPaths(t *testing.T) {
	type arc struct {
		word        string
		probability float64
		step        int
	}
	eachSourceModel(t, func(t *testing.T, r *rand.Rand, slow *oracle.Model, _ [][]string) {
		for i := range slow.Grammars {
			slow.Grammars[i].MaxSpan = 0 // a limit counts the shortest path, not the one taken
		}
		fast := open(t, slow.Compile(t))
		nodes, line, skip := make([][]arc, 4), "(", r.IntN(6)
		for from := range nodes {
			line += "("
			for i := range 1 + r.IntN(2) {
				a := arc{string("abcdz"[r.IntN(5)]), 0.1 + r.Float64(), 1 + i*r.IntN(len(nodes)-from)}
				if from == skip && i == 0 {
					a.word = "*EPS*"
				}
				nodes[from], line = append(nodes[from], a), line+fmt.Sprintf("('%s',%v,%d),", a.word, a.probability, a.step)
			}
			line += "),"
		}
		var all []oracle.Derivation
		var follow func(node int, words []string, logProb float64)
		follow = func(node int, words []string, logProb float64) {
			if node < len(nodes) {
				for _, a := range nodes[node] {
					follow(node+a.step, append(slices.Clone(words), strings.Fields(strings.TrimPrefix(a.word, "*EPS*"))...), logProb+math.Log(a.probability))
				}
				return
			}
			list, ok := slow.Translate(words, slow.Config.Search.Match)
			if !ok {
				t.Skip("too many derivations to list")
			}
			for _, d := range list {
				d.Features = maps.Clone(d.Features)
				d.Features[model.InputProbability], d.Score = logProb, d.Score+0.75*logProb
				all = append(all, d)
			}
		}
		follow(0, nil, 0)
		checkLine(t, fast, line+")", stele.Options{Input: stele.Input{Lattices: true}}, all)
	})
}

func TestGlossaryTermsReachTheOutput(t *testing.T) {
	glossary, err := stele.ReadGlossary(testdir.Write(t, "terms.tsv", "\ufeffa b\tlong term\r\n\r\n a \t\"short\"\t\r\nZ\tcapital"))
	check.OK(t, err)
	eachSourceModel(t, func(t *testing.T, r *rand.Rand, slow *oracle.Model, _ [][]string) {
		for i := range slow.Grammars {
			slow.Grammars[i].MaxSpan = 4
		}
		fast := open(t, slow.Compile(t))
		for _, length := range []int{9, 2*stele.MaxWords + 1} {
			words := make([]string, length)
			for i := range words {
				words[i] = []string{"a b", "A", "c", "z"}[r.IntN(4)]
			}
			line := strings.Join(words, " ")
			result := translate(t, fast, line, stele.Options{Glossary: glossary, NBest: 3, PopLimit: 10})
			for _, h := range result.Hypotheses {
				long, short := strings.Count(h.Text, "long term"), strings.Count(h.Text, "short")
				if result.Failure == nil && (long != strings.Count(line, "a b") || short != strings.Count(line, "A") || strings.Contains(h.Text, "capital")) {
					t.Fatalf("%s\ngives\n%s", line, h.Text)
				}
			}
			if result.Failure != nil && slow.Config.Copy.Label == "" {
				t.Fatal(result.Failure)
			}
		}
	})
}

func TestBadGlossariesAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		"a\tb\nc d\n": "terms:2: expected a source, a tab and a target",
		"a\tb\tc\n":   "terms:1: expected a source",
		"a\t" + strings.Repeat("b", stele.MaxTermLength+1):    "limit of 200 characters",
		strings.Repeat("a\tb\n", stele.MaxTermTranslations+1): "limit of 100 translations",
	} {
		if _, err := stele.ReadGlossary(testdir.Write(t, "terms", content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", content, err, want)
		}
	}
	if _, err := stele.NewGlossary([]stele.Term{{Source: "a", Target: " "}}); err == nil {
		t.Error("a term with no target is accepted")
	}
}

func TestRawTextKeepsTermsAndMarkupAsWritten(t *testing.T) {
	draft, err := model.Begin(t.TempDir())
	check.OK(t, err)
	defer draft.Discard()
	config := model.NewConfig()
	rules, err := compile.AddTable(t.Context(), draft, compile.Table{Table: grammar.Table{Dialect: grammar.Cdec},
		Text: "[X] ||| das ||| the\n[X] ||| ist ||| is\n[X] ||| Haus ||| house\n[X] ||| das Haus ||| the house ||| Good=1"}, compile.Options{})
	check.OK(t, err)
	config.Grammars = []model.Grammar{{File: rules}}
	config.Text.Source, err = draft.Add("text", text.Learn(text.Words, []string{"Ist das ein Haus?", "Hier ist das Haus."}, true).Write)
	check.OK(t, err)
	config.Text.Target, err = draft.Add("text", text.Learn(text.Words, []string{"Is the house big?", "Here is the house, too."}, true).Write)
	check.OK(t, err)
	check.OK(t, compile.Commit(t.Context(), draft, config, model.Weights{"Good": 9}, 1))
	glossary, err := stele.NewGlossary([]stele.Term{{Source: "Haus", Target: "iHome (C++, v2.0)"}, {Source: "Das Ding", Target: "THE thing"}})
	check.OK(t, err)
	m, options := open(t, draft.Dir), stele.Options{Glossary: glossary, Input: stele.Input{Markup: input.Exclusive}}
	for line, want := range map[string]string{
		"Das Haus ist.":      "The iHome (C++, v2.0) is.",
		"Haus ist Das Ding.": "iHome (C++, v2.0) is THE thing.",
		"Das Ding ist.":      "THE thing is.",
		`Das <b translation="R&D lab">Haus</b> ist.`: "The R&D lab is.",
	} {
		if result := translate(t, m, line, options); result.Text() != want {
			t.Errorf("%s gives %q, want %q", line, result.Text(), want)
		}
	}
}

func TestDenseLatticeIsRefused(t *testing.T) {
	dir := t.TempDir()
	table := compile.Table{Text: "[X] ||| a a a a ||| b", Table: grammar.Table{Dialect: grammar.Cdec}}
	check.OK(t, compile.Model(t.Context(), compile.Sources{Tables: []compile.Table{table}}, model.NewConfig(), dir, compile.Options{}))
	line := "(" + strings.Repeat("("+strings.Repeat("('a',1,1),", 100)+"),", 4) + ")"
	if result := translate(t, open(t, dir), line, stele.Options{Input: stele.Input{Lattices: true}}); !errors.Is(result.Failure, stele.ErrDenseLattice) {
		t.Errorf("got the failure %v", result.Failure)
	}
}
