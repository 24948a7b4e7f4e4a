package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/stele-mt/stele/train/internal/pairing"
)

// ErrNotParallel is the cause of the error for text whose two sides do not translate each other.
var ErrNotParallel = errors.New("the two sides do not translate each other")

const mismatchOverride = "--allow-mismatch trains on it as it is"

func (d *Data) corpusName() string { return cmp.Or(d.Corpus, d.Source+" and "+d.Target) }

// adviceOnSides says what to do if the two sides are not the ones that were meant.
func (d *Data) adviceOnSides() string {
	if d.Corpus != "" {
		return "name the source and target columns, as in --columns 2,3"
	}
	return "check that the right files are given"
}

// checkIDs refuses raw text that has ids as one side. A model of characters may well learn to spell numbers.
func (d *Data) checkIDs(source, target []string) error {
	var side Side
	switch {
	case d.AllowMismatch || d.Characters == BothSides:
		return nil
	case d.Characters != SourceSide && pairing.AreIDs(source, target):
		side = SourceSide
	case d.Characters != TargetSide && pairing.AreIDs(target, source):
		side = TargetSide
	default:
		return nil
	}
	return fmt.Errorf("%s: %w: the %s looks like a column of ids; %s; %s", d.corpusName(), ErrNotParallel, side, d.adviceOnSides(), mismatchOverride)
}

// checkPairs refuses tokenised text of which a large part is paired wrongly, and warns of a small part.
func (p *pipeline) checkPairs(ctx context.Context, name, advice string, source, target []string) error {
	const largeShare = 0.1
	if p.AllowMismatch {
		return nil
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
		return fmt.Errorf("%s: %w%s: %s; %s", name, ErrNotParallel, where, cause, mismatchOverride)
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
	err := p.checkPairs(ctx, p.corpusName(), p.adviceOnSides(), source, target)
	if err != nil || p.DevSource == "" {
		return err
	}
	return p.checkPairs(ctx, p.DevSource+" and "+p.DevTargets[0], "check that the right files are given", dev.Source, dev.References[0])
}
