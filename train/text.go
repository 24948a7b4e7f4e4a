package train

import (
	"context"
	"errors"
	"fmt"

	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/train/corpus"
)

func (d *Data) readPairs() (source, target []string, err error) {
	if source, err = textio.ReadLines(d.Source); err != nil {
		return nil, nil, err
	}
	if target, err = textio.ReadLines(d.Target); err == nil && len(source) != len(target) {
		err = fmt.Errorf("%s has %d lines but %s has %d", d.Source, len(source), d.Target, len(target))
	}
	return source, target, err
}

func (p *pipeline) learnText(side Side, _ []string) (string, error) {
	if p.Tokenized && !p.Characters.has(side) {
		return "", nil
	}
	return "", errors.New("this build trains on --tokenized text only")
}

func (p *pipeline) splitter(string) (func(string) []string, error) { return textio.Fields, nil }

func (p *pipeline) learnLinks(context.Context, *corpus.Parallel) error {
	return errors.New("this build needs an --alignment")
}
