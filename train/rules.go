package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/extract"
	"github.com/stele-mt/stele/train/label"
)

// Extraction names a set of extraction settings.
type Extraction string

// The settings of extract.Moses, which are the default, and of extract.Chiang.
const (
	Moses  Extraction = "moses"
	Chiang Extraction = "chiang"
)

// Rules says which rules are extracted, and how they are labelled.
type Rules struct {
	Extraction Extraction `toml:"extraction,omitempty"`
	// These override the limits of Extraction: see extract.Options.
	MaxPhrase  int `toml:"max-phrase,omitempty"`
	MaxSymbols int `toml:"max-symbols,omitempty"`
	MaxGaps    int `toml:"max-gaps,omitempty"` // NoGaps gives phrase pairs
	MinGap     int `toml:"min-gap,omitempty"`
	// Prune is for Train and Build. ExtractModel and ExtractTable keep every rule.
	Prune Pruning `toml:"prune,omitempty"`

	// Labels is a spec of package label.
	Labels string      `toml:"labels,omitempty"`
	Match  model.Match `toml:"match,omitempty"`
	// The rest are those of label.Options.
	Chains              label.Chains    `toml:"chains,omitempty"`
	DoubleConcatenation bool            `toml:"double-concatenation,omitempty"`
	Classes             int             `toml:"classes,omitempty"`
	SizeAware           bool            `toml:"size-aware,omitempty"`
	MergeDiscontinuous  bool            `toml:"merge-discontinuous,omitempty"`
	Binarize            label.Direction `toml:"binarize,omitempty"`
	Relax               int             `toml:"relax,omitempty"`
}

// NoGaps, as MaxGaps, allows none.
const NoGaps = -1

// completeRules checks the Rules, and gives labelled ones the matching that is the system's default.
func (j *Job) completeRules(match model.Match) error {
	if j.Extraction = cmp.Or(j.Extraction, Moses); j.Extraction != Moses && j.Extraction != Chiang {
		return fmt.Errorf("unknown extraction settings %q: want %s or %s", j.Extraction, Moses, Chiang)
	}
	if j.Labels == label.None {
		match = model.Strict
	}
	if j.Match = cmp.Or(j.Match, match); j.Labels == label.None && j.Match != model.Strict {
		return cmp.Or(j.Match.Validate(), fmt.Errorf("--match %s needs --labels", j.Match))
	}
	options := j.extractOptions()
	return cmp.Or(j.Match.Validate(), j.completePruning(), options.Check(), label.Check(j.Labels, j.labelOptions()))
}

func (r *Rules) extractOptions() extract.Options {
	o := extract.Moses()
	if r.Extraction == Chiang {
		o = extract.Chiang()
	}
	o.MaxSpan, o.MaxSourceSymbols = cmp.Or(r.MaxPhrase, o.MaxSpan), cmp.Or(r.MaxSymbols, o.MaxSourceSymbols)
	o.MaxGaps, o.MinGapWords = cmp.Or(r.MaxGaps, o.MaxGaps), cmp.Or(r.MinGap, o.MinGapWords)
	if r.MaxGaps == NoGaps {
		o.MaxGaps, o.MaxSourceSymbols = 0, cmp.Or(r.MaxSymbols, o.MaxSpan)
	}
	switch {
	case r.Match == model.Preference:
		o.Mode = extract.Preference
	case r.Match == model.Strict && r.Labels != label.None:
		o.Mode = extract.Strict
	}
	return o
}

func (j *Job) labelOptions() label.Options {
	return label.Options{
		TargetTrees: j.TargetTrees, TargetTags: j.TargetTags, IgnoreCase: !j.Tokenized,
		Chains: j.Chains, DoubleConcatenation: j.DoubleConcatenation, Classes: j.Classes, SizeAware: j.SizeAware,
		MergeDiscontinuous: j.MergeDiscontinuous, Binarize: j.Binarize, Relax: j.Relax, Threads: j.Threads,
	}
}

// extraction is all that rules are extracted from.
type extraction struct {
	options extract.Options
	text    *corpus.Parallel
	// annotated is the whole target side, if text lacks some of it. Trees and tags match
	// it, and classes that are induced from it are the same whatever text lacks.
	annotated *corpus.Text
	input     []string // all that the rules have to translate, or nil for anything
	scratch   string
}

// newExtractor labels the corpus as the job says, and readies the extraction.
func (j *Job) newExtractor(ctx context.Context, e extraction) (*extract.Extractor, error) {
	labelOptions, labelled := j.labelOptions(), *e.text
	labelOptions.MaxSpan, labelled.Target = e.options.MaxSpan, cmp.Or(e.annotated, e.text.Target)
	var err error
	if e.options.Labeler, err = label.New(ctx, cmp.Or(j.Labels, label.None), &labelled, labelOptions); err != nil {
		return nil, err
	}
	return extract.New(e.text, j.withResources(e))
}

// withResources returns the extraction's options with its filter and the job's resources.
func (j *Job) withResources(e extraction) extract.Options {
	if e.input != nil {
		sentences := make([][]string, len(e.input))
		for i, line := range e.input {
			sentences[i] = textio.Fields(line)
		}
		e.options.Filter = grammar.NewFilter(sentences, e.text.Source.Vocabulary, max(j.MaxSpan, 0))
	}
	// The other half is for the corpus, the writer and the collector's slack.
	e.options.Threads, e.options.Memory, e.options.TempDir = j.Threads, j.Memory/2, e.scratch
	e.options.Progress = j.progress(extractStage, 0, 1)
	return e.options
}

const extractStage = "extract"

// grammarFile is a compiled grammar.
type grammarFile struct {
	File string
	extract.Stats
}

// checkRules refuses a corpus that gives no rules. A filter may rightly leave none.
func checkRules(stats extract.Stats, filtered bool) error {
	if stats.Rules == 0 && !filtered {
		return errors.New("the corpus and its word links give no rules")
	}
	return nil
}

func compileRules(ctx context.Context, extractor *extractor, draft *model.Draft, options compile.Options, filtered bool) (g grammarFile, err error) {
	if err := extractor.checkDisk(ctx, draft.Dir, grammarBytes); err != nil {
		return g, err
	}
	g.File, err = compile.AddSorted(ctx, draft, options, func(add func(*grammar.Rule) error) (*grammar.Names, error) {
		g.Stats, err = extractor.Run(ctx, add)
		return extractor.Names(), cmp.Or(err, checkRules(g.Stats, filtered))
	})
	return g, err
}

// extractGrammar adds the grammar that the job's Rules describe.
func (p *pipeline) extractGrammar(ctx context.Context) error {
	return p.addExtracted(ctx, p.extractOptions())
}

// addExtracted adds a grammar that is extracted with the given options, and labelled and pruned as the job says.
func (p *pipeline) addExtracted(ctx context.Context, options extract.Options) error {
	options = p.withPruning(options)
	annotations, err := p.annotations()
	if err != nil {
		return err
	}
	input, err := p.filterInput()
	if err != nil {
		return err
	}
	inputs := []any{p.corpus.Whole, p.corpus.Training, p.links, annotations, p.Rules, fmt.Sprintf("%v", options), p.storage().Step}
	if input != nil {
		inputs = append(inputs, input, p.MaxSpan)
	}
	g, err := do(p, extractStage, inputs, func() (grammarFile, error) {
		extractor, err := p.loadExtractor(ctx, options, input)
		if err != nil {
			return grammarFile{}, err
		}
		return compileRules(ctx, extractor, p.store.Draft(), p.storage(), input != nil)
	})
	p.addGrammar(g, options)
	return err
}

// annotations stands for the trees and tags that the labels use.
func (p *pipeline) annotations() ([]string, error) {
	if cmp.Or(p.Labels, label.None) == label.None || p.TargetTrees+p.TargetTags == "" {
		return nil, nil
	}
	return p.store.Fingerprints(p.TargetTrees, p.TargetTags)
}

// loadExtractor reads the aligned corpus, and readies an extraction from it.
func (p *pipeline) loadExtractor(ctx context.Context, options extract.Options, input []string) (*extractor, error) {
	x, err := p.beginExtractor(origin{Store: p.store.Dir, Corpus: p.corpus, Links: p.links, Options: options, Input: input})
	if err != nil {
		return nil, err
	}
	text, err := p.loadAligned()
	if err != nil {
		return nil, err
	}
	e := extraction{options: options, text: text, input: input, scratch: p.store.Dir}
	if cmp.Or(p.Labels, label.None) != label.None && p.corpus.Whole != p.corpus.Training {
		if e.annotated, err = p.loadText(p.corpus.Whole.Target); err != nil {
			return nil, err
		}
	}
	x.Extractor, err = p.newExtractor(ctx, e)
	return x, err
}

func (p *pipeline) addGrammar(g grammarFile, options extract.Options) {
	p.Config.Grammars = append(p.Config.Grammars, model.Grammar{File: g.File, MaxSpan: max(p.MaxSpan, 0)})
	p.Report.Rules += g.Rules
	p.addScores(options.Scores())
}
