package oracle

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/stele-mt/stele/model"
)

// Shape says what kind of model Random draws. The zero value is one plain Hiero
// grammar with no language model.
type Shape struct {
	// Labels are those of the rules; by default, X alone.
	Labels []string
	// Orders has the order of each language model.
	Orders []int
	// ExtraGrammars is the number of grammars beyond the first.
	ExtraGrammars int
	// Match is the model's own matching, by default strict. Under preference, rules carry labellings.
	Match model.Match
	// NoGaps draws phrase pairs only.
	NoGaps bool
	// Unary adds unary rules, and OwnGlue rules for the goal label.
	Unary, OwnGlue bool
	// Conventions varies the copy rule and the word penalty, as imported models do.
	Conventions bool
	// SparseLabels turns on that setting of the model.
	SparseLabels bool
}

const (
	sourceWords = "a b c d"
	targetWords = "A B C D E a"
)

type generator struct {
	*rand.Rand
	Shape
}

// Random draws a model, and sentences for which it can list every derivation
// under any matching. The same seed gives the same ones.
func Random(seed uint64, shape Shape) (*Model, [][]string) {
	g := generator{rand.New(rand.NewPCG(seed, 0)), shape}
	if g.Labels == nil {
		g.Labels = []string{"X"}
	}
	m := &Model{Config: g.config(), Weights: model.Weights{}, Grammars: make([]Grammar, 1+shape.ExtraGrammars)}
	for i := range m.Grammars {
		m.Grammars[i].MaxSpan = g.IntN(6)
	}
	for i, rule := range g.rules() {
		table := &m.Grammars[i%len(m.Grammars)]
		table.Rules = append(table.Rules, rule)
	}
	var sentences, outputs [][]string
	var features []string
	for len(sentences) < 4 {
		sentence := g.words(sourceWords+" "+sourceWords+" z", len(sentences)+g.IntN(4))
		all, ok := m.Translate(sentence, model.Soft)
		for ; !ok; all, ok = m.Translate(sentence, model.Soft) {
			sentence = sentence[1:]
		}
		sentences = append(sentences, sentence)
		for range min(len(all), 6) {
			d := all[g.IntN(len(all))]
			outputs, features = append(outputs, strings.Fields(d.Text)), slices.AppendSeq(features, maps.Keys(d.Features))
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(features, "Preference", "PreferenceMismatch")))) {
		m.Weights[name] = g.value()
	}
	var config model.Config
	for i, order := range shape.Orders {
		m.LMs = append(m.LMs, RandomLM(g.Rand, order, outputs))
		config.AddLM("")
		if m.Weights[config.LMs[i].Feature] = 0.1 + fraction(g.Rand); g.IntN(2) == 0 {
			m.Weights[config.LMs[i].UnknownFeature] = g.value()
		}
	}
	return m, sentences
}

func (g generator) config() model.Config {
	config := model.NewConfig()
	if config.Search.SparseLabels = g.SparseLabels; g.Match != "" {
		config.Search.Match = g.Match
	}
	if g.Conventions {
		config.WordPenalty.Markers, config.Copy.Always, config.Copy.Value = g.IntN(2) == 0, g.IntN(2) == 0, g.value()
		if g.IntN(2) == 0 {
			config.Copy.Label = g.label()
		}
	}
	return config
}

func (g generator) value() float64 { return 2*fraction(g.Rand) - 1 }

func (g generator) label() string { return g.Labels[g.IntN(len(g.Labels))] }

func (g generator) labels(n int) (labels []string) {
	for range n {
		labels = append(labels, g.label())
	}
	return labels
}

func (g generator) words(vocabulary string, n int) (words []string) {
	for all := strings.Fields(vocabulary); len(words) < n; {
		words = append(words, all[g.IntN(len(all))])
	}
	return words
}

func (g generator) tokens(vocabulary string, words, gaps int) (tokens []Token) {
	for _, word := range g.words(vocabulary, words) {
		tokens = append(tokens, Token{Word: word})
	}
	for k := range gaps {
		tokens = append(tokens, Token{Gap: k + 1})
	}
	g.Shuffle(len(tokens), func(i, j int) { tokens[i], tokens[j] = tokens[j], tokens[i] })
	return tokens
}

func (g generator) rules() (rules []*Rule) {
	// The numbers of source words and of gaps.
	sizes := [][2]int{{1, 0}, {1, 0}, {1, 0}, {1, 0}, {1, 0}, {2, 0}, {2, 0}, {2, 0}, {3, 0}}
	if !g.NoGaps {
		sizes = append(sizes, [][2]int{{1, 1}, {1, 1}, {1, 1}, {2, 1}, {1, 2}, {1, 2}, {g.IntN(2), 2}, {g.IntN(2), 3 + g.IntN(2)}}...)
	}
	for _, size := range sizes {
		source := g.tokens(sourceWords, size[0], size[1])
		for range 1 + g.IntN(3)/2 + g.IntN(8)/7 {
			rules = append(rules, g.rule(source))
		}
	}
	if g.Unary {
		for range 1 + g.IntN(len(g.Labels)) {
			rules = append(rules, g.rule([]Token{{Gap: 1}}))
		}
	}
	if g.OwnGlue {
		rules = append(rules, g.glue()...)
	}
	g.Shuffle(len(rules), func(i, j int) { rules[i], rules[j] = rules[j], rules[i] })
	return rules
}

func (g generator) features() map[string]float64 {
	features := map[string]float64{"F": g.value()}
	if g.IntN(2) == 0 {
		features[g.words("G H I", 1)[0]] = g.value()
	}
	return features
}

func (g generator) rule(source []Token) *Rule {
	r := &Rule{LHS: g.label(), Source: slices.Clone(source), Features: g.features()}
	for i, token := range source {
		if token.Gap > 0 {
			r.Gaps = append(r.Gaps, g.label())
			r.Source[i].Gap = len(r.Gaps)
		}
	}
	r.Target = g.tokens(targetWords, g.IntN(3)+g.IntN(8)/7*5, len(r.Gaps))
	for s, from := range r.Source {
		for t, to := range r.Target {
			if from.Gap == 0 && to.Gap == 0 && g.IntN(2) == 0 {
				r.Links = append(r.Links, [2]int{s, t})
			}
		}
	}
	if g.Match == model.Preference && g.IntN(6) > 0 {
		for left := 1.0; left > 0.1; left -= r.Labelings[len(r.Labelings)-1].Probability {
			r.Labelings = append(r.Labelings, Labeling{g.label(), g.labels(len(r.Gaps)), left * (0.5 + fraction(g.Rand)/4)})
		}
	}
	return r
}

// glue is Joshua's, for most of the labels, with rules that hold words or a whole sentence.
func (g generator) glue() (rules []*Rule) {
	begin, end, first, second := Token{Word: Begin}, Token{Word: End}, Token{Gap: 1}, Token{Gap: 2}
	add := func(gaps []string, source ...Token) *Rule {
		rules = append(rules, &Rule{LHS: Goal, Gaps: gaps, Source: source, Target: source, Features: g.features()})
		return rules[len(rules)-1]
	}
	add(nil, begin)
	for i, label := range g.Labels {
		if i == 0 || g.IntN(4) > 0 {
			add([]string{Goal, label}, first, second)
		}
	}
	lexical := add([]string{Goal, g.label()}, first, Token{Word: "a"}, second)
	lexical.Target, lexical.Links = []Token{first, second, {Word: "B"}}, [][2]int{{1, 2}}
	if g.IntN(3) > 0 {
		add([]string{Goal}, first, end)
		add(g.labels(1), begin, first, end)
	}
	return rules
}
