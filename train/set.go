package train

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/internal/tree"
)

// Set is a dev or test set.
type Set struct {
	Source     []string
	References [][]string // each a translation of the whole set
	Lines      []int      // where ReadDev found the sentences, from 0
}

// ReadSet reads line-aligned files.
func ReadSet(source string, references []string) (Set, error) {
	files, err := textio.ReadAligned(append([]string{source}, references...)...)
	if err != nil {
		return Set{}, err
	}
	return Set{Source: files[0], References: files[1:]}, nil
}

// ReadDev returns the first most sentences that have a source and a reference,
// as the tokens that the two functions give, joined by spaces.
func ReadDev(source string, references []string, most int, splitSource, splitTarget func(string) []string) (Set, error) {
	set, err := ReadSet(source, references)
	if err != nil {
		return set, err
	}
	dev := Set{References: make([][]string, len(references))}
	for n := 0; n < len(set.Source) && len(dev.Source) < most; n++ {
		words := splitSource(set.Source[n])
		if len(words) == 0 || !slices.ContainsFunc(set.References, func(lines []string) bool { return len(textio.Fields(lines[n])) > 0 }) {
			continue
		}
		dev.Source, dev.Lines = append(dev.Source, strings.Join(words, " ")), append(dev.Lines, n)
		for i, lines := range set.References {
			dev.References[i] = append(dev.References[i], strings.Join(splitTarget(lines[n]), " "))
		}
	}
	if len(dev.Source) == 0 {
		return dev, fmt.Errorf("%s has no sentence with a reference to tune on", source)
	}
	return dev, nil
}

// ReadTrees returns the trees of the set's sentences, from a file with one for
// each line of the text that they were taken from.
// source, unless empty, is the file that the trees must match line for line.
func (d *Set) ReadTrees(path, source string) (*stele.Trees, error) {
	paths := []string{path}
	if source != "" {
		paths = []string{source, path}
	}
	files, err := textio.ReadAligned(paths...)
	if err != nil {
		return nil, err
	}
	all := files[len(files)-1]
	trees, parser := &stele.Trees{Name: "the trees of the dev set"}, tree.Parser{IgnoreCase: true}
	for i, n := range d.Lines {
		if n >= len(all) {
			return nil, fmt.Errorf("%s has only %d lines: each sentence needs a tree", path, len(all))
		}
		if _, err := parser.Parse(all[n], textio.Fields(d.Source[i])); err != nil {
			return nil, &textio.Error{File: path, Line: n + 1, Cause: err}
		}
		trees.Lines = append(trees.Lines, all[n])
	}
	return trees, nil
}
