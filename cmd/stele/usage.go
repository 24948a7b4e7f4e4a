package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// arguments accepts one argument for each name.
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("missing %s", strings.Join(names[len(args):], " and "))
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		}
		return nil
	}
}

// onlySubcommands makes a command refuse any word but those of its subcommands.
func onlySubcommands(cmd *cobra.Command) {
	cmd.Use, cmd.DisableFlagsInUseLine = cmd.Name()+" COMMAND", true
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
}

func require(cmd *cobra.Command, flags ...string) {
	for _, name := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}

const excludesKey = "excludes"

// exclude refuses the flag together with any of the others.
func exclude(cmd *cobra.Command, flag string, others ...string) {
	cobra.CheckErr(cmd.Flags().SetAnnotation(flag, excludesKey, others))
}

// checkFlags enforces require and exclude. An empty value, as an unset shell variable gives, is a missing one.
func checkFlags(cmd *cobra.Command) (err error) {
	var missing []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations[cobra.BashCompOneRequiredFlag] != nil && (!flag.Changed || flag.Value.String() == "") {
			missing = append(missing, "--"+flag.Name)
		}
		for _, other := range flag.Annotations[excludesKey] {
			if flag.Changed && cmd.Flags().Changed(other) {
				err = fmt.Errorf("--%s cannot be combined with --%s", flag.Name, other)
			}
		}
	})
	if len(missing) > 0 {
		return fmt.Errorf("missing %s", strings.Join(missing, ", "))
	}
	return err
}

// explainFlagError rewords what pflag says in terms of Go, and suggests a flag for a misspelt one.
func explainFlagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s cannot be %q: %s", invalid.GetFlag().Name, invalid.GetValue(), whyInvalid(invalid))
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	given := "--" + unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		given = "-" + letters
	}
	bare := func(name string) string { return strings.ReplaceAll(name, "-", "") }
	var similar []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if strings.HasPrefix(bare(flag.Name), bare(given)) || strings.HasPrefix(bare(given), bare(flag.Name)) {
			similar = append(similar, "--"+flag.Name)
		}
	})
	if len(similar) > 0 {
		return fmt.Errorf("unknown flag %s; did you mean %s?", given, strings.Join(similar, " or "))
	}
	return fmt.Errorf("unknown flag %s", given)
}

func whyInvalid(err *pflag.InvalidValueError) string {
	switch kind := err.GetFlag().Value.Type(); {
	case errors.Is(err, strconv.ErrRange):
		return "the number is too large"
	case kind == "duration":
		return "want a time with its unit, such as 30s or 2m"
	case kind == "bool":
		return "want no value"
	case kind == "float64":
		return "want a number"
	case strings.HasPrefix(kind, "uint"):
		return "want a whole number from 0"
	case errors.Is(err, strconv.ErrSyntax):
		return "want a whole number"
	}
	return err.Unwrap().Error()
}
