// Package phrase translates from left to right with phrase pairs, and writes what
// it keeps as a forest. Hypotheses are stacked by how many words they cover.
//
// Within a stack they are grouped by place, which is all that decides how they
// may go on and at what cost, the LM and the last phrase's own scores aside. The
// moves out of a place are found once for all its hypotheses. A move is a cube:
// one axis is those hypotheses, and the other the options of the span that it covers.
//
// Dynamic chunking (Yahyaei and Monz 2009) adds to what a place holds and changes
// which moves it has; the rest of the search is the same. See chunks.go.
package phrase

import (
	"context"
	"math"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/search"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
)

const (
	unlimited  = float32(math.MaxFloat32)
	impossible = -unlimited / 4 // so that a few can be added
)

// hypothesis is the search's side of a node of the forest.
type hypothesis struct {
	fragment lm.Fragment
	score    float32
	promise  float32 // its score, with what its last phrase is expected to add for reordering
	option   int32   // the last
	next     int32   // the next best of its place, or 0
	state    feature.State
}

// Search is the memory of one worker. It allocates only while it grows.
//
// In its forest, each option is a leaf with the same index, and a hypothesis is a
// glue rule on its predecessor and a leaf.
type Search struct {
	Forest chart.Forest

	// Allows, unless nil, says whether the words from start up to end, counted from 0, may
	// be translated next. It stands in for the sentence's walls and zones. If either
	// strands the search, a second one keeps the order of the source.
	Allows func(covered Coverage, start, end int) bool

	sentence *rules.Sentence
	joiner   *lm.Joiner
	config   *model.Phrases
	options  *search.Options
	allows   func(covered Coverage, start, end int) bool
	words    int32
	limit    int32 // of distortion
	budget   budget

	stateful   bool // there are features that the search must call for each hypothesis
	distortion *feature.Distortion
	reordering *feature.Reordering
	chunks     *feature.Chunks
	jumpCost   float32 // what a phrase out of order is expected to lose in reordering

	beginRule, endRule int32
	glueRules          [2]int32 // the second starts a chunk
	endFragment        lm.Fragment

	hypotheses []hypothesis // by node, less the leaves
	menu
	outlook
	places
	stack
	chunker chunker
}

// budget is how much search a stack gets. Its scores are in the units of feature.Weights.Scaled.
type budget struct {
	size int
	// beam is how far a hypothesis may be below the best of its stack, and placeBeam
	// below the best of its place, from which only the next few words can set it apart.
	beam, placeBeam float32
	// optimism is the most that joining a phrase to its context is likely to add, beyond what is expected.
	optimism float32
	// optionReach is how far an option may be below the best of its span, and
	// moveReach how far a move may lead below the best of the stack that it leaves.
	optionReach, moveReach float32
}

func budgetOf(o *search.Options, spread float32) budget {
	switch {
	case o.Exhaustive():
		return budget{math.MaxInt, unlimited, unlimited, 0, unlimited, unlimited}
	case !o.Beamed():
		return budget{o.PopLimit, unlimited, unlimited, 0, unlimited, unlimited}
	}
	// Half a unit of beam about doubles the hypotheses within it.
	beam := float32(0.2+math.Log2(float64(o.PopLimit))/2) + spread
	return budget{size: o.PopLimit/2 + 1, beam: beam, placeBeam: 0.6 * beam, optimism: 0.4 * beam, optionReach: max(1.3*beam-1, 0), moveReach: 1.25 * beam}
}

// Run searches a sentence that was parsed under a phrase or chunk system. If it
// has no translation, Forest.Root is 0.
func (s *Search) Run(ctx context.Context, sentence *rules.Sentence) error {
	features := sentence.Features
	if s.sentence != sentence {
		s.sentence, s.joiner, s.config = sentence, sentence.Joiner(), sentence.Model.Config.Phrases
		s.distortion, s.reordering, s.chunks = feature.Find[*feature.Distortion](features), feature.Find[*feature.Reordering](features), feature.Find[*feature.Chunks](features)
	}
	s.options, s.words, s.stateful = sentence.Options, int32(len(sentence.Words)), len(features.Stateful) > 0
	s.budget, s.allows = budgetOf(s.options, features.Range().Spread), s.Allows
	if s.allows == nil {
		s.allows = respecting(sentence.Extras, s.config)
	}
	s.beginRule, s.endRule = sentence.AddGlue(chart.GlueBegin), sentence.AddGlue(chart.GlueEnd)
	s.glueRules = [2]int32{sentence.AddGlue(chart.GlueNext), sentence.AddGlue(chart.GlueNext)}
	s.endFragment = sentence.Parts[sentence.Rules[s.endRule].EndParts-1]
	s.gatherOptions()
	s.estimateJumps()
	s.estimateFutures()
	if s.chunking() {
		s.scoreBoundaries()
	}
	s.limit = s.words
	if s.config.DistortionLimit != model.AnyDistortion {
		s.limit = int32(min(s.config.DistortionLimit, int(s.words)))
	}
	if err := s.fillStacks(ctx); err != nil || s.Forest.Root != 0 {
		return err
	}
	s.limit = 0
	return s.fillStacks(ctx)
}

func (s *Search) chunking() bool { return s.config.Chunks != nil }

func (s *Search) fillStacks(ctx context.Context) error {
	s.start()
	for covered := int32(1); covered <= s.words; covered++ {
		s.findMoves(covered - 1)
		if err := s.fill(ctx, covered); err != nil {
			return err
		}
	}
	if s.firstPlace < int32(len(s.placeList)) {
		s.Forest.Root = s.nodeOf(s.placeList[s.firstPlace].best)
	}
	return nil
}

// start makes the leaves, and the first stack with its empty hypothesis.
func (s *Search) start() {
	f := &s.Forest
	f.Reset()
	leaf := func(rule, start, end int32, score float32) {
		edge := int32(len(f.Edges))
		f.Nodes = append(f.Nodes, chart.Node{Start: start, End: end, FirstEdge: edge, LastEdge: edge + 1, Score: score})
		f.Edges = append(f.Edges, chart.Edge{Rule: rule, Score: score})
	}
	for _, span := range s.spans {
		for i := span.first; i < span.last; i++ {
			leaf(s.optionList[i].rule, span.start+1, span.end+1, s.optionList[i].score)
		}
	}
	leaf(s.beginRule, 0, 0, 0)
	empty := hypothesis{fragment: s.sentence.Parts[s.sentence.Rules[s.beginRule].Parts]}
	if s.stateful {
		empty.state, empty.score = s.sentence.Features.Apply(s.sentence.Application(s.beginRule, feature.Span{}))
	}
	s.hypotheses = append(s.hypotheses[:0], hypothesis{}, empty)
	s.startPlaces()
}

func (s *Search) nodeOf(hypothesis int32) int32 { return hypothesis + int32(len(s.optionList)) - 1 }
