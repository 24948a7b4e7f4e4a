package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/stage"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/extract"
	"github.com/stele-mt/stele/train/force"
)

// Forcing says whether and how a tuned grammar is re-estimated by forced decoding.
type Forcing struct {
	Forced bool `toml:"forced,omitempty"`
	// ForcedK is how many derivations of each pair are counted.
	ForcedK     int               `toml:"forced-k,omitempty"`
	LeaveOneOut force.LeaveOneOut `toml:"leave-one-out,omitempty"`
	// InDomain lists the lines of the corpus to force, such as "1-5000,9001-". Empty is all.
	InDomain string `toml:"in-domain,omitempty"`
	// HeuristicCounts counts the rules of those lines as extraction does, as a control.
	HeuristicCounts bool              `toml:"heuristic-counts,omitempty"`
	Combine         force.Combination `toml:"combine,omitempty"`
	CombineWeight   float64           `toml:"combine-weight,omitempty"`
}

func (j *Job) completeForcing() error {
	f := &j.Forcing
	switch {
	case *f == (Forcing{}):
		return nil
	case !f.Forced:
		return errors.New("--forced-k, --leave-one-out, --in-domain, --heuristic-counts, --combine and --combine-weight need --forced")
	case j.System != model.Hiero && j.System != syntaxSystem:
		return errors.New("--forced needs --system hiero or syntax")
	case f.ForcedK < 0 || f.ForcedK > stele.MaxNBest:
		return fmt.Errorf("--forced-k must be from 1 to %d", stele.MaxNBest)
	}
	f.ForcedK, f.LeaveOneOut = cmp.Or(f.ForcedK, force.DefaultK), cmp.Or(f.LeaveOneOut, force.LengthBased)
	combine := force.Interpolate
	if f.InDomain != "" {
		combine = force.Union // or the words of all other lines would be lost
	}
	f.Combine, f.CombineWeight = cmp.Or(f.Combine, combine), cmp.Or(f.CombineWeight, force.DefaultWeight)
	_, err := parseLineRanges(f.InDomain)
	return cmp.Or(err, f.LeaveOneOut.Validate(), f.Combine.Validate(f.CombineWeight))
}

// lineRange is the lines from first to last, counted from 1. A last of 0 is the end.
type lineRange struct{ first, last int }

func parseLineRanges(text string) (ranges []lineRange, err error) {
	for part := range strings.SplitSeq(cmp.Or(text, "1-"), ",") {
		var r lineRange
		first, last, isRange := strings.Cut(strings.TrimSpace(part), "-")
		if r.first, err = strconv.Atoi(first); !isRange {
			r.last = r.first
		} else if err == nil && last != "" {
			r.last, err = strconv.Atoi(last)
		}
		if err != nil || r.first < 1 || last != "" && r.last < r.first {
			return nil, fmt.Errorf("--in-domain takes lines of the corpus, counted from 1, such as 1-5000,9001-; %q is not a range", part)
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}

// forcedPairs returns the indices of the pairs to force, and their sources.
func (p *pipeline) forcedPairs() (pairs []int, sources []string, err error) {
	ranges, rangeErr := parseLineRanges(p.InDomain)
	source, sourceErr := p.store.ReadLines(p.corpus.Training.Source)
	target, targetErr := p.store.ReadLines(p.corpus.Training.Target)
	if err := errors.Join(rangeErr, sourceErr, targetErr); err != nil {
		return nil, nil, err
	}
	if slices.ContainsFunc(ranges, func(r lineRange) bool { return max(r.first, r.last) > len(source) }) {
		return nil, nil, fmt.Errorf("--in-domain %s goes past the %d lines of the corpus", p.InDomain, len(source))
	}
	for i := range source {
		holds := func(r lineRange) bool { return r.first <= i+1 && (r.last == 0 || i < r.last) }
		if source[i] != "" && target[i] != "" && slices.ContainsFunc(ranges, holds) {
			pairs, sources = append(pairs, i), append(sources, source[i])
		}
	}
	if len(pairs) == 0 {
		err = fmt.Errorf("--in-domain %s holds no pair to train on", p.InDomain)
	}
	return pairs, sources, err
}

const (
	forceStage      = "force"
	reestimateStage = "reestimate"
	// forcedBatch is how many pairs are forced between two checkpoints.
	forcedBatch = 5000
)

// forcedCounts is the result of forcing: a file of force.Counts for each batch.
type forcedCounts struct {
	Files []string
	force.Summary
}

// checkForcedPairs fails now on what cannot be counted, not after tuning.
func (p *pipeline) checkForcedPairs(context.Context) (err error) {
	if p.HeuristicCounts && p.extractOptions().Mode == extract.Strict {
		return errors.New("--heuristic-counts counts no labellings, so it cannot serve strict labels")
	}
	if p.InDomain != "" {
		_, _, err = p.forcedPairs()
	}
	return err
}

// retrainByForcing replaces the model's one grammar with a re-estimated one, and tunes again.
func (p *pipeline) retrainByForcing(ctx context.Context) error {
	if !p.Forced {
		return nil
	}
	annotations, err := p.annotations()
	if err != nil {
		return err
	}
	extraction := []any{p.corpus.Training, p.links, annotations, p.Rules, p.InDomain, p.MaxSpan}
	inputs := append(slices.Clip(extraction), p.HeuristicCounts)
	if !p.HeuristicCounts {
		inputs = append(inputs, p.Weights, p.Config.Search, p.ForcedK, p.LeaveOneOut, force.MaxPieceWords)
	}
	counts, err := do(p, forceStage, inputs, func() (forcedCounts, error) { return p.countRules(ctx, extraction, inputs) })
	if err != nil {
		return err
	}
	p.noteSkips(forceStage, counts.Skips)
	if p.note(forceStage, "%v", counts.Tally); counts.Parsed == 0 {
		return errors.New("forced decoding found no pair that the grammar can parse")
	}
	entry := &p.Config.Grammars[0]
	g, err := do(p, reestimateStage, []any{entry.File, counts.Files, p.Combine, p.CombineWeight}, func() (grammarFile, error) {
		return p.reestimate(ctx, entry.File, counts.Files)
	})
	if err != nil {
		return err
	}
	p.note(reestimateStage, "%d of %d rules remain", g.Rules, p.Report.Rules)
	if entry.File, p.Report.Rules = g.File, g.Rules; p.Combine == force.AddFeatures {
		maps.Copy(p.Weights, model.Weights{force.LogPRecountedSourceGivenTarget: 0, force.LogPRecountedTargetGivenSource: 0, force.NotRecounted: 0})
	}
	return p.tuneWeights(ctx)
}

func (p *pipeline) countRules(ctx context.Context, extraction, inputs []any) (counts forcedCounts, err error) {
	pairs, sources, err := p.forcedPairs()
	if err != nil {
		return counts, err
	}
	if p.InDomain == "" {
		sources = nil // every rule applies to some pair
	}
	options, quiet := p.extractOptions(), *p
	options.Counts, quiet.Progress = true, nil
	extractor, err := quiet.loadExtractor(ctx, options, sources)
	if err != nil {
		return counts, err
	}
	if p.HeuristicCounts {
		return p.countInBatches(ctx, force.NewHeuristicCounter(extractor.Extractor, p.Threads), pairs, inputs)
	}
	extractor.resources = p.Resources // which has news of shards to tell
	// The model's own grammar has no counts, and may be filtered to other sentences.
	g, err := checkpoint(p, "counted", extraction, func() (grammarFile, error) {
		return compileRules(ctx, extractor, p.store.Draft(), p.storage(), true)
	})
	if err != nil {
		return counts, err
	}
	counted := p.Trained
	counted.Config.Grammars = []model.Grammar{{File: g.File, MaxSpan: max(p.MaxSpan, 0)}}
	key, err := stage.NewKey(forceStage, inputs...)
	if err != nil {
		return counts, err
	}
	spec := countSpec{extractor.origin, modelSpec{p.store.Dir, counted.Config, p.Weights}, p.Forcing, key.String()}
	return spec.run(ctx, p, extractor)
}

func (c *forcedCounts) add(other forcedCounts) {
	c.Files = append(c.Files, other.Files...)
	c.Merge(other.Summary)
}

func (p *pipeline) useCounter(m *stele.Model, extractor *extract.Extractor, use func(*force.Counter) error) error {
	text, err := p.loadAligned()
	if err != nil {
		return err
	}
	forcer, err := force.New(m, "")
	if err != nil {
		return err
	}
	counter, err := force.NewCounter(forcer, text, extractor, force.CountOptions{K: p.ForcedK, LeaveOneOut: p.LeaveOneOut, Threads: p.Threads})
	if err == nil {
		err = use(counter)
	}
	return errors.Join(err, forcer.Close())
}

func (p *pipeline) countInBatches(ctx context.Context, counter *force.Counter, pairs []int, inputs []any) (all forcedCounts, err error) {
	progress := p.progress(forceStage, 0, 1)
	for first := 0; first < len(pairs); first += forcedBatch {
		batch, err := checkpoint(p, "batch", []any{inputs, first}, func() (forcedCounts, error) {
			counts, err := counter.Count(ctx, pairs[first:min(first+forcedBatch, len(pairs))], func(done int) {
				progress(float64(first+done) / float64(len(pairs)))
			})
			if err != nil {
				return forcedCounts{}, err
			}
			file, err := p.store.Draft().Add("counts", counts.Write)
			return forcedCounts{[]string{file}, counts.Summary}, err
		})
		if err != nil {
			return all, err
		}
		all.add(batch)
	}
	return all, nil
}

// checkpoint is do for a part of a stage, which is not reported by itself.
func checkpoint[Result any](p *pipeline, name string, inputs []any, work func() (Result, error)) (result Result, err error) {
	key, err := stage.NewKey(name, inputs...)
	if err == nil {
		result, _, err = stage.Do(p.store, key, work)
	}
	return result, err
}

// addCounted is compile.AddSorted into the store, with a count of the rules.
func (p *pipeline) addCounted(ctx context.Context, produce func(add func(*grammar.Rule) error) (*grammar.Names, error)) (g grammarFile, err error) {
	g.File, err = compile.AddSorted(ctx, p.store.Draft(), p.storage(), func(add func(*grammar.Rule) error) (*grammar.Names, error) {
		return produce(func(r *grammar.Rule) error { g.Rules++; return add(r) })
	})
	return g, err
}

func (p *pipeline) reestimate(ctx context.Context, file string, batches []string) (_ grammarFile, err error) {
	var paths []string
	for _, name := range batches {
		paths = append(paths, p.store.Path(name))
	}
	counts, err := force.ReadCounts(paths...)
	if err != nil {
		return grammarFile{}, err
	}
	heuristic, err := grammar.Open(p.store.Path(file))
	if err != nil {
		return grammarFile{}, err
	}
	defer func() { err = errors.Join(err, heuristic.Close()) }()
	return p.addCounted(ctx, func(add func(*grammar.Rule) error) (*grammar.Names, error) {
		return counts.Reestimate(ctx, heuristic, p.Combine, p.CombineWeight, add)
	})
}
