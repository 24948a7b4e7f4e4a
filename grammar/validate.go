package grammar

import (
	"errors"
	"fmt"
	"slices"
)

// Validate returns what is wrong with a rule, if anything.
func (r *Rule) Validate() error {
	if len(r.Source) == 0 {
		return errors.New("the source side is empty")
	}
	if n := max(len(r.Source), len(r.Target)); n > MaxSymbols {
		return fmt.Errorf("a side has %d symbols; the limit is %d", n, MaxSymbols)
	}
	if err := r.validateGaps(); err != nil {
		return err
	}
	for _, link := range r.Links {
		if int(link.Source) >= len(r.Source) || int(link.Target) >= len(r.Target) {
			return fmt.Errorf("link %d-%d lies outside the rule", link.Source, link.Target)
		}
		if r.Source[link.Source].IsGap() || r.Target[link.Target].IsGap() {
			return fmt.Errorf("link %d-%d touches a gap", link.Source, link.Target)
		}
	}
	return r.validateGoal()
}

func (r *Rule) validateGaps() error {
	gaps := 0
	for _, s := range r.Source {
		if s.IsGap() {
			gaps++
		}
	}
	if gaps != len(r.Gaps) {
		return fmt.Errorf("the source side has %d gaps but %d labels", gaps, len(r.Gaps))
	}
	var seen [MaxSymbols/64 + 1]uint64
	for _, s := range r.Target {
		if !s.IsGap() {
			continue
		}
		k := s.GapIndex()
		if k >= gaps {
			return fmt.Errorf("the target side uses gap %d, but the source side has %d", k+1, gaps)
		}
		if seen[k/64]>>(k%64)&1 != 0 {
			return fmt.Errorf("the target side uses gap %d twice", k+1)
		}
		seen[k/64] |= 1 << (k % 64)
	}
	for k := range gaps {
		if seen[k/64]>>(k%64)&1 == 0 {
			return fmt.Errorf("the target side does not use gap %d", k+1)
		}
	}
	return nil
}

// validateGoal holds goal rules to building the sentence from left to right.
func (r *Rule) validateGoal() error {
	if r.LHS != Goal {
		if slices.Contains(r.Gaps, Goal) {
			return errors.New("only a rule for the goal label may have a gap with that label")
		}
		return nil
	}
	first, last := r.Source[0], r.Source[len(r.Source)-1]
	opens := first == Begin || first == Gap(0) && r.Gaps[0] == Goal
	if !opens || len(r.Target) == 0 || r.Target[0] != first || len(r.Gaps) > 1 && slices.Contains(r.Gaps[1:], Goal) ||
		len(r.Gaps) > 0 && first == Begin && r.Gaps[0] == Goal {
		return errors.New("a rule for the goal label must start, on both sides, with <s> or with its only goal gap")
	}
	if (last == End) != (r.Target[len(r.Target)-1] == End) {
		return errors.New("a rule for the goal label must end in </s> on both sides or on neither")
	}
	if len(r.Source) == 1 && first != Begin {
		return errors.New("a rule for the goal label must cover more than its goal gap")
	}
	return nil
}
