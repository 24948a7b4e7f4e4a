package kenlm

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"
)

// Unknown is the id of <unk>, which the hashed vocabulary leaves out.
const Unknown = 0

// wordEntrySize is that of a hash and an id, in the vocabulary of a probing file.
const wordEntrySize = 12

// HashedWord returns the bytes of KenLM's hash of a word: MurmurHash64A with seed 0.
func HashedWord(word []byte) (hashed [8]byte) {
	const multiplier, shift = 0xc6a4a7935bd1e995, 47
	hash := uint64(len(word)) * multiplier
	for ; len(word) >= 8; word = word[8:] {
		block := binary.LittleEndian.Uint64(word) * multiplier
		hash = (hash ^ (block^block>>shift)*multiplier) * multiplier
	}
	if len(word) > 0 {
		var tail [8]byte
		copy(tail[:], word)
		hash = (hash ^ binary.LittleEndian.Uint64(tail[:])) * multiplier
	}
	hash = (hash ^ hash>>shift) * multiplier
	binary.LittleEndian.PutUint64(hashed[:], hash^hash>>shift)
	return hashed
}

func (f *File) vocabularySize() uint64 {
	if f.IsProbing() {
		return 8 + wordEntrySize*f.slotsFor(f.Counts[0])
	}
	return 8 + 8*uint64(f.Counts[0])
}

// readVocabulary reads the hashes of the words, and then their spellings if the file has any.
func (f *File) readVocabulary(vocabulary span, spellingsAt uint64) error {
	readHashes := f.sortedHashes
	if f.IsProbing() {
		readHashes = f.probedHashes
	}
	hashes, err := readHashes(vocabulary)
	if err != nil {
		return err
	}
	hashes[Unknown] = hashOf("<unk>")
	begin, end := slices.Index(hashes, hashOf("<s>")), slices.Index(hashes, hashOf("</s>"))
	if begin < 0 || end < 0 {
		return f.errorf("this KenLM file lacks <s> or </s>")
	}
	f.Begin, f.End, f.HashedWords = uint32(begin), uint32(end), !f.hasWords
	f.Words = make([]string, len(hashes))
	if f.HashedWords {
		for id, hash := range hashes {
			f.Words[id] = string(binary.LittleEndian.AppendUint64(nil, hash))
		}
		return f.readErr
	}
	spellings := bufio.NewReader(io.NewSectionReader(f.source, int64(spellingsAt), int64(f.size-spellingsAt)))
	for id, hash := range hashes {
		word, err := spellings.ReadString(0)
		if err != nil {
			return f.errorf("this KenLM file is cut short or damaged: its list of words ends after %d of %d (%v)", id, len(hashes), err)
		}
		f.Words[id] = word[:len(word)-1]
		if hashOf(f.Words[id]) != hash {
			return f.damaged("word %d, %.40q, does not match its hash", id, f.Words[id])
		}
	}
	return f.readErr
}

func hashOf(word string) uint64 {
	hashed := HashedWord([]byte(word))
	return binary.LittleEndian.Uint64(hashed[:])
}

// sortedHashes reads a trie's vocabulary: a count, and the rising hashes of the words from id 1.
func (f *File) sortedHashes(vocabulary span) ([]uint64, error) {
	w := window{file: f}
	if w.uint64(vocabulary.start) != uint64(f.Counts[0]-1) {
		return nil, f.damaged("its vocabulary and its header disagree on the number of words")
	}
	hashes := make([]uint64, f.Counts[0])
	for id := 1; id < len(hashes); id++ {
		hashes[id] = w.uint64(vocabulary.start + 8*uint64(id))
		if hashes[id] <= hashes[id-1] {
			return nil, f.damaged("its vocabulary is out of order")
		}
	}
	return hashes, nil
}

// probedHashes reads a probing file's vocabulary: a version, the number of ids, and a hash table.
func (f *File) probedHashes(vocabulary span) ([]uint64, error) {
	w := window{file: f}
	version, words := w.bits(8*vocabulary.start, 32), w.bits(8*vocabulary.start+32, 32)
	// The header's count leaves out an <unk> that the ARPA file lacked.
	if version != 0 || words < uint64(f.Counts[0]) || words > uint64(f.Counts[0]+1) {
		return nil, f.damaged("its vocabulary and its header disagree on the number of words")
	}
	hashes := make([]uint64, words)
	table := span{vocabulary.start + 8, vocabulary.size - 8}
	count, err := f.eachEntry(table, wordEntrySize, "vocabulary", func(w *window, at uint64) error {
		id := w.bits(8*(at+8), 32)
		if id == Unknown || id >= words || hashes[id] != 0 {
			return f.damaged("its vocabulary has a wrong id")
		}
		hashes[id] = w.uint64(at)
		return nil
	})
	if err == nil && count != len(hashes)-1 {
		return nil, f.damaged("its vocabulary lacks words")
	}
	return hashes, err
}
