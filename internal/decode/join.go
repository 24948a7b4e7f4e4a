package decode

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/search"
)

// Part is a sentence of a line, or a piece of a long sentence, that was translated on its own.
type Part struct {
	Words      int
	Hypotheses []Hypothesis // best first, and at least one
}

// JoinSentences returns the best translations of a line, whose features and score are the
// sums of its sentences'. joinTexts makes the line's text from that of each sentence.
func JoinSentences(ctx context.Context, sentences []Part, options *search.Options, joinTexts func([]string) string) ([]Hypothesis, error) {
	if len(sentences) == 1 {
		for i := range sentences[0].Hypotheses {
			h := &sentences[0].Hypotheses[i]
			h.Text = joinTexts([]string{h.Text})
		}
		return sentences[0].Hypotheses, nil
	}
	return join(ctx, sentences, options, func(h *Hypothesis, chosen []*Hypothesis) {
		texts := make([]string, len(chosen))
		for i, sentence := range chosen {
			texts[i], h.Score = sentence.Text, h.Score+sentence.Score
		}
		h.Text, h.Features = joinTexts(texts), sumByName(h.Features)
	})
}

func sumByName(features Features) Features {
	slices.SortStableFunc(features, func(a, b feature.Value) int { return strings.Compare(a.Name, b.Name) })
	sums := features[:0]
	for _, f := range features {
		if last := len(sums) - 1; last >= 0 && sums[last].Name == f.Name {
			sums[last].Value += f.Value
		} else {
			sums = append(sums, f)
		}
	}
	return slices.DeleteFunc(sums, func(f feature.Value) bool { return f.Value == 0 })
}

// choice is one hypothesis for each of the parts so far, as a list that runs backwards.
type choice struct {
	earlier    *choice
	hypothesis *Hypothesis
	score      float64
}

// join returns the best ways to take one hypothesis of each part. finish gets their
// tokens, links, trees and features end to end, and must set the text and the score.
func join(ctx context.Context, parts []Part, options *search.Options, finish func(h *Hypothesis, chosen []*Hypothesis)) ([]Hypothesis, error) {
	choices := []*choice{{}}
	for _, part := range parts {
		var longer []*choice
		for i, earlier := range choices {
			// The pair (i, j) is below (i+1)(j+1)-1 others.
			for j := range min(len(part.Hypotheses), options.NBest/(i+1)) {
				longer = append(longer, &choice{earlier, &part.Hypotheses[j], earlier.score + part.Hypotheses[j].Score})
			}
		}
		slices.SortStableFunc(longer, func(a, b *choice) int { return cmp.Compare(b.score, a.score) })
		choices = longer[:min(len(longer), options.NBest)]
	}
	var joined []Hypothesis
	seen, chosen := map[string]bool{}, make([]*Hypothesis, len(parts))
	for _, c := range choices {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for i := range slices.Backward(chosen) {
			chosen[i], c = c.hypothesis, c.earlier
		}
		h := concatenate(parts, chosen, options)
		if finish(&h, chosen); options.AllDerivations || !seen[h.Tokens] {
			joined, seen[h.Tokens] = append(joined, h), true
		}
	}
	SortByScore(joined)
	return joined, nil
}

func concatenate(parts []Part, chosen []*Hypothesis, options *search.Options) (h Hypothesis) {
	if options.Links {
		h.Links = []feature.Link{}
	}
	if options.Tree {
		h.Tree = &Tree{Label: grammar.GoalName}
	}
	var tokens []string
	source, target := 0, 0
	for i, part := range chosen {
		for _, link := range part.Links {
			h.Links = append(h.Links, feature.Link{Source: link.Source + source, Target: link.Target + target})
		}
		if options.Tree {
			h.Tree.Children = append(h.Tree.Children, shifted(part.Tree, source))
			gap := Element{Gap: len(h.Tree.Children), Label: grammar.GoalName}
			h.Tree.Source, h.Tree.Target, h.Tree.End = append(h.Tree.Source, gap), append(h.Tree.Target, gap), source+parts[i].Words
		}
		if part.Tokens != "" {
			tokens, target = append(tokens, part.Tokens), target+strings.Count(part.Tokens, " ")+1
		}
		source, h.Features = source+parts[i].Words, append(h.Features, part.Features...)
	}
	h.Tokens = strings.Join(tokens, " ")
	return h
}

func shifted(t *Tree, by int) *Tree {
	moved := *t
	moved.Start, moved.End, moved.Children = t.Start+by, t.End+by, nil
	for _, child := range t.Children {
		moved.Children = append(moved.Children, shifted(child, by))
	}
	return &moved
}
