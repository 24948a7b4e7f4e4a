package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/cluster"
	"github.com/stele-mt/stele/internal/compat"
	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/learnt"
	"github.com/stele-mt/stele/model"
)

type decodeFlags struct {
	options stele.Options
	threads int
	cluster cluster.Cluster
	weights string
	trees   string
	input   inputFlags
	json    bool
	chunks  bool
	peer    model.Decoder
	format  *compat.NBestFormat
}

func decodeCommand() *cobra.Command {
	var f decodeFlags
	cmd := &cobra.Command{
		Use:   "decode MODEL [flags] < INPUT > OUTPUT",
		Short: "Translate standard input to standard output",
		Long: fmt.Sprintf(`Translate standard input to standard output, one line for each line, in order.
A model that was trained on raw text takes raw text, and any other takes tokens.

With --nbest, each translation is a line of the form
  id ||| translation ||| Name=value ... ||| score
--links and --tree each add a field. A line of more than %d tokens is translated
in pieces. A line that cannot be translated is reported and copied, and the run
then ends with status 65.

'stele decode -f moses.ini' takes Moses's own flags in place of those below, such
as -n-best-list, -threads and -xml-input. It compiles the system on first use.`, stele.MaxWords),
		Example: `  stele decode de-en < test.de > output.en
  echo "Das Haus ist klein." | stele decode de-en --nbest 5 --links`,
		Args: arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withModel(cmd, args[0], func(m *stele.Model) error { return f.run(cmd, m) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.weights, "weights", "", "`FILE` of weights to use in place of the model's")
	flags.BoolVar(&f.options.Tokenized, "tokenized", false, "take and give tokens, even if the model has a tokeniser")
	addThreadsFlag(cmd, &f.threads)
	heading(cmd, "Output")
	flags.IntVar(&f.options.NBest, "nbest", 0, "print the `N` best distinct translations, with their features")
	flags.StringVar((*string)(&f.peer), "nbest-format", "", "write the n-best list as this `DECODER` does: moses, cdec or joshua")
	flags.BoolVar(&f.options.AllDerivations, "all-derivations", false, "with --nbest, list derivations even if they read the same")
	flags.IntVar(&f.options.SumDerivations, "sum-derivations", 0, "rank translations by their sum over the `K` best derivations, not by the best one")
	flags.Var((*limit)(&f.options.MBR), "mbr", "choose by minimum Bayes risk among the `K` best translations; 0 takes the best score (default: the model's, usually 0)")
	flags.Float64Var(&f.options.MBRScale, "mbr-scale", 0, "with --mbr, the `FACTOR` that makes a score a log probability; more favours the best score (default: the model's)")
	flags.BoolVar(&f.options.Links, "links", false, "print word links, as source-target from 0")
	flags.BoolVar(&f.options.Tree, "tree", false, "print the derivation")
	flags.BoolVar(&f.chunks, "chunks", false, "with a chunk system, print the input's chunks, each with its place in the translation")
	flags.BoolVar(&f.json, "json", false, "print a JSON object for each line")
	heading(cmd, "Input")
	f.input.add(cmd, &f.options)
	flags.StringVar(&f.trees, "source-trees", "", "`FILE` with a parse of each input line, for an hr-scfg model")
	addIgnoreLearntFlag(cmd, &f.options)
	addSearchFlags(cmd, &f.options)
	addClusterFlags(cmd, &f.cluster)
	return cmd
}

func (f *decodeFlags) run(cmd *cobra.Command, m *stele.Model) (err error) {
	if err := f.input.apply(&f.options); err != nil {
		return err
	}
	if cmd.Flags().Changed("mbr-scale") && f.options.MBRScale == 0 {
		return errors.New("--mbr-scale must be above 0")
	}
	if f.options.AllDerivations && f.options.NBest == 0 {
		return errors.New("--all-derivations needs --nbest")
	}
	if f.trees != "" {
		if f.options.SourceTrees, err = stele.ReadTrees(f.trees); err != nil {
			return err
		}
	} else if m.NeedsTrees() {
		return errors.New("the model was trained with source trees: give those of the input as --source-trees")
	}
	if f.weights != "" {
		weights, err := model.ReadWeights(f.weights)
		if err != nil {
			return err
		}
		if m, err = m.WithWeights(weights); err != nil {
			return err
		}
		defer func() { _ = m.Close() }() // it is only read
		noteWeights(cmd, m.Weights(), m)
	}
	if f.chunks {
		if f.json || f.options.NBest > 0 || f.options.Tree || m.Config().System != model.Chunk {
			return errors.New("--chunks needs a chunk system, and no --json, --nbest or --tree; with those, the tree shows the chunks")
		}
		f.options.Tree = true
	}
	if f.peer != "" {
		if f.options.NBest == 0 || f.json || f.options.Tree {
			return errors.New("--nbest-format needs --nbest, and no --json or --tree")
		}
		if f.format, err = compat.NewNBestFormat(f.peer, m); err != nil {
			return err
		}
	}
	copied := copiedLines{cmd: cmd, file: "standard input"}
	err = batch{
		cluster: f.cluster, threads: f.threads, format: f.appendResult,
		inputs: func() ([]string, [][]byte, error) { return f.shardInputs(cmd, m) },
		each: func(shard *batchShard, emit func(stele.Result) error) error {
			if shard == nil {
				return m.TranslateStream(cmd.Context(), cmd.InOrStdin(), "standard input", f.options, f.threads, emit)
			}
			first, end := shard.Range(len(shard.lines))
			return m.TranslateRange(cmd.Context(), shard.lines, first, end, f.options, f.threads, emit)
		},
		report: copied.report,
	}.run(cmd)
	return cmp.Or(err, copied.err())
}

func (f *decodeFlags) appendResult(out []byte, r *stele.Result) ([]byte, error) {
	for i := 0; i < len(r.Hypotheses) && !f.json; i++ {
		r.Hypotheses[i].Text = learnt.OneLine(r.Hypotheses[i].Text) // a learnt target may have several
	}
	switch {
	case f.json:
		buffer := bytes.NewBuffer(out)
		encoder := json.NewEncoder(buffer)
		encoder.SetEscapeHTML(false)
		err := encoder.Encode(r.Report())
		return buffer.Bytes(), err
	case f.format != nil:
		return f.format.Append(out, r), nil
	case f.options.NBest > 0:
		return compat.AppendNBest(out, r), nil
	case f.chunks:
		h := r.Hypotheses[0]
		chunks := h.Tree.BracketChunks(r.Source)
		h.Tree = nil
		out = append(compat.AppendExtras(append(out, compat.EscapeField(h.Text)...), &h), " ||| "+compat.EscapeField(chunks)...)
	case f.options.Links || f.options.Tree:
		out = compat.AppendExtras(append(out, compat.EscapeField(r.Text())...), &r.Hypotheses[0])
	default:
		out = append(out, r.Text()...)
	}
	return append(out, '\n'), nil
}

// shardInputs is batch.inputs for decode. It finds now what every shard would fail on.
func (f *decodeFlags) shardInputs(cmd *cobra.Command, m *stele.Model) (files []string, lines [][]byte, err error) {
	if err := m.CheckOptions(f.options); err != nil {
		return nil, nil, err
	}
	files = []string{f.weights, f.trees, f.input.glossary}
	if pairs := learnt.FolderOf(m.Dir()); pairs.Exists() {
		files = append(files, pairs.PairsPath())
	}
	in := standardInput(cmd)
	in.PassInvalid = true
	// Reading may block, as on a terminal, and an interrupt must not wait for it.
	done := make(chan error, 1)
	var all []string
	go func() {
		var err error
		all, err = in.All()
		done <- err
	}()
	select {
	case err = <-done:
	case <-cmd.Context().Done():
		return nil, nil, cmd.Context().Err()
	}
	for _, line := range all {
		if lines = append(lines, []byte(line)); f.options.Input.GrammarFiles {
			segment, _ := input.ParseSegment(line) // its shard reports a malformed one
			files = append(files, segment.Grammars...)
		}
	}
	if err == nil {
		err = f.options.SourceTrees.CheckCount(len(lines))
	}
	return files, lines, err
}
