package train

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// Set is a dev or test set.
type Set struct {
	Source     []string
	References [][]string // each a translation of the whole set
	Lines      []int      // where ReadDev found the sentences, from 0
}

// ReadSet reads line-aligned files.
func ReadSet(source string, references []string) (set Set, err error) {
	if set.Source, err = textio.ReadLines(source); err != nil {
		return set, err
	}
	for _, path := range references {
		lines, err := textio.ReadLines(path)
		if err != nil {
			return set, err
		}
		if len(lines) != len(set.Source) {
			return set, fmt.Errorf("%s has %d lines but %s has %d: each needs one line for each sentence", source, len(set.Source), path, len(lines))
		}
		set.References = append(set.References, lines)
	}
	return set, nil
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
