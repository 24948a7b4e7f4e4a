package grammar

import (
	"maps"
	"slices"
	"strings"

	"github.com/stele-mt/stele/binfmt"
)

// Vocabulary numbers strings from 0 in the order that they are added. The zero
// value is empty. Any number of goroutines may read one that no longer grows.
type Vocabulary struct {
	ids   map[string]int32
	names []string
}

// Add returns the id of name, which it adds if need be.
func (v *Vocabulary) Add(name string) int32 {
	if id, ok := v.ids[name]; ok {
		return id
	}
	if v.ids == nil {
		v.ids = map[string]int32{}
	}
	id := int32(len(v.names))
	name = strings.Clone(name) // or it would keep its whole line alive
	v.ids[name] = id
	v.names = append(v.names, name)
	return id
}

// Reserve adds an id that has a name to show, but that no lookup finds.
func (v *Vocabulary) Reserve(name string) { v.names = append(v.names, name) }

// Clone returns a copy that can grow by itself.
func (v *Vocabulary) Clone() *Vocabulary {
	return &Vocabulary{maps.Clone(v.ids), slices.Clone(v.names)}
}

// AddBytes is Add, with no allocation for a known name.
func (v *Vocabulary) AddBytes(name []byte) int32 {
	if id, ok := v.ids[string(name)]; ok {
		return id
	}
	return v.Add(string(name))
}

// ID returns the id of name, if it has one.
func (v *Vocabulary) ID(name string) (int32, bool) {
	id, ok := v.ids[name]
	return id, ok
}

// Name returns the string with the given id.
func (v *Vocabulary) Name(id int32) string { return v.names[id] }

// Len returns the number of strings.
func (v *Vocabulary) Len() int { return len(v.names) }

// All returns the strings by id. The caller must not change them.
func (v *Vocabulary) All() []string { return v.names }

// Append appends the string with the given id to buffer.
func (v *Vocabulary) Append(buffer []byte, id int32) []byte { return append(buffer, v.names[id]...) }

// VocabularyOf copies a stored list into memory, with the same ids.
func VocabularyOf(stored *binfmt.Strings) *Vocabulary {
	v := &Vocabulary{ids: map[string]int32{}}
	for id := range int32(stored.Len()) {
		name := stored.Name(id)
		v.ids[name], v.names = id, append(v.names, name)
	}
	return v
}
