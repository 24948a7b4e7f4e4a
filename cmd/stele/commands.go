package main

import "github.com/spf13/cobra"

func commands() []*cobra.Command {
	return []*cobra.Command{
		// One line for each command.
		lmCommand(),
		scoreCommand(),
	}
}
