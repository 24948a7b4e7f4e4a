package train

import (
	"cmp"
	"errors"
	"fmt"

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
	o.Indicators, o.Pruning = true, extract.DefaultPruning(p.corpus.Summary.SourceWords)
	if p.TableLimit < 0 {
		o.Pruning.Limit = 0
	} else {
		o.Pruning.Limit = max(o.Pruning.Limit, p.TableLimit) // the decoder will try this many
	}
	return o
}
