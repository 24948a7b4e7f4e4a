package train

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/extract"
)

// Pruning names a way to prune the rules.
type Pruning string

const (
	// PruneCounts drops rare rules as extract.DefaultPruning does, and adds the count features.
	PruneCounts Pruning = "counts"
	// PruneNone keeps every rule.
	PruneNone Pruning = "none"
)

const (
	// charactersPerWord lets a model of characters be pruned as one of words would be.
	charactersPerWord = 5
	// Most occurrences of rules come from the longest phrase pairs. In a corpus of hugeCorpus
	// source words, shorter ones give the same rules often enough, in less than half the time.
	hugeCorpus          = 20_000_000
	hugeCorpusMaxPhrase = 7
)

// completePruning prunes unless the job needs every rule.
func (j *Job) completePruning() error {
	if j.Forced {
		j.Prune = cmp.Or(j.Prune, PruneNone)
	}
	j.Prune = cmp.Or(j.Prune, PruneCounts)
	switch {
	case j.Prune != PruneCounts && j.Prune != PruneNone:
		return fmt.Errorf("unknown pruning %q: want %s or %s", j.Prune, PruneCounts, PruneNone)
	case j.Prune != PruneNone && j.Forced:
		return errors.New("--forced learns from every rule: leave out --prune")
	}
	return nil
}

// withPruning adds the job's pruning to the options of an extraction from its corpus.
func (p *pipeline) withPruning(o extract.Options) extract.Options {
	if p.Prune == PruneNone {
		return o
	}
	words, phraseScale := p.corpus.Summary.SourceWords, 1
	if p.Characters.has(SourceSide) {
		words, phraseScale = words/charactersPerWord, charactersPerWord
	}
	o.Indicators, o.Pruning = true, extract.DefaultPruning(p.corpus.Summary.Pairs, words)
	o.Pruning.ShortPhrase *= phraseScale
	o.Pruning.ShortPair *= phraseScale
	if words >= hugeCorpus && p.MaxPhrase == 0 && p.System == model.Hiero {
		o.MaxSpan = hugeCorpusMaxPhrase
	}
	if p.TableLimit < 0 || o.Pruning.Limit == 0 {
		o.Pruning.Limit = 0
	} else {
		o.Pruning.Limit = max(o.Pruning.Limit, p.TableLimit) // the decoder will try this many
	}
	return o
}
