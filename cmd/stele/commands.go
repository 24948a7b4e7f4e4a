package main

import "github.com/spf13/cobra"

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "stele COMMAND",
		Short: "Statistical machine translation around a fast hierarchical decoder",
		Long: `Statistical machine translation around a fast hierarchical decoder.

A model is a folder: train, compile or import makes one, and decode or serve
translates with it. For a first look, run 'stele demo'.`,
		Version:               version(),
		SilenceUsage:          true,
		SilenceErrors:         true,
		DisableFlagsInUseLine: true,
	}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Make a model", demoCommand(), trainCommand(), compileCommand(), importCommand())
	group("Translate", decodeCommand(), translateCommand(), mosesCommand(), serveCommand(), forceCommand())
	group("Measure", scoreCommand(), experimentCommand())
	group("Train one stage at a time", alignCommand(), lmCommand(), extractCommand(), tuneCommand())
	group("Look after a model", learnCommand(), inspectCommand(), exportCommand(), rankCommand())
	group("Other", shardCommand())
	root.SetUsageFunc(printUsage)
	root.SetFlagErrorFunc(explainFlagError)
	addCobraCommands(root, "Other")
	return root
}

// addCobraCommands adds help and completion, which by themselves answer an unknown word with success.
func addCobraCommands(root *cobra.Command, group string) {
	root.SetCompletionCommandGroupID(group)
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.Short, cmd.Long = "Print a completion script for bash, zsh, fish or powershell", ""
			onlySubcommands(cmd)
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		}
	}
}
