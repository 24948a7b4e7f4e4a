package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/model"
)

// factorLists is a flag that takes a list such as 0,2 each time that it is given.
type factorLists []model.FactorList

func (l *factorLists) String() string { return "" }

func (l *factorLists) Type() string { return "LIST" }

func (l *factorLists) Set(text string) error {
	var list model.FactorList
	for field := range strings.SplitSeq(text, ",") {
		factor, err := strconv.Atoi(field)
		if err != nil || factor < 0 {
			return errors.New("want factors counted from 0, such as 0,2")
		}
		list = append(list, factor)
	}
	*l = append(*l, list)
	return nil
}

// factorFlags are the flags of compile for factored words and back-off.
type factorFlags struct {
	input                 int
	sources, targets      factorLists
	output, lms, backoffs []int
}

func (f *factorFlags) add(cmd *cobra.Command) {
	heading(cmd, "Factors and back-off")
	flags := cmd.Flags()
	flags.IntVar(&f.input, "input-factors", 0, "each input word has `N` factors, as word|lemma|tag has 3")
	flags.Var(&f.sources, "source-factors", "the input factors that a table's source words spell, such as 0,2 (default 0)")
	flags.Var(&f.targets, "target-factors", "the factors that a table's target words spell (default 0)")
	flags.IntSliceVar(&f.output, "output-factors", nil, "`LIST` of the target factors to print (default 0)")
	flags.IntSliceVar(&f.lms, "lm-factor", nil, "`LIST` of the target factor that each language model scores (default 0)")
	flags.IntSliceVar(&f.backoffs, "backoff", nil, "use a table only for spans of up to `N` words that earlier tables lack; 0 is always")
}

func (f *factorFlags) apply(sources *compile.Sources, config *model.Config) error {
	for _, count := range []int{len(f.sources), len(f.targets), len(f.backoffs)} {
		if count > 1 && count != len(sources.Tables) {
			return fmt.Errorf("there are %d tables: give --source-factors, --target-factors and --backoff once, or once for each", len(sources.Tables))
		}
	}
	if len(f.lms) > 0 && len(f.lms) != len(sources.LMs) {
		return fmt.Errorf("there are %d language models: give --lm-factor once for each", len(sources.LMs))
	}
	if slices.ContainsFunc(f.backoffs, func(n int) bool { return n < 0 }) {
		return errors.New("--backoff cannot be negative")
	}
	if f.input != 0 {
		config.Factors = &model.Factors{Input: f.input, Output: f.output}
	} else if len(f.sources)+len(f.targets)+len(f.output)+len(f.lms) > 0 {
		return errors.New("a model with factors needs --input-factors")
	}
	for _, factor := range f.lms {
		sources.LMEntries = append(sources.LMEntries, model.LM{Factor: factor})
	}
	for i := range sources.Tables {
		t := &sources.Tables[i]
		t.SourceFactors, t.TargetFactors, t.Backoff = forTable(f.sources, i), forTable(f.targets, i), forTable(f.backoffs, i)
	}
	return nil
}
