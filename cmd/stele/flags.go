package main

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/internal/textio"
)

// byteSize is a flag value such as 4GB or 512MiB.
type byteSize int64

func (b *byteSize) String() string { return humanize.Bytes(uint64(*b)) }

func (b *byteSize) Type() string { return "size" }

func (b *byteSize) Set(text string) error {
	const least, most = 1_000_000, 1 << 50
	size, err := humanize.ParseBytes(text)
	if err != nil || size < least || size > most {
		return fmt.Errorf("want a size of at least 1MB, such as 4GB or 512MB")
	}
	*b = byteSize(size)
	return nil
}

func addMemoryFlag(cmd *cobra.Command, bytes *int64, preset int64) {
	*bytes = preset
	cmd.Flags().Var((*byteSize)(bytes), "memory", "memory to work in; the rest spills to disk")
}

func addThreadsFlag(cmd *cobra.Command, threads *int) {
	cmd.Flags().IntVar(threads, "threads", 0, "threads to run on; results do not depend on it (default: all cores)")
}

func require(cmd *cobra.Command, flags ...string) {
	for _, name := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}

func standardInput(cmd *cobra.Command) *textio.Lines {
	return textio.NewLines(cmd.InOrStdin(), "standard input")
}

// note tells the user something on standard error.
func note(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrf("stele: "+format+"\n", args...)
}
