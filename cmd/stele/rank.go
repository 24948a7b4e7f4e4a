package main

import (
	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/compile"
)

func rankCommand() *cobra.Command {
	var threads int
	cmd := &cobra.Command{
		Use:   "rank MODEL",
		Short: "Store the order of the rules after editing a model's weights",
		Long: `Store the order of the rules under the model's current weights.

Decoding gives the same translations without this, but has to rank the rules as
it goes. compile, tune and train do it themselves.`,
		Example: `  stele rank model`,
		Args:    arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return compile.Reweigh(cmd.Context(), args[0], nil, threads)
		},
	}
	addThreadsFlag(cmd, &threads)
	return cmd
}
