package oracle

import (
	"cmp"
	"slices"

	"github.com/stele-mt/stele/model"
)

// MaxDerivations is the most derivations that Translate lists for any span.
const MaxDerivations = 1500

// anyLabel is the gap label of the built-in glue.
const anyLabel = ""

// node is a derivation of the positions from start up to end. Position 0 holds <s>.
type node struct {
	rule       *Rule
	start, end int
	children   []*node
}

type parser struct {
	*Model
	match    model.Match
	words    []string // with the markers
	spans    map[[2]int][]*node
	overflow bool
}

func (m *Model) rules(keep func(*Rule) bool) (rules []*Rule) {
	for _, g := range m.Grammars {
		for _, rule := range g.Rules {
			if keep(rule) {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

// parse returns the derivations of a sentence, unless there are too many.
func (m *Model) parse(words []string, match model.Match) (roots []*node, ok bool) {
	p := parser{Model: m, match: match, words: slices.Concat([]string{Begin}, words, []string{End}), spans: map[[2]int][]*node{}}
	for width := 1; width <= len(words); width++ {
		for start := 1; start+width < len(p.words); start++ {
			p.fillSpan(start, start+width)
		}
	}
	goals := p.goalRules()
	for end := 1; end <= len(p.words); end++ {
		p.spans[[2]int{0, end}] = p.apply(goals, 0, end)
	}
	return p.spans[[2]int{0, len(p.words)}], !p.overflow
}

func (p *parser) fillSpan(start, end int) {
	var rules []*Rule
	for _, g := range p.Grammars {
		for _, rule := range g.Rules {
			if rule.LHS != Goal && !rule.isUnary() && (g.MaxSpan == 0 || end-start <= g.MaxSpan) {
				rules = append(rules, rule)
			}
		}
	}
	all := p.apply(rules, start, end)
	if c := p.Config.Copy; end == start+1 && (len(all) == 0 || c.Always) {
		word := []Token{{Word: p.words[start]}}
		copying := &Rule{LHS: cmp.Or(c.Label, OOV), Source: word, Target: word, Features: map[string]float64{c.Feature: c.Value}, Links: [][2]int{{0, 0}}}
		all = append(all, &node{copying, start, end, nil})
	}
	// Unary rules pile up as high as the number of labels that they produce.
	unary, produced := p.rules((*Rule).isUnary), map[string]bool{}
	for _, rule := range unary {
		produced[rule.LHS] = rule.LHS != Goal
	}
	span := [2]int{start, end}
	p.spans[span] = all
	for _, isOrdinary := range produced {
		if isOrdinary {
			p.spans[span] = p.apply(unary, start, end)
			all = append(all, p.spans[span]...)
		}
	}
	p.spans[span] = all
}

func (p *parser) goalRules() []*Rule {
	glue := func(gaps []string, side ...Token) *Rule {
		return &Rule{LHS: Goal, Gaps: gaps, Source: side, Target: side}
	}
	begin, end, first, second := Token{Word: Begin}, Token{Word: End}, Token{Gap: 1}, Token{Gap: 2}
	rules := p.rules(func(r *Rule) bool { return r.LHS == Goal })
	if len(rules) == 0 {
		join := glue([]string{Goal, anyLabel}, first, second)
		join.Features = map[string]float64{p.Config.Glue.Feature: 1}
		rules = append(rules, join, glue([]string{anyLabel}, begin, first), glue(nil, begin, end))
	}
	if !slices.ContainsFunc(rules, func(r *Rule) bool { return len(r.Gaps) > 0 && slices.Contains(r.Source, end) }) {
		rules = append(rules, glue([]string{Goal}, first, end))
	}
	return rules
}

func (p *parser) apply(rules []*Rule, start, end int) (made []*node) {
	for _, rule := range rules {
		p.cover(rule, rule.Source, start, end, nil, func(children []*node) {
			made = append(made, &node{rule, start, end, slices.Clone(children)})
			p.overflow = p.overflow || len(made) > MaxDerivations
		})
	}
	return made
}

// cover calls found for each way in which the rest of a source side covers exactly a span.
func (p *parser) cover(rule *Rule, rest []Token, start, end int, children []*node, found func([]*node)) {
	switch {
	case p.overflow:
	case len(rest) == 0 || start == end:
		if len(rest) == 0 && start == end {
			found(children)
		}
	case rest[0].Gap == 0:
		if rest[0].Word == p.words[start] {
			p.cover(rule, rest[1:], start+1, end, children, found)
		}
	default:
		for split := start + 1; split <= end; split++ {
			for _, child := range p.spans[[2]int{start, split}] {
				if p.fits(rule.Gaps[rest[0].Gap-1], child.rule.LHS) {
					p.cover(rule, rest[1:], split, end, append(children, child), found)
				}
			}
		}
	}
}

func (p *parser) fits(gap, filler string) bool {
	if gap == Goal || filler == Goal {
		return gap == filler
	}
	return p.match != model.Strict || gap == anyLabel || filler == OOV || gap == filler
}
