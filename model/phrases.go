package model

import (
	"errors"
	"fmt"
	"slices"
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
	// FinalJump also counts the words from the last phrase to the end of the sentence.
	// That is what Moses's early-distortion-cost adds up to.
	FinalJump bool `toml:"final_jump,omitempty"`
	// CountFeature is the number of phrases, copied words included.
	CountFeature string           `toml:"count_feature"`
	Reorderings  []Reordering     `toml:"reordering,omitempty"`
	Operations   []OperationModel `toml:"operations,omitempty"`
	Chunks       *Chunks          `toml:"chunks,omitempty"`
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
