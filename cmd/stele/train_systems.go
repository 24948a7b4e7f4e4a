package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train"
	"github.com/stele-mt/stele/train/force"
	"github.com/stele-mt/stele/train/hrscfg"
)

func addForcingFlags(cmd *cobra.Command, f *train.Forcing) {
	heading(cmd, "Forced decoding")
	flags := cmd.Flags()
	flags.BoolVar(&f.Forced, "forced", false, "after tuning, re-estimate the grammar by forced decoding of the corpus, and tune again")
	flags.IntVar(&f.ForcedK, "forced-k", 0, fmt.Sprintf("count the `K` best derivations of each pair (default %d)", force.DefaultK))
	flags.StringVar((*string)(&f.LeaveOneOut), "leave-one-out", "", "`KIND` of leave-one-out while forcing: length (default), standard or none")
	flags.StringVar(&f.InDomain, "in-domain", "", "force only these `LINES` of the corpus, such as 1-5000,9001-")
	flags.BoolVar(&f.HeuristicCounts, "heuristic-counts", false, "as a control, count the rules of those lines as extraction does, without forcing")
	flags.StringVar((*string)(&f.Combine), "combine", "", "`HOW` the new frequencies join the old: interpolate (default), union (default with --in-domain), replace or features")
	flags.Float64Var(&f.CombineWeight, "combine-weight", 0, fmt.Sprintf("`WEIGHT` of the new frequencies in a union or interpolation (default %v)", force.DefaultWeight))
}

func addHRSCFGFlags(cmd *cobra.Command, j *train.Job) {
	heading(cmd, "HR-SCFG")
	flags := cmd.Flags()
	flags.StringVar(&j.SourceTrees, "source-trees", "", "`FILE` with a parse of each source sentence, for hr-scfg; without it the only label is X")
	flags.StringVar(&j.DevSourceTrees, "dev-source-trees", "", "`FILE` with a parse of each line of --dev-source")
	flags.IntVar(&j.EMParts, "em-parts", 0, fmt.Sprintf("parts of the corpus in the cross-validating EM of hr-scfg (default %d)", hrscfg.DefaultParts))
	flags.IntVar(&j.EMIterations, "em-iterations", 0, fmt.Sprintf("its iterations (default %d)", hrscfg.DefaultIterations))
	flags.Float64Var(&j.MinCount, "min-count", 0, fmt.Sprintf("drop the structural rules whose expected `COUNT` is lower (default %v)", hrscfg.DefaultMinCount))
}

func addRescoringFlags(cmd *cobra.Command, j *train.Job) {
	heading(cmd, "Unknown words and rescoring")
	cmd.Flags().StringVar(&j.UnknownWords, "unknown-words", "", "`WAY` to translate a word with no rule: guess from its stem, its parts or its letters, or copy (default guess)")
	cmd.Flags().StringVar(&j.Rescoring, "rescoring", "", fmt.Sprintf(
		"`MODELS` that judge whole translations: %s, or some of %s (default all, but none for characters, hr-scfg or a tiny corpus)",
		train.NoRescoring, strings.Join(train.RescoringModels(), ",")))
}

func addOrderFlags(cmd *cobra.Command, o *train.Order) {
	heading(cmd, "Phrase and chunk systems")
	cmd.Flags().Func("distortion-limit", fmt.Sprintf(
		"longest jump of the phrase system, in `N` words, or of the chunk system, in chunks; -1 is any (default %d, or 0 with --characters)",
		model.DefaultDistortionLimit), func(text string) error {
		limit, err := strconv.Atoi(text)
		o.DistortionLimit = &limit
		return err
	})
	cmd.Flags().BoolVar(&o.NoReorderingModel, "no-reordering-model", false, "leave lexicalised reordering out of the phrase or chunk system")
}
