package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train"
)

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
