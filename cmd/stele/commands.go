package main

import "github.com/spf13/cobra"

func commands() []*cobra.Command {
	return []*cobra.Command{
		compileCommand(),
		decodeCommand(),
		inspectCommand(),
		exportCommand(),
		rankCommand(),
		trainCommand(),
		lmCommand(),
		scoreCommand(),
		forceCommand(),
	}
}
