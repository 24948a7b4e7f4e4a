package corpus

import (
	"github.com/stele-mt/stele/internal/textio"
)

// Parallel is a text and its translation, sentence by sentence. A pair with an
// empty side keeps its place, so that indices stay in step with line numbers:
// those who read the corpus skip it.
type Parallel struct {
	Source, Target *Text
	// Links holds each pair's word alignment, sorted by source and then target
	// position, without repeats. It is nil until the corpus is aligned.
	Links [][]Link
}

// ReadParallel reads two tokenised, line-aligned files.
func ReadParallel(sourcePath, targetPath string) (*Parallel, error) {
	source, err := ReadText(sourcePath)
	if err != nil {
		return nil, err
	}
	target, err := ReadText(targetPath)
	if err != nil {
		return nil, err
	}
	if err := textio.CheckAligned(sourcePath, source.Len(), targetPath, target.Len()); err != nil {
		return nil, err
	}
	return &Parallel{Source: source, Target: target}, nil
}

// Len returns the number of sentence pairs.
func (p *Parallel) Len() int { return p.Source.Len() }

// HasEmptySide reports whether either sentence of pair i has no words.
func (p *Parallel) HasEmptySide(i int) bool {
	return len(p.Source.Sentence(i)) == 0 || len(p.Target.Sentence(i)) == 0
}
