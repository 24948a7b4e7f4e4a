// Package lm holds back-off n-gram language models: readers of ARPA and KenLM
// files, the mapped binary form, left-to-right scoring, and the minimal states
// with which a decoder joins fragments. Scores are log10.
package lm

import (
	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/lm/internal/kenlm"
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

// Model is a mapped language model, safe for concurrent use. The blocks of a
// large file are checked as they are first read, so check Err before trusting a score.
type Model struct {
	*binfmt.File
	// Begin, End and Unknown are the ids of the special words.
	Begin, End, Unknown Word

	counts      []int
	vocabulary  *binfmt.Strings
	hashedWords bool

	// A model has either unigrams and tables, or another layout.
	unigrams region
	tables   []table // by order from 2
	other    layout
}

// layout looks n-grams up in a file that does not have Stele's current tables.
type layout interface {
	unigram(word Word) ngram
	find(query) ngram
}

// query describes an n-gram above order 1 in all the ways that a layout may need.
type query struct {
	order           int
	context, suffix uint32 // the ids of the n-gram without its last word, and without its first
	first, last     Word
}

// Order returns the length of the longest n-grams.
func (m *Model) Order() int { return len(m.counts) }

// Counts returns the number of n-grams of each order, from 1.
func (m *Model) Counts() []int { return m.counts }

// Index returns the id of a word of running text, or Unknown.
func (m *Model) Index(word []byte) Word {
	if len(word) <= len(UnknownName) && isSpecial(string(word)) {
		word = []byte(Spelling(string(word)))
	}
	id, ok := m.findWord(word)
	// Estimation composes accents, which a rule table or a text to score may not have done.
	if !ok && !norm.NFC.IsNormal(word) {
		id, ok = m.findWord(norm.NFC.Bytes(word))
	}
	if !ok {
		return m.Unknown
	}
	return id
}

func (m *Model) findWord(word []byte) (Word, bool) {
	if m.hashedWords {
		hash := kenlm.HashedWord(word)
		word = hash[:]
	}
	id, ok := m.vocabulary.Find(word)
	return Word(id), ok && int(id) < m.counts[0]
}

// Unigram returns the log probability of a word with no context.
func (m *Model) Unigram(word Word) float32 { return m.unigram(word).logProb }

func (m *Model) unigram(word Word) ngram {
	if m.other != nil {
		return m.other.unigram(word)
	}
	r, at := &m.unigrams, uint64(word)*unigramSize
	if !r.sound(at, unigramSize) {
		return ngram{}
	}
	return ngram{uint32(word), r.uint32(at+8) | listed, r.float(at), r.float(at + 4)}
}

// table returns the table of an order above 1, or nil if the model has none.
func (m *Model) table(order int) *table {
	if uint(order-2) < uint(len(m.tables)) {
		return &m.tables[order-2]
	}
	return nil
}

// findOther is the lookup for an order that has no table.
func (m *Model) findOther(q query) ngram {
	if q.order > m.Order() {
		return ngram{}
	}
	return m.other.find(q)
}
