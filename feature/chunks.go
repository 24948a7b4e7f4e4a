package feature

import (
	"math"
	"slices"

	"github.com/stele-mt/stele/internal/boundary"
	"github.com/stele-mt/stele/model"
)

// Chunks holds the features of dynamic chunking (Yahyaei and Monz 2009): the log
// probability of the cuts, the number of chunks, and the chunks that are jumped over.
// Cutting is a choice of the phrase-based search and is in no rule, so that search reports it.
type Chunks struct {
	// PerJump, which Bind sets, is the score of jumping over one chunk.
	PerJump float32

	config                 *model.Chunks
	boundaries             *boundary.Model
	values                 *Values
	logProb, count, jumped ID
	words                  []boundary.Word
	logOdds                []float32 // that a chunk starts at each word
}

// NewChunks returns the feature with the given scorer of boundaries.
func NewChunks(config *model.Chunks, boundaries *boundary.Model) *Chunks {
	return &Chunks{config: config, boundaries: boundaries}
}

// Scores implements Feature.
func (c *Chunks) Scores() []Score {
	return []Score{{Name: c.config.BoundaryFeature, Initial: 0.05}, {Name: c.config.CountFeature}, {Name: c.config.DistortionFeature, Initial: -0.03}}
}

// Bind implements Binder.
func (c *Chunks) Bind(v *Values) Feature {
	bound := NewChunks(c.config, c.boundaries)
	bound.logProb, bound.count, bound.jumped = v.ID(c.config.BoundaryFeature), v.ID(c.config.CountFeature), v.ID(c.config.DistortionFeature)
	bound.values, bound.PerJump = v, v.Scaled(bound.jumped)
	return bound
}

// Start implements Starter.
func (c *Chunks) Start(s Sentence) bool {
	c.words, c.logOdds = c.words[:0], append(c.logOdds[:0], 0)
	for _, word := range s.Words() {
		c.words = append(c.words, boundary.Describe(word))
	}
	for j := 1; j < len(c.words); j++ {
		c.logOdds = append(c.logOdds, c.boundaries.LogOdds(c.words, j))
	}
	return true
}

// Gain returns the score of cutting before a word rather than not.
func (c *Chunks) Gain(word int32) float32 {
	return c.values.Scaled(c.logProb)*c.logOdds[word] + c.values.Scaled(c.count)
}

// Add adds the values for the chunks that start at the given words, in the order of their translation.
func (c *Chunks) Add(starts []int32) {
	sorted := slices.Sorted(slices.Values(starts))
	var next int32
	for _, start := range starts {
		chunk, _ := slices.BinarySearch(sorted, start)
		c.values.AddID(c.jumped, float64(Jump(next, int32(chunk))))
		next = int32(chunk + 1)
	}
	for j := 1; j < len(c.words); j++ {
		against := float64(c.logOdds[j])
		if _, cut := slices.BinarySearch(sorted, int32(j)); cut {
			against = -against
		}
		c.values.AddID(c.logProb, -math.Log1p(math.Exp(against)))
	}
	c.values.AddID(c.count, float64(len(starts)))
}
