// Package unknown guesses translations for a word that has no rule: those of a known
// word with the same stem, those of its parts, or its spelling in the target's script.
// It knows no language. All that it uses is learnt from the corpus's word links.
package unknown

import (
	"errors"
	"io"
	"slices"
	"sort"
	"strings"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/grammar"
)

func format() binfmt.Format { return binfmt.Format{Kind: "lexicon", Version: 1} }

const (
	// MaxTranslations is how many a word has in a lexicon.
	MaxTranslations = 3
	countBits       = 16
	shareBits       = 8
)

// Entry is a source word with its commonest translations.
type Entry struct {
	Word         string
	Count        int
	Translations []Translation
}

// Translation is target words joined by spaces, with their share of a source word's uses.
type Translation struct {
	Text  string
	Share float64
}

// Script says how to spell words in the target's letters.
type Script struct {
	// Native names the Unicode scripts of the target text. A word with other letters is foreign.
	Native []string `json:"native"`
	// Spellings has the commonest spellings of each small foreign letter. One may be empty.
	Spellings map[string][]string `json:"spellings"`
	// Capitalised is set if spellings start with a capital even where the source has none.
	Capitalised bool `json:"capitalised"`
}

// WriteLexicon writes entries, which are in order of their words.
func WriteLexicon(out io.Writer, entries []Entry, script Script) error {
	var words []string
	var counts, slots []uint64
	var targets grammar.Vocabulary
	for _, entry := range entries {
		words, counts = append(words, entry.Word), append(counts, uint64(min(entry.Count, 1<<countBits-1)))
		var own [MaxTranslations]uint64
		for i, t := range entry.Translations {
			own[i] = uint64(targets.Add(t.Text))<<shareBits | uint64(max(t.Share*(1<<shareBits-1), 1))
		}
		slots = append(slots, own[:]...)
	}
	w := binfmt.NewWriter(out, format())
	w.WriteStrings("source", words)
	w.WriteStrings("target", targets.All())
	w.WritePacked("counts", countBits, slices.Values(counts))
	w.WritePacked("translations", binfmt.Width(uint64(targets.Len()))+shareBits, slices.Values(slots))
	binfmt.WriteJSON(w, "script", script)
	_, err := w.Finish()
	return err
}

// Lexicon is a mapped file that WriteLexicon wrote, safe for concurrent use.
type Lexicon struct {
	*binfmt.File
	source, target       *binfmt.Strings
	counts, translations binfmt.Packed
	script               Script
}

// OpenLexicon maps the file at path.
func OpenLexicon(path string) (*Lexicon, error) {
	file, err := binfmt.Open(path, format())
	if err != nil {
		return nil, err
	}
	l := &Lexicon{file, file.Strings("source"), file.Strings("target"), file.Packed("counts"), file.Packed("translations"), binfmt.ReadJSON[Script](file, "script")}
	if words := int64(l.source.Len()); l.counts.Len() != words || l.translations.Len() != MaxTranslations*words {
		file.Damaged("its sections disagree")
	}
	if err := file.Err(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return l, nil
}

func (l *Lexicon) entry(id int) Entry {
	entry := Entry{Word: l.source.Name(int32(id)), Count: int(l.counts.Get(uint64(id)))}
	for i := range MaxTranslations {
		slot := l.translations.Get(uint64(id*MaxTranslations + i))
		if share := slot & (1<<shareBits - 1); share > 0 {
			entry.Translations = append(entry.Translations, Translation{l.target.Name(int32(slot >> shareBits)), float64(share) / (1<<shareBits - 1)})
		}
	}
	return entry
}

func (l *Lexicon) find(word string) (Entry, bool) {
	id, ok := l.source.Find([]byte(word))
	if !ok {
		return Entry{}, false
	}
	return l.entry(int(id)), true
}

// withPrefix returns the first entries whose words start with prefix, and have at most so many letters after it.
func (l *Lexicon) withPrefix(prefix string, ending int) (entries []Entry) {
	const mostWords = 200 // to look at
	first := sort.Search(l.source.Len(), func(id int) bool { return l.source.Name(int32(id)) >= prefix })
	for id := first; id < min(first+mostWords, l.source.Len()); id++ {
		rest, ok := strings.CutPrefix(l.source.Name(int32(id)), prefix)
		if !ok {
			break
		}
		if letters(rest) <= ending {
			entries = append(entries, l.entry(id))
		}
	}
	return entries
}

// isName reports whether the word mostly stays as it is.
func (e *Entry) isName() bool {
	return len(e.Translations) > 0 && strings.EqualFold(e.Translations[0].Text, e.Word)
}
