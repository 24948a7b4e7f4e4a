package main

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train"
	"github.com/stele-mt/stele/train/label"
	"github.com/stele-mt/stele/train/tune"
)

// The flags of a train.Job default to zero, so that a system or a recipe can tell which were given.

func addAnnotationFlags(cmd *cobra.Command, d *train.Data) {
	heading(cmd, "Data")
	flags := cmd.Flags()
	flags.StringVar(&d.Source, "source", "", "`FILE` of source sentences, one a line")
	flags.StringVar(&d.Target, "target", "", "`FILE` of their translations, line by line")
	flags.StringVar(&d.Alignment, "alignment", "", "`FILE` of word links such as \"0-0 1-2\", a line for each pair")
	flags.StringVar(&d.TargetTrees, "target-trees", "", "`FILE` with a parse of each target sentence: Penn brackets or Moses XML")
	flags.StringVar(&d.TargetTags, "target-tags", "", "`FILE` of the target side as word|TAG text or CoNLL-U, for boundary labels")
	flags.StringArrayVar(&d.LMs, "lm", nil, "ready-made language model `FILE`, ARPA or binary; repeat for several")
	flags.StringArrayVar(&d.Filters, "filter", nil, "keep only the rules that can apply to the input in this `FILE`, or to a dev set; repeat for several")
}

func inputFiles(d train.Data) (files []string) {
	for _, path := range d.Paths() {
		files = append(files, *path)
	}
	return files
}

func addDevFlags(cmd *cobra.Command, d *train.Data) {
	cmd.Flags().StringVar(&d.DevSource, "dev-source", "", "`FILE` of sentences to tune on")
	cmd.Flags().StringArrayVar(&d.DevTargets, "dev-target", nil, "`FILE` of their translations; repeat for several references")
}

func addDataFlags(cmd *cobra.Command, d *train.Data) {
	addAnnotationFlags(cmd, d)
	addDevFlags(cmd, d)
	cmd.Flags().StringVar(&d.InitialWeights, "initial-weights", "", "`FILE` of weights to start tuning from, such as a similar model's")
	flags := cmd.Flags()
	flags.StringVar(&d.Corpus, "corpus", "", "`FILE` of pairs as CSV, TSV, TMX, PO, MO or XLIFF, or a folder of the last three, in place of --source and --target")
	flags.IntSliceVar(&d.Columns, "columns", nil, "the source and target `COLUMNS` of a CSV or TSV file, from 1 (default: as its header says, or 1,2)")
	flags.StringVar(&d.SourceLanguage, "source-language", "", "`CODE` of the source language, such as de; it is stored in the model, and chooses a side of --corpus")
	flags.StringVar(&d.TargetLanguage, "target-language", "", "`CODE` of the target language")
	flags.BoolVar(&d.Tokenized, "tokenized", false, "take words as they come: no tokeniser or truecaser, here or in the model")
	flags.StringVar((*string)(&d.Characters), "characters", "", "make each character a token, on both sides or on one `SIDE`: source or target")
	flags.Lookup("characters").NoOptDefVal = string(train.BothSides)
	flags.BoolVar(&d.AllowMismatch, "allow-mismatch", false, "train even if the two sides do not seem to translate each other")
	flags.StringArrayVar(&d.LMTexts, "lm-text", nil, "`FILE` of more target-language text for the language model; repeat for several")
}

// addRuleFlags adds all but --match and --table-limit, which are search flags too.
func addRuleFlags(cmd *cobra.Command, j *train.Job, defaultLabels string) {
	heading(cmd, "Labels")
	flags := cmd.Flags()
	flags.StringVar(&j.Labels, "labels", "", fmt.Sprintf("`LABELS` of the rules: %s, %s, or two joined by + (default %s)",
		label.None, strings.Join(label.Schemes(), ", "), defaultLabels))
	flags.BoolVar(&j.SparseLabels, "sparse-labels", false, "under soft matching, add a feature for each way to fill a rule")
	flags.StringVar((*string)(&j.Chains), "chains", "", "`PART` of a unary chain that samt names it by: whole (default), top or bottom")
	flags.BoolVar(&j.DoubleConcatenation, "double-concatenation", false, "let samt try A+B+C")
	flags.IntVar(&j.Classes, "classes", 0, fmt.Sprintf("word classes that boundary induces when it has no tags (default %d)", label.DefaultClasses))
	flags.BoolVar(&j.SizeAware, "size-aware", false, "let boundary tell spans of one, two and more words apart")
	flags.BoolVar(&j.MergeDiscontinuous, "merge-discontinuous", false, "give reorder1 one discontinuous label, not two")
	flags.StringVar((*string)(&j.Binarize), "binarize", "", "binarise the trees of syntax labels to this `SIDE`: left or right")
	flags.IntVar(&j.Relax, "relax", 0, "SAMT relaxation `LEVEL` of syntax labels, from 0 to 4")

	heading(cmd, "Rules")
	flags.StringVar((*string)(&j.Extraction), "extraction", "", "whose extraction `SETTINGS` to start from: moses (default) or chiang")
	flags.IntVar(&j.MaxPhrase, "max-phrase", 0, fmt.Sprintf(
		"most words on a side of the phrase pairs that rules are made from (default 10, or %d in a phrase or chunk system of words)", train.DefaultMaxPhrase))
	flags.IntVar(&j.MaxSymbols, "max-symbols", 0, "most words and gaps on the source side of a rule (default 5)")
	flags.Var((*limit)(&j.MaxGaps), "max-gaps", "most gaps in a rule; 0 gives phrase pairs (default 2)")
	flags.IntVar(&j.MinGap, "min-gap", 0, "fewest source words in an extracted gap (default 2 for moses, 1 for chiang and syntax)")
	flags.Var((*limit)(&j.MaxSpan), "max-span", fmt.Sprintf("most words that a rule may cover when decoding; 0 is any number (default %d)", model.DefaultMaxSpan))
}

func addTuningFlags(cmd *cobra.Command, t *train.Tuning) {
	heading(cmd, "Tuning")
	flags := cmd.Flags()
	flags.StringVar((*string)(&t.Tuner), "tuner", "", fmt.Sprintf("`OPTIMISER`: %s (default), %s or %s", tune.Risk, tune.MIRA, tune.MERT))
	flags.IntVar(&t.Rounds, "rounds", 0, fmt.Sprintf("most optimisations, each followed by a decoding (default %d, or %d for %s and %s)",
		tune.Risk.DefaultRounds(), tune.MIRA.DefaultRounds(), tune.MIRA, tune.MERT))
	flags.IntVar(&t.TuneSentences, "tune-sentences", 0, fmt.Sprintf("most dev sentences to tune on, from the first (default %d)", train.DefaultTuneSentences))
	flags.IntVar(&t.NBest, "nbest", 0, fmt.Sprintf("translations of each dev sentence in each round (default %d)", train.DefaultNBest))
}

func addResourceFlags(cmd *cobra.Command, r *train.Resources) {
	heading(cmd, "Resources")
	addMemoryFlag(cmd, &r.Memory, train.DefaultMemory)
	addThreadsFlag(cmd, &r.Threads)
	addClusterFlags(cmd, &r.Cluster)
}

// limitMemory holds the whole process to --memory, if that is given. The default
// is no hard limit: on a corpus that needs more, the collector would run without pause.
func limitMemory(cmd *cobra.Command, bytes int64) {
	if cmd.Flags().Changed("memory") {
		debug.SetMemoryLimit(bytes / 10 * 8) // the rest is for mapped files
	}
}

// applySearch gives a job what addSearchFlags has read.
func applySearch(j *train.Job, o stele.Options) {
	j.Match, j.TableLimit, j.Seed = o.Match, o.TableLimit, o.Seed
	j.Search = train.Search{Algorithm: o.Search, PopLimit: o.PopLimit, ExploreLabelings: o.ExploreLabelings, Shuffle: o.Shuffle}
}
