package train

import (
	"context"
	"fmt"

	"github.com/stele-mt/stele/internal/disk"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/extract"
)

// What a word of the corpus, and a rule on its way into a grammar, typically take of the disk.
const (
	linkBytesPerWord = 5
	lmBytesPerWord   = 4
	writingRuleBytes = 60
)

func checkDisk(dir, work string, bytes int64) error {
	if err := disk.Check(dir, bytes); err != nil {
		return fmt.Errorf("too little disk for %s: %w; make room, or work on a larger disk", work, err)
	}
	return nil
}

// grammarBytes is the most that extracting and compiling a grammar take at one time.
func grammarBytes(needs extract.Needs) int64 {
	return needs.Merged + max(needs.Records, needs.Rules*writingRuleBytes)
}

// checkDiskForTraining makes a low guess from the size of the corpus, so that a
// job which cannot end stops before its first long stage.
func (p *pipeline) checkDiskForTraining() error {
	s := p.corpus.Summary
	bytes := int64(s.SourceWords) * linkBytesPerWord
	if len(p.LMs) == 0 {
		bytes += int64(s.TargetWords) * lmBytesPerWord
	}
	// Few spans have a label from a tree, and few rules pass a filter.
	if p.System != model.HRSCFG && p.System != syntaxSystem && len(p.Filters) == 0 {
		options := p.withResources(extraction{options: p.withPruning(p.extractOptions())})
		bytes += grammarBytes(options.Needs(options.FewestOccurrences(s.SourceWords)))
	}
	return checkDisk(p.store.Dir, "training", bytes)
}

// checkDisk estimates from a sample of the corpus. bytes says what the needs come to.
func (e *extractor) checkDisk(ctx context.Context, dir string, bytes func(extract.Needs) int64) error {
	needs, err := e.Needs(ctx)
	if err != nil {
		return err
	}
	return checkDisk(dir, "extraction", bytes(needs))
}
