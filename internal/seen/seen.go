// Package seen stores the words that a character model was trained on, each with
// its commonest translation. Words and translations are tokens joined by spaces.
package seen

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/grammar"
)

func format() binfmt.Format { return binfmt.Format{Kind: "seen", Version: 1} }

// Write writes a table. A word has several translations if they are equally common.
func Write(out io.Writer, translations map[string][]string) error {
	words := slices.Sorted(maps.Keys(translations))
	var entries grammar.Vocabulary
	index := make([]uint64, len(words))
	for i, word := range words {
		index[i] = uint64(entries.Add(strings.Join(slices.Sorted(slices.Values(translations[word])), "\t")))
	}
	file := binfmt.NewWriter(out, format())
	file.WriteStrings("words", words)
	file.WriteStrings("entries", entries.All())
	file.WritePacked("index", binfmt.Width(entries.Len()), slices.Values(index))
	_, err := file.Finish()
	return err
}

// Table is a mapped table, safe for concurrent use. As with any binfmt.File,
// check Err before trusting what was read.
type Table struct {
	*binfmt.File
	words, entries *binfmt.Strings
	index          binfmt.Packed
}

// Open maps the table at path.
func Open(path string) (*Table, error) {
	file, err := binfmt.Open(path, format())
	if err != nil {
		return nil, err
	}
	t := &Table{file, file.Strings("words"), file.Strings("entries"), file.Packed("index")}
	if err := file.Err(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return t, nil
}

// Translations returns those of a word, or none if it was not seen.
func (t *Table) Translations(word string) []string {
	id, ok := t.words.Find([]byte(word))
	if !ok {
		return nil
	}
	return strings.Split(t.entries.Name(int32(t.index.Get(uint64(id)))), "\t")
}
