package train

import (
	"context"
	"errors"
	"fmt"

	"github.com/stele-mt/stele/train/internal/pairing"
)

// ErrNotParallel is the cause of the error for text whose two sides do not translate each other.
var ErrNotParallel = errors.New("the two sides do not translate each other")

// checkPairs refuses tokenised text of which a large part is paired wrongly, and warns of a small part.
// name is what to call the text.
func (p *pipeline) checkPairs(ctx context.Context, name string, source, target []string) error {
	const (
		largeShare = 0.1
		override   = "--allow-mismatch trains on it as it is"
	)
	if p.AllowMismatch {
		return nil
	}
	advice := "check that the right files are given"
	if p.Corpus != "" && name == p.Corpus {
		advice = "name the source and target columns, as in --columns 2,3"
	}
	if pairing.AreIDs(source, target) {
		return fmt.Errorf("%s: %w: the source looks like a column of ids; %s; %s", name, ErrNotParallel, advice, override)
	}
	if pairing.AreIDs(target, source) {
		return fmt.Errorf("%s: %w: the target looks like a column of ids; %s; %s", name, ErrNotParallel, advice, override)
	}
	m, err := pairing.Find(ctx, source, target, p.Threads)
	if m == nil {
		return err
	}
	where := fmt.Sprintf(" from about line %d to about line %d", m.First+1, m.End)
	switch {
	case m.Share == 1:
		where = ""
	case m.End == len(source):
		where = fmt.Sprintf(" from about line %d on", m.First+1)
	}
	cause := "a line may be missing from one side, or the sides may be in different orders"
	switch {
	case m.Offset != 0:
		cause = describeSlip(m.Offset)
	case m.Share == 1:
		cause += "; " + advice
	}
	if m.Share >= largeShare || m.Offset != 0 && m.End == len(source) {
		return fmt.Errorf("%s: %w%s: %s; %s", name, ErrNotParallel, where, cause, override)
	}
	p.note(corpusStage, "warning: %s: %v%s: %s", name, ErrNotParallel, where, cause)
	return nil
}

func describeSlip(offset int) string {
	lines, direction := "a line", "below"
	if offset < 0 {
		offset, direction = -offset, "above"
	}
	if offset > 1 {
		lines = fmt.Sprint(offset, " lines")
	}
	return fmt.Sprintf("they are off by %s, with each translation %s its source; look for a missing, split or extra line", lines, direction)
}

// checkCorpus is checkPairs for the corpus, and for a dev set that the user gave.
func (p *pipeline) checkCorpus(ctx context.Context, source, target []string, dev Set) error {
	name := p.Corpus
	if name == "" {
		name = p.Source + " and " + p.Target
	}
	if err := p.checkPairs(ctx, name, source, target); err != nil || p.DevSource == "" {
		return err
	}
	return p.checkPairs(ctx, p.DevSource+" and "+p.DevTargets[0], dev.Source, dev.References[0])
}
