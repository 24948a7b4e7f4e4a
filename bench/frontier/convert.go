package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

// converter rewrites a model so that Moses and cdec search the same derivations
// under the same score.
//
// Their tables hold just the rules that Stele tries on the input, and a rule for
// each word that Stele would copy. The model's dense features keep a column each.
// A last column, of weight 1, holds the rest of a rule's score: its sparse
// features, the cost of copying, and that of words which an LM lacks.
type converter struct {
	*rules.Model
	Weights model.Weights
	input   [][]string
	columns []string  // but for the last
	scales  []float64 // by column: what Moses's values are divided by, so that their exponentials fit a float
}

const (
	maxColumns = 20
	mosesINI   = "moses.ini" // written last, so it marks a whole conversion
)

func (c *converter) checkSupported(arpas []string) error {
	config := &c.Config
	switch {
	case len(arpas) != len(c.LMs):
		return fmt.Errorf("the other decoders need --arpa for each of the model's %d language models", len(c.LMs))
	case config.System == model.Chunk || config.Factors != nil || c.Labeled || len(c.Unary) > 0:
		return errors.New("only Stele can run this model: the others are compared on phrases or plain Hiero, without chunks, labels, factors or unary rules")
	case config.UnknownWords != nil || config.Rescoring != model.Rescoring{}:
		return errors.New("only Stele can run this model: train it with --rescoring none --unknown-words copy")
	case len(config.RuleCounts) > 0 || config.Copy.Never || !config.Copy.IsPlain():
		return errors.New("only Stele can run this model: its rule counts or its copy rule have no equal in all decoders")
	}
	for i, g := range config.Grammars {
		if c.Grammars[i].GoalRules > 0 || g.MaxSpan != config.Grammars[0].MaxSpan || g.TableLimit != nil {
			return errors.New("only Stele can run this model: the others are compared with built-in glue, one span limit and one table limit")
		}
	}
	return nil
}

// convert returns the folder of the converted model. Its name is a hash of all
// that the other decoders see, so no saved run outlives its model or its input.
func (c *converter) convert(ctx context.Context, h *harness) (string, error) {
	if err := c.checkSupported(h.arpas); err != nil {
		return "", err
	}
	exported := filepath.Join(h.steleDir(), "rules")
	defer func() { _ = os.Remove(exported) }()
	if err := textio.WriteFile(exported, func(w *bufio.Writer) error { return c.export(ctx, w) }); err != nil {
		return "", err
	}
	hash, err := c.hash(exported)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(h.work, fmt.Sprintf("peers-%016x", hash))
	if _, err := os.Stat(filepath.Join(dir, mosesINI)); err == nil {
		return dir, nil
	}
	h.note("converting the model into %s", dir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	for i, arpa := range h.arpas {
		build, err := h.process(ctx, "", "build_binary", "-i", arpa, filepath.Join(dir, kenLMFile(i)))
		if err != nil {
			return "", err
		}
		if output, err := build.CombinedOutput(); err != nil {
			return "", fmt.Errorf("%s: %w\n%s", build, err, output)
		}
	}
	if err := errors.Join(c.writeTables(exported, dir), c.writeReorderings(ctx, dir)); err != nil {
		return "", err
	}
	return dir, c.writeConfigurations(dir)
}

func kenLMFile(which int) string { return fmt.Sprintf("lm%d.klm", which) }

func (c *converter) export(ctx context.Context, w *bufio.Writer) error {
	_, err := compile.Export(ctx, w, c.Dir, grammar.Cdec, compile.ExportOptions{Filter: c.input, TableLimit: c.Config.Search.TableLimit})
	for _, word := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.input...)))) {
		hasRule := slices.ContainsFunc(c.Grammars, func(g *grammar.Grammar) bool {
			key, _ := g.Key([]string{word})
			_, found := g.Trie.Find(key)
			return found
		})
		if copying := c.Config.Copy; copying.Always || !hasRule {
			fmt.Fprintf(w, "[X] ||| %s ||| %[1]s ||| %s=%v ||| 0-0\n", word, cmp.Or(copying.Feature, "Unweighted"), copying.Value)
		}
	}
	return err
}

// hash does not depend on the order of the rules.
func (c *converter) hash(rules string) (uint64, error) {
	lines, err := textio.OpenLines(rules)
	if err != nil {
		return 0, err
	}
	defer lines.Close()
	config := &c.Config
	hash := xxhash.Sum64(fmt.Append(c.Weights.Text(), c.input, config.LMs, config.WordPenalty, config.Glue, config.Grammars[0].MaxSpan))
	if p := config.Phrases; p != nil { // the grammars' names stand for their reordering values
		hash += xxhash.Sum64(fmt.Append(nil, *p, config.Files()))
	}
	for lines.Next() {
		hash += xxhash.Sum64(lines.Bytes())
	}
	return hash, lines.Err()
}

func (c *converter) writeTables(exported, dir string) error {
	for _, g := range c.Grammars {
		for id := range int32(len(g.Ranges)) {
			if name := g.Features.Name(id); len(c.columns) < maxColumns && !slices.Contains(c.columns, name) && !slices.Contains(c.Config.Phrases.Columns(), name) {
				c.columns = append(c.columns, name)
			}
		}
	}
	c.scales = slices.Repeat([]float64{1}, len(c.columns)+1)
	err := c.writeTable(exported, filepath.Join(dir, "cdec.rules"), grammar.Cdec, func(f *grammar.Feature) {
		const largestExponent = 80
		c.scales[f.ID] = max(c.scales[f.ID], math.Ceil(math.Abs(float64(f.Value))/largestExponent))
	})
	if err != nil {
		return err
	}
	dialect := grammar.Moses
	if c.Config.Phrases != nil {
		dialect = grammar.MosesPhrase
	}
	return c.writeTable(exported, filepath.Join(dir, "moses.rules"), dialect, func(f *grammar.Feature) { f.Value /= float32(c.scales[f.ID]) })
}

func columnName(column int) string { return fmt.Sprint("Column", column) }

// writeTable rewrites the exported rules with their features in columns, each of which it first hands to visit.
func (c *converter) writeTable(exported, path string, dialect grammar.Dialect, visit func(*grammar.Feature)) error {
	lines, err := textio.OpenLines(exported)
	if err != nil {
		return err
	}
	defer lines.Close()
	names, columns := grammar.NewNames(), new(grammar.Vocabulary)
	printer := grammar.Printer{Dialect: dialect, Source: names.Source, Target: names.Target, Labels: names.Labels, Features: columns}
	for column := range c.scales {
		printer.Columns = append(printer.Columns, columns.Add(columnName(column)))
	}
	for _, name := range c.columns {
		names.Features.Add(name) // so that its id is its column
	}
	parser := grammar.NewParser(grammar.Table{Dialect: grammar.Cdec}, names)
	return textio.WriteFile(path, func(w *bufio.Writer) error {
		for lines.Next() {
			rule, err := parser.Parse(lines.Bytes())
			if err != nil {
				return lines.Errorf("%w", err)
			}
			c.foldRest(rule, names)
			for i := range rule.Features {
				visit(&rule.Features[i])
			}
			rule.Counts = grammar.Counts{Joint: 1, Source: 1, Target: 1}
			w.Write(append(printer.AppendRule(w.AvailableBuffer(), rule), '\n'))
		}
		return lines.Err()
	})
}

// foldRest replaces the features that have no column by the last column.
func (c *converter) foldRest(rule *grammar.Rule, names *grammar.Names) {
	var rest float64
	rule.Features = slices.DeleteFunc(rule.Features, func(f grammar.Feature) bool {
		if int(f.ID) < len(c.columns) {
			return false
		}
		rest += c.Weights[names.Features.Name(f.ID)] * float64(f.Value)
		return true
	})
	for i, m := range c.LMs {
		weight := c.Weights[c.Config.LMs[i].UnknownFeature]
		for _, word := range rule.Target {
			if weight != 0 && word >= 0 && m.Index([]byte(names.Target.Name(int32(word)))) == m.Unknown {
				rest += weight
			}
		}
	}
	if rest != 0 {
		rule.Features = append(rule.Features, grammar.Feature{ID: int32(len(c.columns)), Value: float32(rest)})
	}
}

func (c *converter) wordScore() float64 {
	return c.Weights[c.Config.WordPenalty.Feature] * c.Config.WordPenalty.Value
}

// offsets returns what to add to the others' scores. Moses's chart decoder glues the
// first piece too, and counts <s> and </s> as words; cdec does neither.
func (c *converter) offsets() (moses, cdec float64) {
	if c.Config.WordPenalty.Markers {
		cdec = 2 * c.wordScore()
	}
	if c.Config.Phrases != nil {
		return cdec, cdec
	}
	return cdec - 2*c.wordScore() - c.Weights[c.Config.Glue.Feature], cdec
}

func (c *converter) writeConfigurations(dir string) error {
	const (
		unlimited = 1_000_000 // Moses does not sort its rules under a table limit of 0
		anySpan   = 1000
		table     = "PhraseDictionaryMemory input-factor=0 output-factor=0"
	)
	span, glue := cmp.Or(c.Config.Grammars[0].MaxSpan, anySpan), c.Weights[c.Config.Glue.Feature]
	cdec := []string{"formalism=scfg", "grammar=cdec.rules", "weights=cdec.weights", fmt.Sprint("scfg_max_span_limit=", span), "feature_function=WordPenalty"}
	cdecWeights := model.Weights{"Glue": glue, "WordPenalty": -c.wordScore() * math.Ln10}
	features := []string{"UnknownWordPenalty", "WordPenalty"}
	weights := []string{"UnknownWordPenalty0= 1", fmt.Sprint("WordPenalty0= ", -c.wordScore())}
	for i, entry := range c.Config.LMs {
		name, weight := fmt.Sprint("LM", i), c.Weights[entry.Feature]
		cdec, cdecWeights[name] = append(cdec, fmt.Sprintf("feature_function=KLanguageModel -n %s %s", name, kenLMFile(i))), weight
		features = append(features, fmt.Sprintf("KENLM name=%s factor=0 path=%s", name, kenLMFile(i)))
		weights = append(weights, fmt.Sprint(name, "= ", weight/math.Ln10))
	}
	tableWeights := "TM0="
	for column, scale := range c.scales {
		weight := 1.0
		if column < len(c.columns) {
			weight = c.Weights[c.columns[column]]
		}
		cdecWeights[columnName(column)], tableWeights = weight, fmt.Sprint(tableWeights, " ", weight*scale)
	}
	features = append(features, fmt.Sprintf("%s name=TM0 num-features=%d path=moses.rules table-limit=%d", table, len(c.scales), unlimited))
	settings := []string{"[mapping]", "0 T 0", "1 T 1", "[non-terminals]", "X", "[search-algorithm]", "3", "[max-chart-span]", fmt.Sprint(span), fmt.Sprint(anySpan)}
	ownFeatures, ownWeights := []string{table + " name=TM1 num-features=1 path=moses.glue"}, []string{fmt.Sprint("TM1= ", glue)}
	if c.Config.Phrases != nil {
		settings, ownFeatures, ownWeights = c.phraseSections()
	}
	var input []string
	for _, words := range c.input {
		input = append(input, strings.Join(words, " "))
	}
	err := errors.Join(
		writeInputs(dir, input),
		writeLines(filepath.Join(dir, "cdec.ini"), cdec...),
		os.WriteFile(filepath.Join(dir, "cdec.weights"), cdecWeights.Text(), 0o666),
		writeLines(filepath.Join(dir, "moses.glue"),
			"<s> [X] ||| <s> [S] ||| 1 ||| 0-0 ||| 0",
			"[X][S] </s> [X] ||| [X][S] </s> [S] ||| 1 ||| 0-0 1-1 ||| 0",
			fmt.Sprintf("[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| %v ||| 0-0 1-1 ||| 0", math.E)))
	if err != nil {
		return err
	}
	return writeLines(filepath.Join(dir, mosesINI), slices.Concat(
		[]string{"[input-factors]", "0"}, settings, []string{"[feature]"}, features, ownFeatures,
		[]string{"[weight]", tableWeights}, weights, ownWeights)...)
}
