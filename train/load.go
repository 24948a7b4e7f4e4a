package train

import (
	"bufio"
	"math"
	"os"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/train/corpus"
)

// filterInput returns the tokens of all that the model has to translate, or nil if that is anything.
func (p *pipeline) filterInput() (input []string, err error) {
	if p.isRehearsal {
		return p.store.ReadLines(p.corpus.DevSource)
	}
	if len(p.Filters) == 0 {
		return nil, nil
	}
	split, err := p.splitter(p.corpus.Text, SourceSide)
	if err != nil {
		return nil, err
	}
	if input, err = readInput(p.Filters, split); err != nil || p.corpus.DevSource == "" {
		return input, err
	}
	dev, err := p.store.ReadLines(p.corpus.DevSource)
	return append(input, dev...), err
}

func readInput(paths []string, split func(string) []string) ([]string, error) {
	input := []string{}
	for _, path := range paths {
		lines, err := textio.ReadLines(path)
		if err != nil {
			return nil, err
		}
		for _, line := range lines {
			input = append(input, strings.Join(split(line), " "))
		}
	}
	return input, nil
}

// loadText reads a file of the store line by line, so that only its word ids take memory.
func (p *pipeline) loadText(name string) (*corpus.Text, error) {
	file, err := os.Open(p.store.Path(name))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it is only read
	text, lines := corpus.NewText(), bufio.NewScanner(file)
	lines.Buffer(make([]byte, 64<<10), math.MaxInt)
	var words []string
	for lines.Scan() {
		words = textio.AppendFields(words[:0], lines.Text())
		text.Add(words)
	}
	return text, lines.Err()
}

func (p *pipeline) load(files bitext) (*corpus.Parallel, error) {
	source, err := p.loadText(files.Source)
	if err != nil {
		return nil, err
	}
	target, err := p.loadText(files.Target)
	return &corpus.Parallel{Source: source, Target: target}, err
}

// loadAligned returns the training corpus with its word links.
func (p *pipeline) loadAligned() (*corpus.Parallel, error) {
	text, err := p.load(p.corpus.Training)
	if err != nil {
		return nil, err
	}
	return text, text.ReadLinks(p.store.Path(p.links))
}

func (p *pipeline) loadDev() (dev Set, err error) {
	dev.References = make([][]string, len(p.corpus.DevTargets))
	for i, file := range p.corpus.DevTargets {
		if dev.References[i], err = p.store.ReadLines(file); err != nil {
			return dev, err
		}
	}
	dev.Source, err = p.store.ReadLines(p.corpus.DevSource)
	return dev, err
}
