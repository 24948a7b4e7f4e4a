package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/trie"
)

// MaxRules is the most rules in the grammars of one sentence.
const MaxRules = 2_000_000

// Grammar is the rules of one sentence, held in memory.
type Grammar struct {
	*grammar.Names
	// Trie leads from a source side to its place in Sides.
	Trie  trie.Trie
	Sides [][]*grammar.Rule
}

type keyedRule struct {
	key  []trie.Symbol
	rule *grammar.Rule
}

// ReadGrammar reads tables in cdec's format.
func ReadGrammar(ctx context.Context, paths []string) (*Grammar, error) {
	g := &Grammar{Names: grammar.NewNames()}
	var rules []keyedRule
	for _, path := range paths {
		var err error
		if rules, err = g.appendRules(ctx, rules, path); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(rules, func(a, b keyedRule) int { return slices.Compare(a.key, b.key) })
	var cells bytes.Buffer
	builder := trie.NewBuilder(&cells)
	for i, r := range rules {
		if i == 0 || !slices.Equal(r.key, rules[i-1].key) {
			if err := builder.Add(r.key, uint32(len(g.Sides))); err != nil {
				return nil, err
			}
			g.Sides = append(g.Sides, nil)
		}
		g.Sides[len(g.Sides)-1] = append(g.Sides[len(g.Sides)-1], r.rule)
	}
	if err := builder.Finish(); err != nil {
		return nil, err
	}
	g.Trie = trie.Open(binfmt.InMemory(cells.Bytes()))
	return g, nil
}

func (g *Grammar) appendRules(ctx context.Context, rules []keyedRule, path string) ([]keyedRule, error) {
	lines, err := textio.OpenLines(path)
	if err != nil {
		return nil, err
	}
	defer lines.Close()
	parser := grammar.NewParser(grammar.Table{Dialect: grammar.Cdec}, g.Names)
	for lines.Next() && ctx.Err() == nil {
		rule, err := parser.Parse(lines.Bytes())
		switch {
		case err != nil:
			return nil, lines.Errorf("%w", err)
		case rule == nil:
			continue
		case len(rules) == MaxRules:
			return nil, lines.Errorf("a sentence's grammars hold more than the limit of %d rules", MaxRules)
		case rule.LHS == grammar.Goal:
			return nil, lines.Errorf("glue rules belong in the model, not in a sentence's grammar")
		}
		rules = append(rules, keyedRule{rule.AppendKey(nil), rule.Clone()})
	}
	return rules, errors.Join(lines.Err(), ctx.Err())
}

// CheckLabel returns an error unless a given translation may have the label, in a model with the given ones.
func CheckLabel(name string, labels *grammar.Vocabulary) error {
	if _, ok := labels.ID(name); !ok {
		return fmt.Errorf("the model has no ordinary label %.40q", name)
	}
	return nil
}
