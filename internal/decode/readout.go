package decode

import (
	"cmp"
	"slices"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/phrase"
)

// Reader turns derivations into hypotheses. A search keeps one number for each
// hypothesis, so words, links and features are read back from the rules, and only
// for the derivations that are asked for.
type Reader struct {
	sentence *rules.Sentence
	words    *feature.Words
	stacks   *phrase.Search // if the derivations are its

	derivation feature.Derivation
	fillers    []feature.Filler // a stack, as is positions
	positions  []int
	path       []string // in a lattice: the word taken from each position, if any
	run        [][]lm.Word
	text       []byte
}

// NewReader returns a Reader for the derivations of a chart search over the sentence.
func NewReader(s *rules.Sentence) *Reader {
	return &Reader{
		sentence: s, words: feature.Find[*feature.Words](s.Features), run: make([][]lm.Word, len(s.Model.LMs)),
		derivation: feature.Derivation{Sentence: s.View()},
	}
}

// Read returns the hypothesis of a derivation, with its links and its tree if those are wanted.
func (r *Reader) Read(steps []chart.Step, links, tree bool) (h Hypothesis) {
	s, features := r.sentence, r.sentence.Features
	r.readOutput(steps, links || len(features.Rescorers) > 0)
	features.Values.List()
	for _, step := range steps {
		s.AddValues(step.Rule)
	}
	for _, group := range [...][]feature.Stateful{features.Stateful, features.Tabulated} {
		for _, f := range group {
			r.applyToAll(f, steps)
		}
	}
	var found []feature.Link
	if links {
		found = append([]feature.Link{}, r.derivation.Links...)
	}
	r.runRescorers()
	if r.stacks != nil {
		r.stacks.AddChunking(steps)
	}
	if input := &s.Model.Config.Input; s.Chart.Arcs == nil {
		features.Values.Add(input.WordFeature, input.WordValue*float64(len(s.Words)))
	}
	h = r.finish()
	h.Links = found
	if tree && r.stacks != nil {
		h.Tree = r.phraseTree(steps)
	} else if tree {
		h.Tree = r.tree(steps)
	}
	return h
}

// Rescore returns what the rescoring features add to the search's score of a derivation.
func (r *Reader) Rescore(steps []chart.Step) float32 {
	r.readOutput(steps, true)
	r.runRescorers()
	return r.sentence.Features.Values.Score()
}

func (r *Reader) runRescorers() {
	s, d := r.sentence, &r.derivation
	if len(s.Features.Rescorers) == 0 {
		return
	}
	d.Source = s.Words
	if s.Chart.Arcs != nil {
		r.closeUpPath()
	}
	for _, f := range s.Features.Rescorers {
		f.Rescore(d, s.Features.Values)
	}
}

// closeUpPath makes a sentence of the derivation's path through a lattice, and points the links at its words.
func (r *Reader) closeUpPath() {
	d, next := &r.derivation, 0
	d.Source = r.path[:0]
	for position, word := range r.path {
		for ; next < len(d.Links) && d.Links[next].Source == position; next++ {
			d.Links[next].Source = len(d.Source)
		}
		if word != "" {
			d.Source = append(d.Source, word)
		}
	}
}

// Hash returns a number that is equal for derivations that read the same.
func (r *Reader) Hash(steps []chart.Step) (hash uint64) {
	r.readOutput(steps, false)
	for _, symbol := range r.derivation.Target {
		hash = flat.Mix(hash, uint64(r.sentence.Lexicon.Printed(symbol)))
	}
	return hash
}

// filler returns the steps that fill gap k of the first step.
func filler(steps []chart.Step, k int) []chart.Step {
	for steps = steps[1:]; k > 0; k-- {
		steps = steps[steps[0].Size:]
	}
	return steps
}

// application returns the first step as it was applied, but for its fillers' states.
func (r *Reader) application(steps []chart.Step) *feature.Application {
	s := r.sentence
	a := s.Application(steps[0].Rule, s.Span(steps[0].Start, steps[0].End))
	for k := range int(steps[0].Arity) {
		step := filler(steps, k)[0]
		a.Fillers = append(a.Fillers, feature.Filler{Span: s.Span(step.Start, step.End)})
	}
	return a
}

// readOutput sets the words of r.derivation, and its links if those are wanted.
func (r *Reader) readOutput(steps []chart.Step, links bool) {
	d := &r.derivation
	d.Target, d.Links = d.Target[:0], d.Links[:0]
	r.appendOutput(steps, links)
	if links && r.sentence.Chart.Arcs != nil {
		r.readPath(steps)
	}
	slices.SortFunc(d.Links, func(a, b feature.Link) int { return cmp.Or(a.Source-b.Source, a.Target-b.Target) })
	d.Links = slices.Compact(d.Links)
}

// readPath sets r.path to the words of a lattice that a derivation takes.
func (r *Reader) readPath(steps []chart.Step) {
	r.path = flat.Zeroed(r.path, len(r.sentence.Words))
	for i := range steps {
		a := r.application(steps[i:])
		words := r.sentence.AppendSource(nil, a)
		for k, position := range a.Sentence.Positions(a) {
			if position >= 0 {
				r.path[position] = words[k]
			}
		}
	}
}

func (r *Reader) appendOutput(steps []chart.Step, withLinks bool) {
	d, rule, first := &r.derivation, steps[0].Rule, len(r.positions)
	var links []grammar.Link
	if withLinks {
		links = r.sentence.Describe(rule).Links
	}
	if len(links) > 0 {
		r.positions = append(r.positions, d.Sentence.Positions(r.application(steps))...)
	}
	positions := r.positions[first:]
	for t, symbol := range r.sentence.Target(rule) {
		if symbol.IsGap() {
			r.appendOutput(filler(steps, symbol.GapIndex()), withLinks)
		}
		if symbol < 0 {
			continue
		}
		for _, link := range links {
			if int(link.Target) == t && int(link.Source) < len(positions) && positions[link.Source] >= 0 {
				d.Links = append(d.Links, feature.Link{Source: positions[link.Source], Target: len(d.Target)})
			}
		}
		d.Target = append(d.Target, symbol)
	}
	r.positions = r.positions[:first]
}

// applyToAll runs a stateful feature over a whole derivation, as the search did.
func (r *Reader) applyToAll(f feature.Stateful, steps []chart.Step) {
	whole := r.apply(f, steps)
	if r.stacks != nil {
		f.Apply(r.stacks.Ending(whole), r.sentence.Features.Values)
	}
}

func (r *Reader) apply(f feature.Stateful, steps []chart.Step) feature.Filler {
	s, first := r.sentence, len(r.fillers)
	for k := range int(steps[0].Arity) {
		applied := r.apply(f, filler(steps, k))
		r.fillers = append(r.fillers, applied)
	}
	a := s.Application(steps[0].Rule, s.Span(steps[0].Start, steps[0].End))
	a.Fillers, r.fillers = append(a.Fillers, r.fillers[first:]...), r.fillers[:first]
	if r.stacks != nil && len(a.Fillers) == 2 {
		a.Span = a.Fillers[1].Span
	}
	return feature.Filler{State: f.Apply(a, s.Features.Values), Span: a.Span}
}

// finish adds the features that depend on the words alone, and takes all the values.
func (r *Reader) finish() (h Hypothesis) {
	s, output := r.sentence, r.derivation.Target
	s.Lexicon.ToRun(output, r.run)
	r.words.AddSentence(r.run, len(output))
	r.text = r.text[:0]
	for i, word := range output {
		if i > 0 {
			r.text = append(r.text, ' ')
		}
		r.text = append(r.text, s.Lexicon.Bytes(word)...)
	}
	h.Tokens = string(r.text)
	h.Text = h.Tokens
	h.Features, h.Score = s.Features.Values.Take()
	return h
}
