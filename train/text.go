package train

import (
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/internal/tokenize"
	"github.com/stele-mt/stele/train/corpus"
)

func (d *Data) readPairs() (corpus.Raw, error) {
	if d.Corpus == "" {
		return corpus.ReadRaw(d.Source, d.Target)
	}
	return corpus.ReadRawFile(d.Corpus, corpus.Sides{Columns: d.Columns, SourceLanguage: d.SourceLanguage, TargetLanguage: d.TargetLanguage})
}

// learnText stores the tokeniser of one side, and returns its file, or "" if it needs none.
func (p *pipeline) learnText(side Side, lines []string) (string, error) {
	mode := tokenize.Words
	if p.Characters.has(side) {
		mode = tokenize.Characters
	} else if p.Tokenized {
		return "", nil
	}
	return p.store.Draft().Add("text", tokenize.Train(mode, lines).Write)
}

// splitter returns the tokeniser that learnText stored.
func (p *pipeline) splitter(file string) (func(string) []string, error) {
	if file == "" {
		return textio.Fields, nil
	}
	processor, err := tokenize.Read(p.store.Path(file))
	if err != nil {
		return nil, err
	}
	return processor.Encode, nil
}
