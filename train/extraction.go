package train

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/stage"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/extract"
	"github.com/stele-mt/stele/train/label"
)

// extractorOfFiles readies an extraction from the job's tokenised files and their Alignment.
func (j *Job) extractorOfFiles(ctx context.Context, scratch string) (*extractor, error) {
	for _, path := range j.Paths() {
		if _, err := os.Stat(*path); err != nil {
			return nil, err
		}
	}
	x, err := j.beginExtractor(origin{}, append([]string{j.Source, j.Target, j.Alignment}, j.Filters...)...)
	if err != nil {
		return nil, err
	}
	text, err := corpus.ReadParallel(j.Source, j.Target)
	if err != nil {
		return nil, err
	}
	if err := text.ReadLinks(j.Alignment); err != nil {
		return nil, err
	}
	e := extraction{options: j.extractOptions(), text: text, scratch: scratch}
	if len(j.Filters) > 0 {
		if e.input, err = readInput(j.Filters, textio.Fields); err != nil {
			return nil, err
		}
	}
	x.Extractor, err = j.newExtractor(ctx, e)
	return x, err
}

// ExtractModel makes the folder out hold the rules of an aligned, tokenised
// corpus, with the job's LMs, if any, and initial weights. It keeps no stages.
// The rules have no labels unless the job names some: they may be for another decoder.
func ExtractModel(ctx context.Context, job Job, out string) (extract.Stats, error) {
	job, err := job.completeAlone(label.None)
	if err != nil {
		return extract.Stats{}, err
	}
	draft, err := model.Begin(out)
	if err != nil {
		return extract.Stats{}, err
	}
	defer draft.Discard()
	extractor, err := job.extractorOfFiles(ctx, out)
	if err != nil {
		return extract.Stats{}, err
	}
	lms, err := convertLMs(ctx, draft, job.LMs)
	if err != nil {
		return extract.Stats{}, err
	}
	var g grammarFile
	p := &pipeline{Job: job, Trained: newTrained(job, nil)}
	cost, err := stage.Measure(func() (err error) {
		g, err = compileRules(ctx, extractor, draft, compile.Options{Threads: job.Threads}, len(job.Filters) > 0)
		return err
	})
	if err != nil {
		return g.Stats, err
	}
	p.ended(extractStage, cost)
	p.addLMs(lms.Files)
	p.addGrammar(g, job.extractOptions())
	if err := p.addInitialWeights(draft.Dir); err != nil {
		return g.Stats, err
	}
	return g.Stats, p.commit(ctx, draft)
}

// ExtractTable writes the same rules as a text table, and returns the names of
// their features in order. What exceeds the job's Memory goes to the folder scratch.
func ExtractTable(ctx context.Context, job Job, dialect grammar.Dialect, out io.Writer, scratch string) (extract.Stats, []string, error) {
	job, err := job.completeAlone(label.None)
	if err != nil {
		return extract.Stats{}, nil, err
	}
	if dialect == grammar.MosesPhrase && (job.extractOptions().MaxGaps > 0 || job.Labels != label.None) {
		return extract.Stats{}, nil, errors.New("a phrase table cannot hold rules with gaps or labels: give --max-gaps 0 and --labels none, or use the format moses")
	}
	if job.Match == model.Preference {
		return extract.Stats{}, nil, errors.New("a text table has no room for the labellings of --match preference; write a model")
	}
	extractor, err := job.extractorOfFiles(ctx, scratch)
	if err != nil {
		return extract.Stats{}, nil, err
	}
	if err := extractor.checkDisk(ctx, scratch, func(n extract.Needs) int64 { return n.Records + n.Merged }); err != nil {
		return extract.Stats{}, nil, err
	}
	names := extractor.Names()
	printer := grammar.Printer{Dialect: dialect, Source: names.Source, Target: names.Target, Labels: names.Labels, Features: names.Features}
	for id := range names.Features.Len() {
		printer.Columns = append(printer.Columns, int32(id))
	}
	var line []byte
	stats, err := extractor.Run(ctx, func(rule *grammar.Rule) error {
		line = append(printer.AppendRule(line[:0], rule), '\n')
		_, err := out.Write(line)
		return err
	})
	return stats, names.Features.All(), cmp.Or(err, checkRules(stats, len(job.Filters) > 0))
}
