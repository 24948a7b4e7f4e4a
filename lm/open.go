package lm

import (
	"errors"
	"fmt"
	"math"

	"github.com/stele-mt/stele/binfmt"
)

// checkedAtOnce is the largest file whose checksums Open verifies, which takes
// a few milliseconds. In a larger one, lookups verify the blocks that they read.
const checkedAtOnce = 32 << 20

func format() binfmt.Format { return binfmt.Format{Kind: "lm", Version: 2, Oldest: 1} }

type summary struct {
	Counts      []int `json:"counts"`
	Begin       Word  `json:"begin"`
	End         Word  `json:"end"`
	Unknown     Word  `json:"unknown"`
	HashedWords bool  `json:"hashed_words,omitempty"`
	// Probing is the size of an n-gram's scores in tables that were copied from KenLM.
	Probing uint64 `json:"probing,omitempty"`
	// Homes belongs to version 1.
	Homes []uint64 `json:"homes,omitempty"`
}

// Open maps the binary model at path, in a time that hardly depends on its size.
func Open(path string) (*Model, error) { return open(path, checkedAtOnce) }

func open(path string, checkedAtOnce int64) (*Model, error) {
	file, err := binfmt.OpenInPlace(path, format())
	if err != nil {
		return nil, err
	}
	o := opener{file, file.Size() > checkedAtOnce}
	var m *Model
	err = binfmt.Guard(func() error {
		file.PreferHugePages()
		if o.lazy || file.Verify() == nil {
			m = o.model()
		}
		return file.Err()
	})
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return m, nil
}

// opener reads the sections of a file, and checks that no lookup can leave them.
type opener struct {
	*binfmt.File
	lazy bool
}

func (o opener) require(sound bool) bool {
	if !sound {
		o.Damaged("its sections disagree")
	}
	return sound
}

func (o opener) region(name string) region {
	section := o.Section(name)
	if o.lazy {
		return region{section.Unchecked(), &section}
	}
	return region{data: section.Unchecked()}
}

func (o opener) model() *Model {
	s := binfmt.ReadJSON[summary](o.File, "summary")
	m := &Model{
		File: o.File, Begin: s.Begin, End: s.End, Unknown: s.Unknown,
		counts: s.Counts, vocabulary: o.Strings("words"), hashedWords: s.HashedWords,
	}
	words := m.vocabulary.Len()
	if !o.require(m.Order() >= 1 && m.Order() <= MaxOrder && s.Counts[0] == words && words <= maxWords && max(s.Begin, s.End, s.Unknown) < Word(words)) {
		return nil
	}
	switch {
	case o.Version() == 1:
		m.other = o.version1(s)
	case s.Probing != 0:
		m.other = o.probing(s)
	default:
		m.unigrams = o.region("unigrams")
		o.require(len(m.unigrams.data) == words*unigramSize)
		m.tables = o.tables(m.Order(), uint64(words))
	}
	return m
}

func (o opener) tables(order int, words uint64) (tables []table) {
	contexts := words
	for n := 2; n <= order; n++ {
		tags := o.region(fmt.Sprint("tags.", n))
		s := shape{contexts: contexts, words: words, groups: uint64(len(tags.data) / 8), top: n == order}
		if !o.require(s.groups >= 1 && s.slots() <= math.MaxUint32 && s.storedBits() <= maxField) {
			return nil
		}
		t := newTable(s, o.codebook(fmt.Sprint("logprobs.", n)), o.codebook(fmt.Sprint("backoffs.", n)))
		t.tags, t.entries = tags, o.region(fmt.Sprint("entries.", n))
		o.require(uint64(len(t.entries.data)) == t.entryBytes())
		tables, contexts = append(tables, t), s.slots()
	}
	return tables
}

func (o opener) codebook(name string) []float32 {
	section := o.Section(name)
	if !o.require(section.Size() <= 4*maxCodebook) {
		return nil
	}
	values := binfmt.Cursor{Data: section.Bytes(0, section.Size())}
	codebook := make([]float32, section.Size()/4)
	for i := range codebook {
		codebook[i] = values.Float()
	}
	return codebook
}
