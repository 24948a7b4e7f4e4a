package rules

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/trie"
)

// Selection says which rules of a source side a search tries.
type Selection struct {
	// Limit is how many of the best are kept; 0 is all.
	Limit int `json:"limit"`
	// ByLabels makes a list, with its own limit, for each tuple of gap labels.
	ByLabels bool `json:"by_labels"`
}

type rankedRule struct {
	estimate float32
	offset   grammar.Offset
}

type rankedGroup struct {
	labels     int // where they start in ranker.labels
	start, end int // in ranker.rules
}

// ranker orders the rules of source sides by their score out of context, for one goroutine.
type ranker struct {
	*Weighted
	words   *feature.Words
	readers []*grammar.Reader
	run     [][]lm.Word // some words' ids in each LM

	// The side that was collected last.
	key        []trie.Symbol
	first, end grammar.Offset
	arity      int
	rules      []rankedRule
	groups     []rankedGroup
	labels     []grammar.Label

	tieTexts [2][]byte
}

// newRanker binds the feature of the words itself if that is nil.
func newRanker(w *Weighted, words *feature.Words) *ranker {
	if words == nil {
		words = feature.Find[*feature.Words](feature.NewSet(w.features, w.Weights))
	}
	r := &ranker{Weighted: w, words: words, run: make([][]lm.Word, len(w.LMs))}
	for _, g := range w.Grammars {
		r.readers = append(r.readers, g.Reader())
	}
	return r
}

// toRun sets r.run to some target words of a grammar.
func (r *ranker) toRun(table int, words []grammar.Symbol) {
	for which := range r.run {
		ids := r.run[which][:0]
		for _, symbol := range words {
			ids = append(ids, r.lmWord(table, which, symbol))
		}
		r.run[which] = ids
	}
}

// sumRuns sums a score over the runs of words in a target side.
func (r *ranker) sumRuns(table int, target []grammar.Symbol, score func(*feature.Words, [][]lm.Word, int) float32) (sum float32) {
	for len(target) > 0 {
		n := leadingWords(target)
		if n > 0 {
			r.toRun(table, target[:n])
			sum += score(r.words, r.run, n)
		}
		target = target[max(n, 1):]
	}
	return sum
}

// targetScore returns the score of a rule's words but for joining them to its fillers.
func (r *ranker) targetScore(table int, target []grammar.Symbol) float32 {
	return r.sumRuns(table, target, (*feature.Words).Estimate)
}

// ceiling returns a score that targetScore cannot exceed, and is much quicker.
func (r *ranker) ceiling(table int, target []grammar.Symbol) float32 {
	const roundingMargin = 1e-3
	return r.sumRuns(table, target, (*feature.Words).Ceiling) + roundingMargin
}

// rank is collect with the lists in order too.
func (r *ranker) rank(table int, side grammar.Side, key []trie.Symbol, selection Selection) {
	r.collect(table, side, key, selection)
	if len(r.groups) > 1 {
		slices.SortFunc(r.groups, func(a, b rankedGroup) int { return r.compare(table, r.rules[a.start], r.rules[b.start]) })
	}
}

// collect fills r.groups with the best rules of a side, in order.
func (r *ranker) collect(table int, side grammar.Side, key []trie.Symbol, selection Selection) {
	r.rules, r.groups, r.labels = r.rules[:0], r.groups[:0], r.labels[:0]
	if own := r.Config.Grammars[table].TableLimit; own != nil && selection.Limit == r.Config.Search.TableLimit {
		selection.Limit = *own
	}
	reader, arity := r.readers[table], 0
	first, end := reader.Rules(side)
	r.key, r.first, r.end = key, first, end
	noBar := float32(math.Inf(-1))
	bar := noBar // the worst rule that the open group kept when it was last trimmed
	var lhs grammar.Label
	for at := first; at < end; {
		rule, next := reader.Next(at, key)
		if rule == nil || at > first && len(rule.Gaps) != arity {
			r.Grammars[table].Damaged("the rules of a source side disagree")
			break
		}
		arity = len(rule.Gaps)
		// Each nonterminal of an HR-SCFG has a list of its own.
		opens := at == first || r.structure != nil && rule.LHS != lhs || selection.ByLabels && !slices.Equal(rule.Gaps, r.labels[len(r.labels)-arity:])
		lhs = rule.LHS
		if opens {
			r.labels = append(r.labels, rule.Gaps...)
		}
		ranked := rankedRule{r.ruleWeights[table].score(rule.Features), at}
		at = next
		if !opens && bar > noBar && ranked.estimate+r.ceiling(table, rule.Target) < bar {
			continue
		}
		ranked.estimate += r.targetScore(table, rule.Target) // the last use of rule: trimming reads others
		if opens {
			r.trim(table, selection.Limit)
			r.groups, bar = append(r.groups, rankedGroup{labels: len(r.labels) - arity, start: len(r.rules)}), noBar
		}
		start := r.groups[len(r.groups)-1].start
		if ranked.estimate < bar {
			continue
		}
		r.rules = append(r.rules, ranked)
		if selection.Limit > 0 && (len(r.rules)-start)/3 >= selection.Limit {
			r.trim(table, selection.Limit)
			bar = r.rules[len(r.rules)-1].estimate
		}
	}
	r.trim(table, selection.Limit)
	r.arity = arity
}

// trim sorts the last group and cuts it to the limit.
func (r *ranker) trim(table, limit int) {
	if len(r.groups) == 0 {
		return
	}
	group := &r.groups[len(r.groups)-1]
	slices.SortFunc(r.rules[group.start:], func(a, b rankedRule) int { return r.compare(table, a, b) })
	if limit > 0 && len(r.rules)-group.start > limit {
		r.rules = r.rules[:group.start+limit]
	}
	group.end = len(r.rules)
}

// compare puts better rules first. It breaks ties by spelling, since ids and
// offsets depend on the order of the lines that were compiled.
func (r *ranker) compare(table int, a, b rankedRule) int {
	if a.estimate > b.estimate {
		return -1
	} else if a.estimate < b.estimate {
		return 1
	}
	g := r.Grammars[table]
	for i, offset := range [...]grammar.Offset{a.offset, b.offset} {
		text := r.tieTexts[i][:0]
		if rule := r.readers[table].Shape(offset, r.key); rule != nil {
			for _, symbol := range rule.Target {
				text = append(text, 0)
				if symbol >= 0 {
					text = g.Target.Append(text, int32(symbol))
				} else {
					text = append(text, 1, byte(-symbol))
				}
			}
			for _, label := range append(rule.Gaps, rule.LHS) {
				text = r.Labels.Append(append(text, 0, 0), int32(r.label(table, label)))
			}
		}
		r.tieTexts[i] = text
	}
	if order := bytes.Compare(r.tieTexts[0], r.tieTexts[1]); order != 0 {
		return order
	}
	return cmp.Or(slices.Compare(r.spellRest(table, a.offset), r.spellRest(table, b.offset)), cmp.Compare(a.offset, b.offset))
}

// spellRest spells a rule's features and links, to order the rare rules that differ in nothing else.
func (r *ranker) spellRest(table int, offset grammar.Offset) (parts []string) {
	if rule := r.readers[table].Rule(offset, r.key); rule != nil {
		for _, f := range rule.Features {
			parts = append(parts, fmt.Sprint(r.Grammars[table].Features.Name(f.ID), "=", f.Value))
		}
		slices.Sort(parts)
		parts = append(parts, fmt.Sprint(rule.Links))
	}
	return parts
}
