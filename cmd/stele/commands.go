package main

import "github.com/spf13/cobra"

func commands() []*cobra.Command {
	return []*cobra.Command{
		demoCommand(),
		compileCommand(),
		importCommand(),
		decodeCommand(),
		mosesCommand(),
		inspectCommand(),
		exportCommand(),
		rankCommand(),
		trainCommand(),
		alignCommand(),
		extractCommand(),
		tuneCommand(),
		experimentCommand(),
		lmCommand(),
		scoreCommand(),
		forceCommand(),
		serveCommand(),
		shardCommand(),
	}
}
