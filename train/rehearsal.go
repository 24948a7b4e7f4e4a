package train

// A dev set that comes from the corpus must be unknown to the model that is tuned,
// and known to the one that is kept. So the steps after alignment run twice. The
// rehearsal leaves the withheld pairs out, extracts only the rules that the dev set
// can use, and tunes. The final run takes every pair, and the rehearsal's weights.

import (
	"bufio"
	"context"
	"maps"

	"github.com/stele-mt/stele/train/corpus"
)

const withholdStage = "corpus"

// withheldFiles are the corpus and its links with the withheld pairs left blank.
type withheldFiles struct {
	Text  bitext
	Links string
}

// rehearse runs steps without the withheld pairs, if there are any, and keeps the results of their tunings.
func (p *pipeline) rehearse(ctx context.Context, steps []step) error {
	if len(p.corpus.Held.Withheld) == 0 {
		return nil
	}
	r := *p
	r.Weights, r.Report.Stages, r.isRehearsal = maps.Clone(p.Weights), nil, true
	r.Progress = func(e Event) {
		e.Stage = rehearsalStage(e.Stage)
		p.tell(e)
	}
	files, err := do(&r, withholdStage, []any{p.corpus.Whole, p.links, p.corpus.Held.Withheld}, p.withhold)
	if err != nil {
		return err
	}
	r.corpus.Training, r.links = files.Text, files.Links
	if err := r.run(ctx, steps); err != nil {
		return err
	}
	for _, timing := range r.Report.Stages {
		p.Report.Stages = append(p.Report.Stages, Timing{rehearsalStage(timing.Stage), timing.Cost})
	}
	p.rehearsed, p.corpus.Held.Targets = r.tunings, nil
	return nil
}

// rehearsalStage is the name under which a stage of the rehearsal is reported.
func rehearsalStage(name string) string {
	if name == tuneStage {
		return name
	}
	return "dev-" + name
}

func (p *pipeline) withhold() (files withheldFiles, err error) {
	withheld := p.corpus.Held.Withheld
	files.Text = p.corpus.Whole
	for _, file := range [...]*string{&files.Text.Source, &files.Text.Target} {
		lines, err := p.store.ReadLines(*file)
		if err != nil {
			return files, err
		}
		if *file, err = p.store.WriteLines("text", blankOut(lines, withheld)); err != nil {
			return files, err
		}
	}
	aligned, err := p.loadAligned()
	if err != nil {
		return files, err
	}
	files.Links, err = p.store.Write("links", func(w *bufio.Writer) error { return corpus.WriteLinks(w, blankOut(aligned.Links, withheld)) })
	return files, err
}

// blankOut empties the lines at the given places.
func blankOut[Line any](lines []Line, places []int) []Line {
	var blank Line
	for _, place := range places {
		lines[place] = blank
	}
	return lines
}
