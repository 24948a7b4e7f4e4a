package train

import (
	"bufio"
	"context"
	"errors"
	"strings"

	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/corpus"
)

// CorpusSummary counts the sentence pairs of a corpus.
type CorpusSummary struct {
	corpus.Tally
	SourceWords, TargetWords int // in the pairs that are trained on
	Withheld                 int // of those pairs, how many tuning did not see: the dev set, and those that share a side with it
	Dev                      int // sentences to tune on
	DevInTraining            int // of those, how many the corpus has too
}

// bitext names the two files of a tokenised corpus.
type bitext struct{ Source, Target string }

// corpusFiles is the result of the first stage.
type corpusFiles struct {
	// Whole has a line for each pair. Training is the same, but a rehearsal leaves the withheld pairs blank.
	Whole, Training bitext
	Ties            string // the links that Training must have, if any
	Held            heldOut
	Text            model.Text
	DevSource       string // empty if there is no dev set
	DevTargets      []string
	Summary         CorpusSummary
}

const corpusStage = "corpus"

func (p *pipeline) readCorpus(ctx context.Context) error {
	files, err := p.Fingerprints(p.store, append([]string{p.Source, p.Target, p.Corpus, p.DevSource}, p.DevTargets...)...)
	if err != nil {
		return err
	}
	inputs := []any{files, p.Columns, p.SourceLanguage, p.TargetLanguage, p.Tokenized, p.Tokenized && len(p.LMs) > 0, p.Characters, p.takesClasses(), p.NoTuning, p.TuneSentences, p.AllowMismatch}
	if p.corpus, err = do(p, corpusStage, inputs, func() (corpusFiles, error) { return p.prepare(ctx) }); err != nil {
		return err
	}
	p.Config.Text, p.Report.Corpus = p.corpus.Text, p.corpus.Summary
	if s := p.corpus.Summary; s.DevInTraining > s.Dev/10 {
		p.note(corpusStage, "warning: %d of the %d dev pairs are also in the corpus, which misleads tuning", s.DevInTraining, s.Dev)
	}
	return nil
}

func (p *pipeline) prepare(ctx context.Context) (c corpusFiles, err error) {
	raw, err := p.readPairs()
	if err != nil {
		return c, err
	}
	for _, note := range raw.Notes {
		p.note(corpusStage, "%s", note)
	}
	source, target := raw.Source, raw.Target
	if err := p.checkIDs(source, target); err != nil {
		return c, err
	}
	withheld := make([]bool, len(source))
	if p.DevSource == "" && !p.NoTuning {
		c.Held, withheld = holdOut(source, target, p.TuneSentences)
	}
	if c.Text, err = p.learnText(ctx, source, target); err != nil {
		return c, err
	}
	codec, err := p.codec(c.Text)
	if err != nil {
		return c, err
	}
	dev := Set{References: make([][]string, 1)}
	for _, pair := range c.Held.Pairs {
		dev.Source = append(dev.Source, strings.Join(codec.SourceTokens(source[pair]), " "))
		dev.References[0] = append(dev.References[0], strings.Join(codec.TargetTokens(target[pair]), " "))
	}
	ties, err := p.tokenize(ctx, codec, source, target)
	if err != nil {
		return c, err
	}
	if p.DevSource != "" {
		if dev, err = ReadDev(p.DevSource, p.DevTargets, p.TuneSentences, codec.SourceTokens, codec.TargetTokens); err != nil {
			return c, err
		}
	}
	if c.Summary = summarize(source, target, withheld, dev); c.Summary.Pairs == 0 {
		return c, errors.New("the corpus has no sentence pair to train on")
	}
	if err := p.checkCorpus(ctx, source, target, dev); err != nil {
		return c, err
	}
	write := func(kind string, lines []string) (name string) {
		if err == nil {
			name, err = p.store.WriteLines(kind, lines)
		}
		return name
	}
	c.Whole = bitext{write("source", source), write("target", target)}
	c.Training = c.Whole
	if p.takesClasses() && err == nil {
		c.Ties, err = p.store.Write("ties", func(w *bufio.Writer) error { return corpus.WriteLinks(w, ties) })
	}
	if len(dev.Source) > 0 {
		c.DevSource = write("dev", dev.Source)
		for _, lines := range dev.References {
			c.DevTargets = append(c.DevTargets, write("reference", lines))
		}
	}
	return c, err
}

func summarize(source, target []string, withheld []bool, dev Set) CorpusSummary {
	s := CorpusSummary{Dev: len(dev.Source)}
	devPairs := map[bitext]bool{}
	for i, line := range dev.Source {
		devPairs[bitext{line, dev.References[0][i]}] = true
	}
	for i := range source {
		sourceWords, targetWords := countWords(source[i]), countWords(target[i])
		if !s.Add(sourceWords, targetWords) {
			continue
		}
		s.SourceWords, s.TargetWords = s.SourceWords+sourceWords, s.TargetWords+targetWords
		if pair := (bitext{source[i], target[i]}); withheld[i] {
			s.Withheld++
		} else if devPairs[pair] {
			s.DevInTraining++
			delete(devPairs, pair)
		}
	}
	return s
}

// countWords takes tokens that single spaces join.
func countWords(line string) int { return strings.Count(line, " ") + min(len(line), 1) }
