package oracle

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/decode"
	"github.com/stele-mt/stele/model"
)

// Derivation is one way to translate a sentence.
type Derivation struct {
	Text     string
	Features map[string]float64
	Score    float64
	Links    []feature.Link
	Tree     *decode.Tree
}

// Translate returns every derivation of a sentence, best first. ok is false if
// some span has more than MaxDerivations.
func (m *Model) Translate(words []string, match model.Match) (all []Derivation, ok bool) {
	roots, ok := m.parse(words, match)
	if !ok {
		return nil, false
	}
	soft := match == model.Soft && m.labelCount(func(label string) bool { return label != "X" && label != Goal }) > 0
	double := m.labelCount(func(label string) bool { return strings.Contains(label, "&&") }) > 0
	wordFeatures := map[string]map[string]float64{}
	for _, root := range roots {
		d := Derivation{Links: []feature.Link{}, Tree: root.tree(len(words))}
		output := root.write(nil, &d.Links)
		slices.SortFunc(d.Links, func(a, b feature.Link) int { return cmp.Or(a.Source-b.Source, a.Target-b.Target) })
		d.Links, d.Text = slices.Compact(d.Links), strings.Join(output, " ")
		if wordFeatures[d.Text] == nil {
			wordFeatures[d.Text] = m.WordFeatures(output)
		}
		d.Features = maps.Clone(wordFeatures[d.Text])
		root.each(func(n *node) {
			for name, value := range n.rule.Features {
				d.Features[name] += value
			}
			if soft && double {
				n.substitute(d.Features, "1", m.Config.Search.SparseLabels)
				n.substitute(d.Features, "2", m.Config.Search.SparseLabels)
			} else if soft {
				n.substitute(d.Features, "", m.Config.Search.SparseLabels)
			}
		})
		if match == model.Preference {
			root.prefer(d.Features)
		}
		for name, value := range d.Features {
			d.Score += m.Weights[name] * value
		}
		all = append(all, d)
	}
	slices.SortStableFunc(all, func(a, b Derivation) int { return cmp.Compare(b.Score, a.Score) })
	return all, true
}

// Distinct returns the first derivation of each translation.
func Distinct(all []Derivation) (distinct []Derivation) {
	seen := map[string]bool{}
	for _, d := range all {
		if !seen[d.Text] {
			distinct, seen[d.Text] = append(distinct, d), true
		}
	}
	return distinct
}

// WordFeatures returns the features that depend on the output alone.
func (m *Model) WordFeatures(output []string) map[string]float64 {
	penalty, config := m.Config.WordPenalty, model.Config{}
	features := map[string]float64{penalty.Feature: penalty.Value * float64(len(output))}
	if penalty.Markers {
		features[penalty.Feature] += 2 * penalty.Value
	}
	for i, lm := range m.LMs {
		config.AddLM("")
		names := config.LMs[i]
		features[names.Feature] = lm.Sentence(output)
		for _, word := range output {
			if _, weighted := m.Weights[names.UnknownFeature]; weighted && !lm.Knows(word) {
				features[names.UnknownFeature]++
			}
		}
	}
	return features
}

func (m *Model) labelCount(counts func(string) bool) int {
	n := len(m.rules(func(r *Rule) bool { return counts(r.LHS) || slices.ContainsFunc(r.Gaps, counts) }))
	if label := m.Config.Copy.Label; label != "" && counts(label) {
		n++
	}
	return n
}

func (n *node) each(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.each(visit)
	}
}

func (n *node) isMarker(token Token) bool {
	return n.rule.LHS == Goal && (token.Word == Begin || token.Word == End)
}

// write appends the node's words to output, and their links to links.
func (n *node) write(output []string, links *[]feature.Link) []string {
	var positions []int
	position := n.start
	for _, token := range n.rule.Source {
		if positions = append(positions, position); token.Gap > 0 {
			position = n.children[token.Gap-1].end
		} else {
			position++
		}
	}
	for t, token := range n.rule.Target {
		if token.Gap > 0 {
			output = n.children[token.Gap-1].write(output, links)
		} else if !n.isMarker(token) {
			for _, link := range n.rule.Links {
				if link[1] == t {
					*links = append(*links, feature.Link{Source: positions[link[0]] - 1, Target: len(output)})
				}
			}
			output = append(output, token.Word)
		}
	}
	return output
}

// tree leaves out the markers, and the rules that add nothing else.
func (n *node) tree(words int) *decode.Tree {
	t := &decode.Tree{Label: n.rule.LHS, Start: max(n.start-1, 0), End: min(n.end-1, words)}
	gaps := map[int]decode.Element{}
	for k, child := range n.children {
		if subtree := child.tree(words); len(subtree.Source)+len(subtree.Target) > 0 {
			t.Children = append(t.Children, subtree)
			gaps[k+1] = decode.Element{Gap: len(t.Children), Label: cmp.Or(n.rule.Gaps[k], "X")}
		}
	}
	elements := func(side []Token) []decode.Element {
		list := []decode.Element{}
		for _, token := range side {
			if gap, ok := gaps[token.Gap]; ok {
				list = append(list, gap)
			} else if token.Gap == 0 && !n.isMarker(token) {
				list = append(list, decode.Element{Word: token.Word})
			}
		}
		return list
	}
	t.Source, t.Target = elements(n.rule.Source), elements(n.rule.Target)
	if len(t.Source) == 1 && len(t.Target) == 1 && t.Source[0].Label == Goal {
		return t.Children[0]
	}
	return t
}

// substitute adds the soft-matching features of one rule, for part "1" or "2" of double labels or "" of single ones.
func (n *node) substitute(features map[string]float64, part string, sparse bool) {
	partOf := func(label string) string {
		first, second, double := strings.Cut(label, "&&")
		if double && part == "2" {
			return second
		}
		return first
	}
	var gaps, fillers []string
	for k, child := range n.children {
		gap, filler := partOf(n.rule.Gaps[k]), partOf(child.rule.LHS)
		switch {
		case gap == Goal:
		case n.rule.LHS == Goal:
			gap = "GLUE"
		case filler == gap:
			features["MATCH"+part]++
		case filler != OOV:
			features["NOMATCH"+part]++
		}
		if gaps, fillers = append(gaps, gap), append(fillers, filler); gap != Goal {
			features[fmt.Sprintf("subst%s(%s,%s)", part, filler, gap)]++
		}
	}
	if sparse && len(gaps) > 0 {
		orientation := "monotone"
		order := slices.DeleteFunc(slices.Clone(n.rule.Target), func(t Token) bool { return t.Gap == 0 })
		if !slices.IsSortedFunc(order, func(a, b Token) int { return a.Gap - b.Gap }) {
			orientation = "inverted"
		}
		features[fmt.Sprintf("sparse%s(%s;%s;%s;%s)", part, partOf(n.rule.LHS), strings.Join(gaps, ","), orientation, strings.Join(fillers, ","))]++
	}
}

// prefer adds the preference features of a subtree, and returns its distribution over labels.
func (n *node) prefer(features map[string]float64) map[string]float64 {
	var fillers []map[string]float64
	for _, child := range n.children {
		fillers = append(fillers, child.prefer(features))
	}
	if n.rule.LHS == Goal {
		return nil
	}
	labelings := n.rule.Labelings
	if labelings == nil {
		labelings = []Labeling{{n.rule.LHS, n.rule.Gaps, 1}}
	}
	totals, marginal, fits := map[string]float64{}, map[string]float64{}, map[string]float64{}
	for _, l := range labelings {
		fit := 1.0
		for k, gap := range l.Gaps {
			fit *= fillers[k][gap] + fillers[k][OOV] // a copied word has any label
		}
		fits[fmt.Sprint(l.Gaps)] = fit
		totals[l.LHS] += l.Probability * fit
		marginal[l.LHS] += l.Probability
	}
	if phi := sum(fits); phi > 0 {
		features[feature.PreferenceName] += math.Log(min(phi, 1))
	} else {
		features[feature.PreferenceMismatchName]++
		totals = marginal
	}
	labels := slices.SortedFunc(maps.Keys(totals), func(a, b string) int { return cmp.Compare(totals[b], totals[a]) })
	kept := map[string]float64{}
	for _, label := range labels[:min(len(labels), 2)] {
		kept[label] = totals[label] / sum(totals)
	}
	return kept
}

func sum(values map[string]float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}
