// Package synthetic writes seeded translation models of any size, for tests and
// benchmarks. The words are made up, but their Zipf frequencies, the shapes of
// the rules and the ambiguity of a sentence are like those of a real Hiero model.
package synthetic

import (
	"bufio"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/lm/estimate"
	"github.com/stele-mt/stele/model"
)

// MaxSpan is the span limit of the rules.
const MaxSpan = 15

// Size says how large a model is.
type Size struct {
	Words  int // in each language
	Corpus int // sentences behind the 4-gram language model
	Inputs int // sentences to translate, with some 4,000 rules each
}

// Files are the text files of a model, its input, and target-language text that its LM has not seen.
type Files struct{ Rules, ARPA, Weights, Input, Text string }

// Compile compiles the model into the folder out.
func (f Files) Compile(ctx context.Context, out string, options compile.Options) error {
	weights, err := model.ReadWeights(f.Weights)
	if err != nil {
		return err
	}
	sources := compile.Sources{Tables: []compile.Table{f.Table()}, LMs: []string{f.ARPA}, Weights: weights}
	return compile.Model(ctx, sources, model.NewConfig(), out, options)
}

// Table describes the file of rules.
func (f Files) Table() compile.Table {
	return compile.Table{Path: f.Rules, Table: grammar.Table{Dialect: grammar.Cdec}, MaxSpan: MaxSpan}
}

type generator struct {
	*rand.Rand
	Size
	written map[string]bool // source sides
}

type corpus [][]int32

func (c corpus) Len() int               { return len(c) }
func (c corpus) Sentence(i int) []int32 { return c[i] }

// Write writes a model into dir. The same size gives the same files.
func Write(ctx context.Context, dir string, size Size) (Files, error) {
	in := func(name string) string { return filepath.Join(dir, name) }
	files := Files{in("rules"), in("lm.arpa"), in("weights"), in("input"), in("text")}
	g := generator{rand.New(rand.NewPCG(1, 1)), size, map[string]bool{}}
	inputs := make(corpus, size.Inputs)
	for i := range inputs {
		inputs[i] = g.sentence()
	}
	weights := model.Weights{"Direct": -1.2, "Inverse": -0.6, "Lexical": -0.3, "Count": 0.15, "Singleton": -0.4,
		"PassThrough": -0.3, "Glue": 0.25, "WordPenalty": -0.4, "LanguageModel": 0.5}
	for _, file := range []struct {
		path  string
		write func(*bufio.Writer)
	}{
		{files.Input, func(w *bufio.Writer) { writeText(w, "f", inputs) }},
		{files.Text, func(w *bufio.Writer) { writeText(w, "e", g.targetText(size.Corpus/4)) }},
		{files.Weights, func(w *bufio.Writer) { w.Write(weights.Text()) }},
		{files.Rules, func(w *bufio.Writer) { g.writeRules(w, inputs) }},
	} {
		if err := textio.WriteFile(file.path, func(w *bufio.Writer) error { file.write(w); return nil }); err != nil {
			return files, err
		}
	}
	vocabulary := make([]string, size.Words)
	for word := range vocabulary {
		vocabulary[word] = fmt.Sprint("e", word)
	}
	lm, err := estimate.New(ctx, g.targetText(size.Corpus), vocabulary, estimate.Options{Order: 4})
	if err != nil {
		return files, err
	}
	return files, lm.WriteFile(ctx, files.ARPA)
}

func writeText(w *bufio.Writer, language string, text corpus) {
	for _, sentence := range text {
		words := make([]string, len(sentence))
		for i, word := range sentence {
			words[i] = fmt.Sprint(language, word)
		}
		w.WriteString(strings.Join(words, " ") + "\n")
	}
}

// zipf turns random bits into a word whose frequency is inverse to its rank.
func (g *generator) zipf(bits uint64) int32 {
	return int32(math.Pow(float64(g.Words+1), float64(bits>>11)/(1<<53))) - 1
}

// related returns one of the few words that go with a word in the given role.
func (g *generator) related(word int32, role, choice int) int32 {
	return g.zipf(flat.Mix(flat.Mix(flat.Pair(word, int32(choice)), uint64(role)), 0))
}

// sentence draws source words, most of them usual successors of the word before.
func (g *generator) sentence() []int32 {
	words := make([]int32, 3+g.IntN(37))
	for i := range words {
		if words[i] = g.zipf(g.Uint64()); i > 0 && g.IntN(4) > 0 {
			words[i] = g.related(words[i-1], 0, int(g.ExpFloat64()*2))
		}
	}
	return words
}

// translate draws a translation of some words. A negative word is a gap, and stays.
func (g *generator) translate(source []int32, noise float64) (target []int32, cost float64) {
	for _, word := range source {
		if choice := int(g.ExpFloat64() * noise); word >= 0 && choice > 0 {
			word, cost = g.related(word, 1, choice), cost+math.Log10(float64(1+choice))
		}
		if target = append(target, word); g.Float64() < noise/20 {
			target = append(target, g.zipf(g.Uint64()))
		}
		if last := len(target) - 1; last > 0 && g.Float64() < noise/10 {
			target[last-1], target[last] = target[last], target[last-1]
		}
	}
	return target, cost
}

func (g *generator) targetText(sentences int) corpus {
	text := make(corpus, sentences)
	for i := range text {
		text[i], _ = g.translate(g.sentence(), 0.7)
	}
	return text
}

func (g *generator) writeRules(w *bufio.Writer, inputs corpus) {
	for _, sentence := range inputs {
		for start := range sentence {
			g.extend(w, nil, 0, float64(g.Corpus), sentence[start:min(start+10, len(sentence))])
		}
	}
}

// extend writes the rules that continue a source side, which a corpus would hold count times, into rest.
func (g *generator) extend(w *bufio.Writer, source []int32, gaps int32, count float64, rest []int32) {
	const maxSymbols, maxGaps = 5, 2
	words := len(source) - int(gaps)
	if words > 1 && count < 1 {
		return
	}
	if words > 0 {
		g.writeSide(w, source, count)
	}
	if len(source) == maxSymbols || len(rest) == 0 {
		return
	}
	g.extend(w, append(source, rest[0]), gaps, count*0.5/math.Pow(float64(rest[0]+2), 0.66), rest[1:])
	if gaps < maxGaps && (len(source) == 0 || source[len(source)-1] >= 0) {
		for width := 1; width <= len(rest); width++ {
			g.extend(w, append(source, -1-gaps), gaps+1, count/2, rest[width:])
		}
	}
}

func spell(language string, side []int32) string {
	var text []byte
	for _, word := range side {
		if word < 0 {
			text = fmt.Appendf(text, " [X,%d]", -word)
		} else {
			text = fmt.Append(text, " ", language, word)
		}
	}
	return string(text)
}

func (g *generator) writeSide(w *bufio.Writer, source []int32, count float64) {
	const maxTargets = 20
	side := spell("f", source)
	if g.written[side] {
		return
	}
	g.written[side] = true
	for rank := range min(int(count)+1, maxTargets) {
		target, cost := g.translate(source, min(0.5*float64(rank), 3))
		fmt.Fprintf(w, "[X] |||%s |||%s ||| Direct=%.3f Inverse=%.3f Lexical=%.3f Count=%.3f",
			side, spell("e", target), 1.5*math.Log10(float64(rank+2)), 2*cost+g.Float64(), 3*cost+g.Float64(), math.Log10(2+count/float64(rank+1)))
		if count < 2*float64(rank+1) {
			w.WriteString(" Singleton=1")
		}
		w.WriteString(" |||")
		for i := range source {
			if source[i] >= 0 && target[i] >= 0 {
				fmt.Fprintf(w, " %d-%d", i, i)
			}
		}
		w.WriteByte('\n')
	}
}
