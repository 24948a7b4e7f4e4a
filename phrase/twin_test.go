package phrase_test

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/model"
)

// twin translates by listing every chunking, order and choice of phrases.
type twin struct {
	*oracle.Model
	words []string
	// cut is the probability that a chunk starts at each word.
	cut []float64
	// allows, unless nil, is as phrase.Search.Allows.
	allows func(covered func(int) bool, start, end int) bool
	all    []oracle.Derivation
}

type extent struct{ start, end int }

type used struct {
	extent
	*oracle.Rule
}

func spell(tokens []oracle.Token) (words []string) {
	for _, token := range tokens {
		words = append(words, token.Word)
	}
	return words
}

func (w *twin) rules(e extent) (rules []*oracle.Rule) {
	for _, g := range w.Grammars {
		for _, r := range g.Rules {
			if slices.Equal(spell(r.Source), w.words[e.start:e.end]) && (g.MaxSpan == 0 || len(r.Source) <= g.MaxSpan) {
				rules = append(rules, r)
			}
		}
	}
	if c := w.Config.Copy; e.end == e.start+1 && (len(rules) == 0 || c.Always) {
		word := []oracle.Token{{Word: w.words[e.start]}}
		rules = append(rules, &oracle.Rule{Source: word, Target: word, Features: map[string]float64{c.Feature: c.Value}, Links: [][2]int{{0, 0}}})
	}
	return rules
}

// splits returns every way to cut an extent into pieces.
func splits(e extent) (all [][]extent) {
	if e.start == e.end {
		return [][]extent{nil}
	}
	for end := e.start + 1; end <= e.end; end++ {
		for _, rest := range splits(extent{end, e.end}) {
			all = append(all, append([]extent{{e.start, end}}, rest...))
		}
	}
	return all
}

func abs(n int) int { return max(n, -n) }

// orders returns the orders of some adjacent pieces that a distortion limit allows.
func orders(done, left []extent, limit int) (all [][]extent) {
	if len(left) == 0 {
		return [][]extent{done}
	}
	last := 0
	if len(done) > 0 {
		last = done[len(done)-1].end
	}
	for i, next := range left {
		if limit < 0 || abs(next.start-last) <= limit && (i == 0 || next.end-left[0].start <= limit) {
			all = append(all, orders(append(slices.Clip(done), next), slices.Delete(slices.Clone(left), i, i+1), limit)...)
		}
	}
	return all
}

// translate returns false if there are too many derivations to list.
func (w *twin) translate() bool {
	config := w.Config.Phrases
	for _, pieces := range splits(extent{0, len(w.words)}) {
		if config.Chunks == nil {
			for _, order := range orders(nil, pieces, config.DistortionLimit) {
				w.choose(nil, order, false, nil)
			}
		} else if !slices.ContainsFunc(pieces, func(e extent) bool { return e.end-e.start > config.Chunks.MaxWords }) {
			w.orderChunks(pieces)
		}
	}
	slices.SortStableFunc(w.all, func(a, b oracle.Derivation) int { return cmp.Compare(b.Score, a.Score) })
	return len(w.all) <= oracle.MaxDerivations
}

func (w *twin) orderChunks(chunks []extent) {
	var numbers []extent
	for k := range chunks {
		numbers = append(numbers, extent{k, k + 1})
	}
	for _, order := range orders(nil, numbers, w.Config.Phrases.DistortionLimit) {
		features, previous := map[string]float64{}, 0
		var ordered []extent
		for _, number := range order {
			c := chunks[number.start]
			features["ChunkPenalty"]++
			features["ChunkDistortion"] += float64(abs(number.end - previous - 1))
			for j := c.start + 1; j < c.end; j++ {
				features["ChunkBoundary"] += math.Log(1 - w.cut[j])
			}
			if c.end < len(w.words) {
				features["ChunkBoundary"] += math.Log(w.cut[c.end])
			}
			ordered, previous = append(ordered, c), number.end
		}
		w.choose(nil, ordered, true, features)
	}
}

// choose translates pieces in order, each with one phrase or, if they are chunks, with any number.
func (w *twin) choose(done []used, left []extent, chunks bool, features map[string]float64) {
	if len(w.all) > oracle.MaxDerivations {
		return
	}
	if len(left) == 0 {
		w.add(done, features)
		return
	}
	piece := left[0]
	for end := piece.start + 1; end <= piece.end; end++ {
		rest := left[1:]
		if end < piece.end {
			rest = append([]extent{{end, piece.end}}, rest...)
		}
		if end < piece.end && !chunks || w.allows != nil && !w.allows(func(word int) bool { return covers(done, word) }, piece.start, end) {
			continue
		}
		for _, rule := range w.rules(extent{piece.start, end}) {
			w.choose(append(slices.Clip(done), used{extent{piece.start, end}, rule}), rest, chunks, features)
		}
	}
}

func covers(phrases []used, word int) bool {
	return slices.ContainsFunc(phrases, func(u used) bool { return u.start <= word && word < u.end })
}

func (w *twin) add(phrases []used, chunkFeatures map[string]float64) {
	d := oracle.Derivation{Features: map[string]float64{}, Links: []stele.Link{}}
	maps.Copy(d.Features, chunkFeatures)
	var output []string
	last := 0
	for i, p := range phrases {
		for name, value := range p.Features {
			if !slices.Contains(w.Config.Phrases.Columns(), name) {
				d.Features[name] += value
			}
		}
		for _, link := range p.Links {
			d.Links = append(d.Links, stele.Link{Source: p.start + link[0], Target: len(output) + link[1]})
		}
		d.Features["PhrasePenalty"]++
		d.Features["Distortion"] -= float64(abs(p.start - last))
		for _, r := range w.Config.Phrases.Reorderings {
			reorder(d.Features, r, phrases[:i], p)
		}
		output, last = append(output, spell(p.Target)...), p.end
	}
	slices.SortFunc(d.Links, func(a, b stele.Link) int { return cmp.Or(a.Source-b.Source, a.Target-b.Target) })
	maps.Copy(d.Features, w.WordFeatures(output))
	for name, value := range d.Features {
		d.Score += w.Weights[name] * value
	}
	d.Text = strings.Join(output, " ")
	w.all = append(w.all, d)
}

// reorder adds what one reordering model gives a phrase after some others.
func reorder(features map[string]float64, r model.Reordering, done []used, next used) {
	has := func(part string) bool { return slices.Contains(strings.Split(r.Type, "-"), part) }
	classes := map[string]string{"msd": "m s lr", "mslr": "m s l r", "monotonicity": "m slr", "leftright": "mr sl"}[strings.Split(r.Type, "-")[1]]
	columns, direction := strings.Fields(classes), 0
	add := func(rule *oracle.Rule, orientation string) {
		column := direction*len(columns) + slices.IndexFunc(columns, func(c string) bool { return strings.Contains(c, orientation) })
		name := r.Columns[column]
		if has("collapseff") {
			name, column = r.Columns[direction], column-direction*(len(columns)-1) // as Moses has it
		}
		features[name] += rule.Features[r.Columns[column]]
	}
	var previous used
	if len(done) > 0 {
		previous = done[len(done)-1]
	}
	if !has("forward") {
		towards := previous.extent
		if has("hier") {
			towards = lastBlock(done)
		}
		add(next.Rule, orientation(towards, next.extent))
		direction++
	}
	if !has("backward") && len(done) > 0 {
		o := orientation(previous.extent, next.extent)
		if has("hier") && o == "r" && !covers(done, previous.end) {
			o = "m"
		} else if has("hier") && o == "l" && !covers(done, previous.start-1) {
			o = "s"
		}
		add(previous.Rule, o)
	}
}

func orientation(previous, next extent) string {
	switch {
	case next.start == previous.end:
		return "m"
	case next.end == previous.start:
		return "s"
	case next.start < previous.start:
		return "l"
	}
	return "r"
}

// lastBlock merges neighbours that are adjacent in the source, earliest first, until none are.
func lastBlock(done []used) extent {
	blocks := []extent{{}}
	for _, u := range done {
		blocks = append(blocks, u.extent)
	}
	for i := 2; i < len(blocks); i++ {
		if a, b := blocks[i-1], blocks[i]; a.end == b.start || b.end == a.start {
			blocks, i = slices.Replace(blocks, i-1, i+1, extent{min(a.start, b.start), max(a.end, b.end)}), 1
		}
	}
	return blocks[len(blocks)-1]
}
