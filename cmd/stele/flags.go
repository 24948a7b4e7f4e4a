package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

// byteSize is a flag value such as 4GB or 512MiB.
type byteSize int64

func (b *byteSize) String() string {
	if *b == 0 {
		return "" // no limit, for which help shows no default
	}
	return humanize.Bytes(uint64(*b))
}

func (b *byteSize) Type() string { return "SIZE" }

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

// natural is a flag value that cannot be negative.
type natural int

func (n *natural) String() string { return strconv.Itoa(int(*n)) }

func (n *natural) Type() string { return "uint" }

func (n *natural) Set(text string) error {
	value, err := strconv.ParseUint(text, 10, 31)
	*n = natural(value)
	return err
}

func addThreadsFlag(cmd *cobra.Command, threads *int) {
	cmd.Flags().Var((*natural)(threads), "threads", "threads to run on; results do not depend on it (default: all cores)")
}

// prepareFile makes the folder of an output file, if one is named, so that a bad name fails before the work.
// The file must not be one of the inputs, standard input, or a part of a model.
func prepareFile(path string, inputs ...string) error {
	if err := model.CheckOutput(path); err != nil {
		return err
	}
	if out, err := os.Stat(path); err == nil {
		same := func(in os.FileInfo, err error) bool { return err == nil && os.SameFile(in, out) }
		switch {
		case out.IsDir():
			return fmt.Errorf("%s is a folder: name a file to write", path)
		case out.Mode().IsRegular() && (same(os.Stdin.Stat()) || slices.ContainsFunc(inputs, func(in string) bool { return same(os.Stat(in)) })):
			return fmt.Errorf("%s is an input too: name another file to write", path)
		}
	}
	return os.MkdirAll(filepath.Dir(path), 0o777)
}

// cacheFolder returns the folder for what can be made again if it is lost.
func cacheFolder() (string, error) {
	if dir := os.Getenv("STELE_CACHE"); dir != "" {
		return dir, nil
	}
	root, err := os.UserCacheDir()
	return filepath.Join(root, "stele"), err
}

func standardInput(cmd *cobra.Command) *textio.Lines {
	return textio.NewLines(cmd.InOrStdin(), "standard input")
}

// note tells the user something on standard error.
func note(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrf("stele: "+format+"\n", args...)
}
