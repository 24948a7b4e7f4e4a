package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The systems that the stack decoder runs.
const (
	Phrase = "phrase"
	Chunk  = "chunk"
)

const (
	// DefaultDistortionLimit counts words, or chunks in the chunk system.
	DefaultDistortionLimit = 6
	// AnyDistortion is the distortion limit that allows every order.
	AnyDistortion = -1
	// DefaultReorderingType is the type of the reordering models that training makes.
	DefaultReorderingType = "wbe-msd-bidirectional-fe"
	// DefaultMaxChunk is the most words in a chunk.
	DefaultMaxChunk = 100
)

// Phrases holds the settings of the phrase and chunk systems. A feature with an
// empty name is left out.
type Phrases struct {
	// DistortionLimit is the longest jump: 0 keeps the order of the source.
	DistortionLimit int `toml:"distortion_limit"`
	// DistortionFeature is minus the words jumped over.
	DistortionFeature string `toml:"distortion_feature"`
	// CountFeature is the number of phrases, copied words included.
	CountFeature string       `toml:"count_feature"`
	Reorderings  []Reordering `toml:"reordering,omitempty"`
	Chunks       *Chunks      `toml:"chunks,omitempty"`
}

// Chunks holds what the chunk system adds to the phrase system.
type Chunks struct {
	// File is the scorer of chunk boundaries.
	File     string `toml:"file"`
	MaxWords int    `toml:"max_words"`
	// BoundaryFeature is the natural logarithm of the chunking's probability.
	BoundaryFeature string `toml:"boundary_feature"`
	// CountFeature is the number of chunks.
	CountFeature string `toml:"count_feature"`
	// DistortionFeature is the number of chunks jumped over.
	DistortionFeature string `toml:"distortion_feature"`
}

// NewPhraseConfig is NewConfig for the phrase system.
func NewPhraseConfig() Config {
	c := NewConfig()
	c.System, c.Glue = Phrase, Glue{}
	c.Phrases = &Phrases{DistortionLimit: DefaultDistortionLimit, DistortionFeature: "Distortion", CountFeature: "PhrasePenalty"}
	return c
}

// AddChunks turns a phrase system into a chunk system with the given scorer.
func (c *Config) AddChunks(file string) {
	c.System = Chunk
	c.Phrases.Chunks = &Chunks{
		File: file, MaxWords: DefaultMaxChunk,
		BoundaryFeature: "ChunkBoundary", CountFeature: "ChunkPenalty", DistortionFeature: "ChunkDistortion",
	}
}

// Features returns the features that the stack decoder adds. p may be nil.
func (p *Phrases) Features() []string {
	if p == nil {
		return nil
	}
	names := []string{p.DistortionFeature, p.CountFeature}
	for _, r := range p.Reorderings {
		t, _ := ParseReorderingType(r.Type)
		names = append(names, r.Columns[:t.Features()]...)
	}
	if p.Chunks != nil {
		names = append(names, p.Chunks.BoundaryFeature, p.Chunks.CountFeature, p.Chunks.DistortionFeature)
	}
	return names
}

// Columns returns the values of rules that belong to reordering models. p may be nil.
func (p *Phrases) Columns() []string {
	if p == nil {
		return nil
	}
	var names []string
	for _, r := range p.Reorderings {
		names = append(names, r.Columns...)
	}
	return names
}

func (c *Config) validateSystem() error {
	p := c.Phrases
	switch {
	case c.System != Hiero && c.System != HRSCFG && c.System != Phrase && c.System != Chunk:
		return fmt.Errorf("the system %q is not supported", c.System)
	case (p == nil) != (c.System == Hiero || c.System == HRSCFG):
		return errors.New("the phrase and chunk systems, and no others, have a [phrases] section")
	case p == nil:
		return nil
	case (p.Chunks != nil) != (c.System == Chunk):
		return errors.New("the chunk system, and no other, has a [phrases.chunks] section")
	case p.Chunks != nil && p.Chunks.MaxWords < 1:
		return errors.New("a chunk's max_words must be at least 1")
	case p.DistortionLimit < AnyDistortion:
		return fmt.Errorf("distortion_limit must be at least 0, or %d for none", AnyDistortion)
	case c.Glue.Feature != "":
		return errors.New("phrases are joined without glue, so it can have no feature")
	}
	for _, r := range p.Reorderings {
		t, err := ParseReorderingType(r.Type)
		if err != nil {
			return err
		}
		if len(r.Columns) != t.Columns() {
			return fmt.Errorf("a reordering model of type %s has %d columns, not %d", r.Type, t.Columns(), len(r.Columns))
		}
	}
	columns := p.Columns()
	if slices.Sort(columns); len(slices.Compact(columns)) < len(columns) {
		return errors.New("two columns of the reordering models have the same name")
	}
	return nil
}

// Reordering is a lexicalised reordering model.
type Reordering struct {
	// Type is as Moses spells it: see ParseReorderingType.
	Type string `toml:"type"`
	// Columns name the log probabilities that each rule holds. Only the one for the
	// orientation that comes about counts, as the feature of the same name.
	Columns []string `toml:"columns"`
}

// NewReordering returns a model whose columns are name_0, name_1 and so on.
func NewReordering(name, modelType string) (Reordering, error) {
	t, err := ParseReorderingType(modelType)
	r := Reordering{Type: modelType}
	for column := range t.Columns() {
		r.Columns = append(r.Columns, fmt.Sprint(name, "_", column))
	}
	return r, err
}

// Orientation is where a phrase lies in the source, seen from the one translated before it.
type Orientation uint8

// The orientations.
const (
	Monotone Orientation = iota
	Swap
	JumpLeft
	JumpRight
	Orientations
)

// ReorderingType says how a reordering model is scored.
type ReorderingType struct {
	// Hierarchical takes orientations towards blocks of phrases (Galley and Manning 2008).
	Hierarchical bool
	// Backward scores a phrase by where it lies, and Forward by where the next one does.
	Backward, Forward bool
	// SourceOnly tables have no target field.
	SourceOnly bool
	// Collapsed sums each direction into one feature, named as the first or second column.
	Collapsed bool

	classes [Orientations]int // each orientation's column within a direction
}

// ParseReorderingType reads a type such as wbe-msd-bidirectional-fe-allff.
func ParseReorderingType(name string) (ReorderingType, error) {
	t := ReorderingType{Backward: true}
	for part := range strings.SplitSeq(name, "-") {
		switch part {
		case "wbe", "phrase", "hier":
			t.Hierarchical = part == "hier"
		case "msd":
			t.classes = [...]int{0, 1, 2, 2}
		case "mslr":
			t.classes = [...]int{0, 1, 2, 3}
		case "monotonicity":
			t.classes = [...]int{0, 1, 1, 1}
		case "leftright":
			t.classes = [...]int{0, 1, 1, 0}
		case "backward", "unidirectional", "forward", "bidirectional":
			t.Backward, t.Forward = part != "forward", part == "forward" || part == "bidirectional"
		case "f", "fe":
			t.SourceOnly = part == "f"
		case "allff", "collapseff":
			t.Collapsed = part == "collapseff"
		default:
			return t, fmt.Errorf("the reordering type %q has the unknown part %q; a whole one reads %s", name, part, DefaultReorderingType)
		}
	}
	if t.width() == 1 {
		return t, fmt.Errorf("the reordering type %q needs one of msd, mslr, monotonicity and leftright", name)
	}
	return t, nil
}

func (t ReorderingType) width() int { return slices.Max(t.classes[:]) + 1 }

// Columns returns how many values a phrase pair has.
func (t ReorderingType) Columns() int {
	if t.Backward && t.Forward {
		return 2 * t.width()
	}
	return t.width()
}

// Column returns the column of an orientation in one direction, if the model has that direction.
func (t ReorderingType) Column(forward bool, o Orientation) (int, bool) {
	if forward && t.Backward && t.Collapsed {
		// Moses reads these from the second column on, and its weights are tuned to that.
		return 1 + t.classes[o], t.Forward
	}
	if forward {
		return t.Columns() - t.width() + t.classes[o], t.Forward
	}
	return t.classes[o], t.Backward
}

// Feature is Column for the column that names the feature to which the value adds.
func (t ReorderingType) Feature(forward bool, o Orientation) (int, bool) {
	column, ok := t.Column(forward, o)
	switch {
	case !t.Collapsed:
		return column, ok
	case forward && t.Backward:
		return 1, ok
	}
	return 0, ok
}

// Features returns how many of the columns, from the first, name features.
func (t ReorderingType) Features() int {
	if t.Collapsed {
		return t.Columns() / t.width()
	}
	return t.Columns()
}
