// Package lm holds back-off n-gram language models: the ARPA reader, the mapped
// binary form, left-to-right scoring, and the minimal states with which a chart
// decoder joins fragments. Scores are log10.
package lm

import (
	"errors"
	"fmt"

	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/binfmt"
)

// MaxOrder is the highest order of a model.
const MaxOrder = 20

// Word is an id in a model's vocabulary.
type Word uint32

// The spellings of the special words.
const (
	BeginName   = "<s>"
	EndName     = "</s>"
	UnknownName = "<unk>"
)

// Spelling returns how a model spells a word of running text. It differs only
// for words that look like the special ones.
func Spelling(word string) string {
	if isSpecial(word) {
		return "&lt;" + word[1:len(word)-1] + "&gt;"
	}
	return word
}

func isSpecial(word string) bool { return word == BeginName || word == EndName || word == UnknownName }

func format() binfmt.Format { return binfmt.Format{Kind: "lm", Version: 1} }

type summary struct {
	Counts  []int    `json:"counts"`
	Homes   []uint64 `json:"homes"`
	Begin   Word     `json:"begin"`
	End     Word     `json:"end"`
	Unknown Word     `json:"unknown"`
}

// Model is a mapped language model, safe for concurrent use.
type Model struct {
	*binfmt.File
	// Begin, End and Unknown are the ids of the special words.
	Begin, End, Unknown Word

	counts     []int
	vocabulary *binfmt.Strings
	unigrams   []entry
	tables     []table // by the length of the context; the first is unused
}

// Open maps the binary model at path and verifies its checksums.
func Open(path string) (*Model, error) {
	file, err := binfmt.OpenViewed(path, format())
	if err != nil {
		return nil, err
	}
	s := binfmt.ReadJSON[summary](file, "summary")
	m := &Model{
		File: file, Begin: s.Begin, End: s.End, Unknown: s.Unknown, counts: s.Counts,
		vocabulary: file.Strings("words"), unigrams: binfmt.View[entry](file.Section("entries.1")),
	}
	sound := len(s.Counts) >= 1 && len(s.Counts) <= MaxOrder && len(s.Homes) == len(s.Counts) &&
		m.vocabulary.Len() == len(m.unigrams) && int(max(s.Begin, s.End, s.Unknown)) < len(m.unigrams)
	m.tables = make([]table, 1, MaxOrder)
	for order := 2; sound && order <= len(s.Counts); order++ {
		t := table{
			tags:    binfmt.View[[8]byte](file.Section(fmt.Sprint("tags.", order))),
			entries: binfmt.View[entry](file.Section(fmt.Sprint("entries.", order))),
			homes:   s.Homes[order-1],
		}
		sound = len(t.entries) == len(t.tags)*groupSize && t.homes >= 1 && t.homes <= uint64(len(t.tags))
		m.tables = append(m.tables, t)
	}
	if !sound {
		file.Damaged("its sections disagree")
	}
	if err := file.Err(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return m, nil
}

// Order returns the length of the longest n-grams.
func (m *Model) Order() int { return len(m.tables) }

// Counts returns the number of n-grams of each order, from 1.
func (m *Model) Counts() []int { return m.counts }

// Index returns the id of a word of running text, or Unknown.
func (m *Model) Index(word []byte) Word {
	if len(word) <= len(UnknownName) && isSpecial(string(word)) {
		word = []byte(Spelling(string(word)))
	}
	if id, ok := m.vocabulary.Find(word); ok {
		return Word(id)
	}
	// Estimation composes accents, which a rule table or a text to score may not have done.
	if !norm.NFC.IsNormal(word) {
		if id, ok := m.vocabulary.Find(norm.NFC.Bytes(word)); ok {
			return Word(id)
		}
	}
	return m.Unknown
}

// Unigram returns the log probability of a word with no context.
func (m *Model) Unigram(word Word) float32 { return m.unigrams[word].logProb() }

// history is an n-gram that the next word may extend.
type history struct {
	id      uint32
	backoff float32
}

// State is all that matters of the words scored so far. The zero value has no
// context at all.
type State struct {
	length   int
	contexts [MaxOrder]history // the last word, the last two words, ...
}

// BeginState returns the state at the start of a sentence.
func (m *Model) BeginState() State {
	var none, state State
	m.Score(&none, m.Begin, &state)
	return state
}

// Score returns the log probability of word after in, and sets out, which must
// be another State, to what follows.
func (m *Model) Score(in *State, word Word, out *State) float32 {
	step := m.step(in.contexts[:in.length], word, &out.contexts)
	out.length = step.kept
	return step.logProb
}

// extension is the outcome of scoring a word after some contexts.
type extension struct {
	logProb float32
	found   int  // n-grams found, which are the new contexts
	kept    int  // how many of them can matter to later words
	growing bool // every context was extended, and a word further left could still matter
}

// step scores a word after all the contexts of a state.
func (m *Model) step(in []history, word Word, out *[MaxOrder]history) extension {
	e := &m.unigrams[word]
	flags := e.key()
	out[0] = history{uint32(word), e.backoff()}
	x := m.extend(in, 1, word, e.logProb(), flags&extendsLeft != 0, out[1:])
	x.found++
	if x.kept > 0 || flags&extendsRight != 0 {
		x.kept++
	}
	return x
}

// extend rescores word, which had logProb after fewer than length words, after
// the contexts in, of which the first has that length.
func (m *Model) extend(in []history, length int, word Word, logProb float32, growing bool, out []history) extension {
	found, kept := 0, 0
	for ; found < len(in) && growing; found++ {
		e, id := m.tables[length+found].find(keyOf(in[found].id, word))
		if e == nil {
			break
		}
		flags := e.key()
		out[found] = history{id, e.backoff()}
		logProb, growing = e.logProb(), flags&extendsLeft != 0
		if flags&extendsRight != 0 {
			kept = found + 1
		}
	}
	for _, unextended := range in[found:] {
		logProb += unextended.backoff
	}
	return extension{logProb, found, kept, growing && found == len(in)}
}
