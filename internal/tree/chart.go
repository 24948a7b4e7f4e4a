package tree

import (
	"slices"
	"strings"

	"github.com/stele-mt/stele/grammar"
)

// Chart is the label chart of a sentence (Mylonakis and Sima'an 2011): every
// label that its tree gives to each span. The zero value is ready to Load.
type Chart struct {
	index      Index
	labels     *grammar.Vocabulary
	categories []Category
	names      map[Category]string
}

// Load turns to a sentence with the given number of words, whose tree has its
// node labels in the given vocabulary.
func (c *Chart) Load(t Tree, words int, labels *grammar.Vocabulary) {
	if c.index.Load(t, words); labels != c.labels {
		c.labels, c.names = labels, map[Category]string{}
	}
}

// AppendNames appends the distinct labels of a span: X, and then those of Index.AppendAll.
func (c *Chart) AppendNames(names []string, start, end int) []string {
	first := len(names)
	names, c.categories = append(names, grammar.XName), c.index.AppendAll(c.categories[:0], start, end)
	for _, category := range c.categories {
		name, known := c.names[category]
		if !known {
			name = chartName(category.Name(c.labels))
			c.names[category] = name
		}
		if !slices.Contains(names[first:], name) {
			names = append(names, name)
		}
	}
	return names
}

// chartName keeps an annotation from merging with the label that every span has, or with one in a role.
func chartName(name string) string {
	switch stem := strings.TrimRight(name, "_"); {
	case stem == grammar.XName, strings.HasSuffix(stem, grammar.Left.Suffix()), strings.HasSuffix(stem, grammar.Right.Suffix()):
		return name + "_"
	}
	return name
}
