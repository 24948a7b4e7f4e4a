package main

import (
	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
)

// inputFlags are the flags for input that is more than words.
type inputFlags struct{ glossary string }

func (f *inputFlags) add(cmd *cobra.Command, o *stele.Options) {
	flags := cmd.Flags()
	flags.StringVar(&f.glossary, "glossary", "", "`FILE` of terms that the output must use: a source, a tab and a target on each line")
	flags.StringVar((*string)(&o.Input.Markup), "xml-input", "", "read Moses's markup, in the `MODE` exclusive, constraint, inclusive or ignore; pass-through reads none (default: as the model says)")
	flags.BoolVar(&o.Input.Lattices, "lattices", false, "read each line as a lattice in Python Lattice Format")
	flags.BoolVar(&o.Input.Segments, "segments", false, `read lines of the form <seg id="7"> text </seg>`)
	flags.BoolVar(&o.Input.GrammarFiles, "segment-grammars", false, `as --segments, and read the files that <seg grammar="FILE"> names`)
}

func (f *inputFlags) apply(o *stele.Options) (err error) {
	if f.glossary != "" {
		o.Glossary, err = stele.ReadGlossary(f.glossary)
	}
	return err
}
