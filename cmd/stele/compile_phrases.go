package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/model"
)

// phraseTableFlags are the flags of compile that only a phrase-based model has.
type phraseTableFlags struct {
	reorderings, types []string
	distortionLimit    int
}

func (f *phraseTableFlags) add(cmd *cobra.Command) {
	heading(cmd, "Phrase tables")
	flags := cmd.Flags()
	flags.StringArrayVar(&f.reorderings, "reordering-table", nil, "Moses `FILE` of lexicalised reordering for the phrase tables; repeat for several")
	flags.StringSliceVar(&f.types, "reordering-type", []string{model.DefaultReorderingType}, "Moses's name for the `TYPE` of each reordering table")
	flags.IntVar(&f.distortionLimit, "distortion-limit", model.DefaultDistortionLimit, "longest jump of a phrase-based model; 0 keeps the order, -1 allows any")
}

func (f *phraseTableFlags) apply(cmd *cobra.Command, sources *compile.Sources, config *model.Config) error {
	if slices.ContainsFunc(sources.Tables, func(t compile.Table) bool { return t.Dialect != grammar.MosesPhrase }) {
		if len(f.reorderings) > 0 || cmd.Flags().Changed("distortion-limit") {
			return errors.New("--reordering-table and --distortion-limit need every table to have --format moses-phrase")
		}
		return nil
	}
	if f.distortionLimit < model.AnyDistortion {
		return errors.New("--distortion-limit must be at least 0, or -1 for none")
	}
	if len(f.types) > 1 && len(f.types) != len(f.reorderings) {
		return fmt.Errorf("there are %d reordering tables: give --reordering-type once, or once for each", len(f.reorderings))
	}
	search := config.Search
	*config = model.NewPhraseConfig()
	config.Search, config.Phrases.DistortionLimit = search, f.distortionLimit
	for i, path := range f.reorderings {
		reordering := compile.ReorderingTable{Path: path, Name: fmt.Sprint("LexicalReordering", i), Type: forTable(f.types, i)}
		for t := range sources.Tables {
			sources.Tables[t].Reorderings = append(sources.Tables[t].Reorderings, reordering)
		}
	}
	return nil
}
