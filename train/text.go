package train

import (
	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/internal/tokenize"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/corpus"
)

func (d *Data) readPairs() (corpus.Raw, error) {
	if d.Corpus == "" {
		return corpus.ReadRaw(d.Source, d.Target)
	}
	return corpus.ReadRawFile(d.Corpus, corpus.Sides{Columns: d.Columns, SourceLanguage: d.SourceLanguage, TargetLanguage: d.TargetLanguage})
}

// textOf returns the parts of text that concern one side.
func textOf(text *model.Text, side Side) (file *string, compose *bool) {
	if side == SourceSide {
		return &text.Source, &text.ComposeSource
	}
	return &text.Target, &text.ComposeTarget
}

// learnText notes in text how one side is split, and stores its tokeniser if it needs one.
func (p *pipeline) learnText(text *model.Text, side Side, lines []string) (err error) {
	file, compose := textOf(text, side)
	mode := tokenize.Words
	if p.Characters.has(side) {
		mode = tokenize.Characters
	} else if p.Tokenized {
		// The words of a ready-made LM cannot be respelled, so the target's must stay as well.
		*compose = side == SourceSide || len(p.LMs) == 0
		return nil
	}
	*file, err = p.store.Draft().Add("text", tokenize.Train(mode, lines).Write)
	return err
}

// splitter returns the tokeniser that learnText stored.
func (p *pipeline) splitter(text model.Text, side Side) (func(string) []string, error) {
	file, compose := textOf(&text, side)
	if *compose {
		return func(line string) []string { return textio.Fields(norm.NFC.String(line)) }, nil
	} else if *file == "" {
		return textio.Fields, nil
	}
	processor, err := tokenize.Read(p.store.Path(*file))
	if err != nil {
		return nil, err
	}
	return processor.Encode, nil
}
