package document

// An MO file is a PO file as msgfmt compiles it. A header of 32-bit words leads
// to two tables, of sources and of translations, with a length and an offset for
// each string. A second pair of tables holds the strings with macros such as
// <PRIu64>, cut into pieces. The layout is in gettext's manual, "The Format of
// GNU MO Files", and its file gmo.h.

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stele-mt/stele/internal/textio"
)

const moMagic = 0x950412de

// The places of the header's words.
const (
	moRevision = 4 * (iota + 1)
	moCount
	moSources
	moTargets
	_ // the size of the hash table
	_ // and its offset
	_ // the number of macros
	moMacros
	moCutCount
	moCutSources
	moCutTargets
)

var errDamagedMO = errors.New("the MO file is damaged or cut short")

// IsMO reports whether a file starts as an MO file does.
func IsMO(start []byte) bool {
	return len(start) >= 4 && (binary.LittleEndian.Uint32(start) == moMagic || binary.BigEndian.Uint32(start) == moMagic)
}

// moReader reads an MO file. After a read out of bounds it is damaged, and gives zeros.
type moReader struct {
	content []byte
	order   binary.ByteOrder
	// budget is the bytes that may still be read, which stops tables that name the same bytes again and again.
	budget  int64
	damaged bool
}

func (r *moReader) slice(offset, length int64) []byte {
	r.budget -= length + 1
	r.damaged = r.damaged || r.budget < 0 || offset+length > int64(len(r.content))
	if r.damaged {
		return nil
	}
	return r.content[offset : offset+length]
}

func (r *moReader) word(offset int64) int64 {
	if word := r.slice(offset, 4); word != nil {
		return int64(r.order.Uint32(word))
	}
	return 0
}

// plain returns string i of the table that a word of the header leads to.
func (r *moReader) plain(table, i int64) []byte {
	at := r.word(table) + 8*i
	return r.slice(r.word(at+4), r.word(at))
}

// cut is plain for a table of strings with macros.
func (r *moReader) cut(table, i int64) (text []byte) {
	const noMacro = 1<<32 - 1
	at := r.word(r.word(table) + 4*i)
	offset := r.word(at)
	for at += 4; !r.damaged; at += 8 {
		length, macro := r.word(at), r.word(at+4)
		text, offset = append(text, r.slice(offset, length)...), offset+length
		if macro == noMacro {
			break
		}
		name := bytes.TrimSuffix(r.plain(moMacros, macro), []byte{0})
		if string(name) == "I" { // a flag of printf's, which has no brackets
			text = append(text, name...)
		} else {
			text = fmt.Appendf(text, "<%s>", name)
		}
	}
	return bytes.TrimSuffix(text, []byte{0})
}

// ReadMO returns the translations in an MO file.
func ReadMO(content []byte, name string) (Catalog, error) {
	messages, err := moMessages(content)
	if err != nil {
		return Catalog{}, &textio.Error{File: name, Cause: err}
	}
	entries, err := moEntries(messages)
	if err != nil {
		return Catalog{}, &textio.Error{File: name, Cause: err}
	}
	return gettextCatalog(entries), nil
}

// moMessages returns each source with its translation, in the file's own encoding.
func moMessages(content []byte) (messages []Pair, err error) {
	r := moReader{content: content, order: binary.LittleEndian, budget: 8*int64(len(content)) + 100}
	switch {
	case len(content) > MaxBytes:
		return nil, ErrTooLarge
	case !IsMO(content):
		return nil, errors.New("this is no MO file")
	case r.word(0) != moMagic:
		r.order = binary.BigEndian
	}
	for i := int64(0); i < r.word(moCount) && !r.damaged; i++ {
		messages = append(messages, Pair{string(r.plain(moSources, i)), string(r.plain(moTargets, i))})
	}
	hasMacros := r.word(moRevision)&0xffff >= 1
	for i := int64(0); hasMacros && i < r.word(moCutCount) && !r.damaged; i++ {
		messages = append(messages, Pair{string(r.cut(moCutSources, i)), string(r.cut(moCutTargets, i))})
	}
	if r.damaged {
		return nil, errDamagedMO
	}
	return messages, nil
}

// moEntries decodes messages as their header says, and takes them apart.
func moEntries(messages []Pair) (entries []*entry, err error) {
	charsetOf := "UTF-8"
	if at := slices.IndexFunc(messages, func(m Pair) bool { return m.Source == "" }); at >= 0 {
		if match := charsetName.FindStringSubmatch(messages[at].Target); match != nil {
			charsetOf = match[1]
		}
	}
	declared, err := textio.DeclaredEncoding(charsetOf)
	if err != nil {
		return nil, err
	}
	for _, m := range messages {
		if declared != nil {
			m.Target, _ = declared.NewDecoder().String(m.Target) // it replaces what it cannot take
		}
		// The header names the translators, in any encoding that their editors used.
		if m.Source != "" && !utf8.ValidString(m.Target) {
			return nil, fmt.Errorf("the translation of %.40q: %w", m.Source, textio.ErrDeclaredEncoding)
		}
		e := &entry{}
		if context, source, ok := strings.Cut(m.Source, "\x04"); ok {
			e.context, m.Source = &field{text: context}, source
		}
		singular, plural, hasPlural := strings.Cut(m.Source, "\x00")
		e.id = &field{text: singular}
		if hasPlural {
			e.plural = &field{text: plural}
		}
		for _, form := range strings.SplitN(m.Target, "\x00", maxPluralForms) {
			e.targets = append(e.targets, &field{text: form})
		}
		entries = append(entries, e)
	}
	return entries, nil
}
