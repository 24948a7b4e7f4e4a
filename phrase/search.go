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
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/score"
)

// Options control one search.
type Options struct {
	// PopLimit is the effort; 0 searches everything. See Textbook.
	PopLimit int
	// Textbook runs plain cube pruning, with PopLimit pops in every stack.
	// Otherwise PopLimit sets the width of the beam, and caps the size of a stack.
	Textbook bool
	// Alternatives is how many translations the forest should hold. Above 1, it
	// keeps the edges that lose in recombination.
	Alternatives int
	// Allows, unless nil, says whether the words from start up to end, counted from
	// 0, may be translated next. If it strands the search, a second one keeps the
	// order of the source.
	Allows func(covered Coverage, start, end int) bool
}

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
}

// Search is the memory of one worker. It allocates only while it grows.
//
// In its forest, each option is a leaf with the same index, and a hypothesis is a
// glue rule on its predecessor and a leaf.
type Search struct {
	Forest chart.Forest

	sentence *score.Sentence
	joiner   *lm.Joiner
	config   *model.Phrases
	options  Options
	words    int32
	limit    int32 // of distortion
	budget   budget

	distortionWeight float32
	emptyRule        int32    // translates no words
	glueRules        [2]int32 // the second starts a chunk
	endFragment      lm.Fragment

	hypotheses []hypothesis // by node, less the leaves
	menu
	outlook
	reordering
	places
	stack
	chunker chunker
}

// budget is how much search a stack gets. Its scores are in the units of score.Scorer.Scale.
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

func budgetOf(o Options) budget {
	switch {
	case o.PopLimit == 0:
		return budget{math.MaxInt, unlimited, unlimited, 0, unlimited, unlimited}
	case o.Textbook:
		return budget{o.PopLimit, unlimited, unlimited, 0, unlimited, unlimited}
	}
	// Half a unit of beam about doubles the hypotheses within it.
	beam := float32(0.2 + math.Log2(float64(o.PopLimit))/2)
	return budget{size: o.PopLimit/2 + 1, beam: beam, placeBeam: 0.6 * beam, optimism: 0.4 * beam, optionReach: max(1.3*beam-1, 0), moveReach: 1.25 * beam}
}

// Run searches a sentence that was parsed under a phrase or chunk system. If it
// has no translation, Forest.Root is 0.
func (s *Search) Run(ctx context.Context, sentence *score.Sentence, options Options) error {
	if s.sentence != sentence {
		s.sentence, s.joiner, s.config = sentence, sentence.Joiner(), sentence.Config.Phrases
		s.distortionWeight = sentence.Weight(s.config.DistortionFeature)
		s.weighReorderings()
	}
	s.options, s.words, s.budget = options, int32(len(sentence.Words)), budgetOf(options)
	s.endFragment = sentence.Marker(grammar.End)
	s.gatherOptions()
	s.estimateJumps()
	s.estimateFutures()
	s.emptyRule = sentence.AddGlue(chart.GlueEmpty)
	s.glueRules = [2]int32{sentence.AddGlue(chart.GlueNext), sentence.AddGlue(chart.GlueNext)}
	if s.chunking() {
		s.scoreBoundaries()
	}
	if s.limit = s.words; s.config.DistortionLimit != model.AnyDistortion {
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
	leaf(s.emptyRule, 0, 0, 0)
	s.hypotheses = append(s.hypotheses[:0], hypothesis{}, hypothesis{fragment: s.sentence.Marker(grammar.Begin)})
	s.startPlaces()
}

func (s *Search) nodeOf(hypothesis int32) int32 { return hypothesis + int32(len(s.optionList)) - 1 }
