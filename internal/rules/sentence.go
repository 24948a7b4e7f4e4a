package rules

import (
	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/search"
	"github.com/stele-mt/stele/internal/tree"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/trie"
)

// Input is a sentence with all that it brings.
type Input struct {
	Words []string
	// Extras, unless nil, are the sentence's own rules and constraints.
	Extras *input.Extras
	// Sources add to the model's own.
	Sources []Source
	// Shared, unless nil, is one more.
	Shared SharedSource
	// LabelChart holds the labels that an HR-SCFG may use; with nil, X alone. The sentence starts at its word Offset.
	LabelChart *tree.Chart
	Offset     int
}

// Rule is a rule in a ranked list. A search sees most rules only as a Score that
// is too low, so the rest is filled in by Sentence.Load.
type Rule struct {
	Score float32 // out of context; until it is loaded, a little more
	Next  int32   // the next best in its list, or 0
	// Parts and EndParts delimit its target side in Sentence.Parts. EndParts is 0 until it is loaded.
	Parts, EndParts int32
	Arity           int32
	LHS             grammar.Label
	Gaps            int32 // where their labels start in Sentence.GapLabels
	Side            int32 // in Chart.Sides

	description int32 // in Sentence.described, or 0
	list        int32 // of a stored rule: what is left of its list, in Sentence.openLists
	offset      grammar.Offset
}

// sideLists locates the ranked lists of one chart.Side.
type sideLists struct {
	first, end int32     // in Sentence.heads; end is 0 until they are listed
	score      float32   // of the features that all its rules share
	place      sidePlace // of a stored side
}

// Sentence holds the rules that match one sentence. A worker reuses it.
type Sentence struct {
	Input
	Model    *Weighted
	Options  *search.Options
	Features *feature.Set
	Chart    chart.Chart
	// Rules are those reached so far. Rule 0 stands for none.
	Rules []Rule
	// Parts are runs of words, and gaps, which have Left 0 and their index as Right.
	Parts     []lm.Fragment
	GapLabels []grammar.Label
	Lexicon   Lexicon
	// Labels are the model's, and those of the sentence's own grammar. Labeled is as for a Model.
	Labels  *grammar.Vocabulary
	Labeled bool
	// UnaryDepth is the most unary rules that may pile up on one span: the number
	// of labels that such rules produce. Every chain fits, and a cycle ends.
	UnaryDepth int

	grammars []*stored
	builtin  builtin
	given    given
	seen     seenWords
	guessed  guessed
	own      map[SharedSource]Source
	sources  []Source // by chart.Side.Table
	tables   []chart.Table

	words     *feature.Words
	cache     *feature.Cache // or nil
	cacheID   feature.ID
	columns   []feature.ID // of the reordering models
	view      view
	selection Selection
	ranker    *ranker
	keys      []trie.Symbol
	openLists []openList // the first is empty
	listed    int        // rules in the lists so far
	sides     []sideLists
	heads     []int32
	list      List
	described descriptions
	bins      binner
}

// NewSentence returns a Sentence for one worker.
func NewSentence(w *Weighted) *Sentence {
	s := &Sentence{Model: w, Features: feature.NewSet(w.Features, w.Weights), Lexicon: Lexicon{model: w.Model}}
	s.words = feature.Find[*feature.Words](s.Features)
	s.ranker, s.list.Sentence, s.view.s = newRanker(w, s.words), s, s
	for table := range w.Grammars {
		s.grammars = append(s.grammars, newStored(s, table))
	}
	for _, name := range w.Config.Phrases.Columns() {
		s.columns = append(s.columns, s.Features.Values.ID(name))
	}
	return s
}

// Joiner returns the Joiner that the Parts belong to.
func (s *Sentence) Joiner() *lm.Joiner { return s.words.Joiner }

// Strict reports whether a gap takes only fillers with its own label.
func (s *Sentence) Strict() bool { return s.selection.ByLabels }

// TakesGaps reports whether a source may offer a rule with a gap that any words can fill.
func (s *Sentence) TakesGaps() bool {
	return s.Model.Config.Phrases == nil && s.Model.structure == nil && (s.Options.Match != model.Strict || !s.Labeled)
}

// Label returns the label with the given name, or else that of a copied word.
func (s *Sentence) Label(name string) grammar.Label {
	if id, ok := s.Labels.ID(name); ok {
		return grammar.Label(id)
	}
	return s.Model.copyLabel
}

// Parse starts on a sentence and fills its Chart. The options must be complete.
func (s *Sentence) Parse(in Input, options *search.Options) {
	s.Input, s.Options = in, options
	s.Rules, s.Parts, s.GapLabels = append(s.Rules[:0], Rule{}), append(s.Parts[:0], lm.Fragment{}), s.GapLabels[:0]
	s.heads, s.openLists, s.listed = append(s.heads[:0], 0), append(s.openLists[:0], openList{}), 0
	s.Labels, s.Labeled, s.UnaryDepth = &s.Model.Labels, s.Model.Labeled, len(s.Model.Unary)
	s.Lexicon.reset()
	s.described.reset()
	s.Joiner().Recycle()
	s.gatherOffers()
	s.selection = Selection{Limit: max(options.TableLimit, 0), ByLabels: options.Match == model.Strict && s.Labeled}
	config := &s.Model.Config
	s.Chart.Parse(s.tables, len(s.Words), chart.Builtins{
		Glue: !s.Model.ownGlue, CopyAll: config.Copy.Always, NoCopy: config.Copy.Never, NoEnd: config.Glue.Closed,
	})
	s.sides = flat.Zeroed(s.sides, len(s.Chart.Sides))
	s.keys = s.keys[:0]
	for _, g := range s.grammars {
		g.locate()
	}
	s.view.reset()
	s.Features.Start(&s.view, options.Exhaustive())
	if s.Model.structure != nil {
		s.bins.divide(s)
	}
}

// gatherOffers readies the tables and the chart's extras.
func (s *Sentence) gatherOffers() {
	s.sources, s.tables, s.cache = s.sources[:0], s.tables[:0], nil
	s.Chart.Extras = chart.Extras{Anchors: s.Chart.Anchors[:0]}
	for _, g := range s.grammars {
		s.add(g)
	}
	if s.Model.seen != nil {
		s.add(&s.seen)
	}
	if s.Extras != nil {
		s.add(segment{})
		s.Chart.Claimant = int32(len(s.sources))
		s.add(&s.given)
		s.addArcs()
	}
	for _, source := range s.Sources {
		s.add(source)
	}
	if s.Shared != nil {
		if s.own[s.Shared] == nil {
			s.own = map[SharedSource]Source{s.Shared: s.Shared.NewSource()}
		}
		s.add(s.own[s.Shared])
	}
	if s.Model.guesser.Lexicon != nil {
		s.add(&s.guessed)
	}
}

func (s *Sentence) add(source Source) {
	offer, table := source.Offer(s), len(s.sources)
	if offer.Cache != nil {
		s.cache, s.cacheID = offer.Cache, s.Features.Values.ID(feature.LearntCache)
	}
	if offer.Trie == nil && len(offer.Anchors) == 0 {
		return
	}
	for _, anchor := range offer.Anchors {
		anchor.Table = int32(table)
		s.Chart.Anchors = append(s.Chart.Anchors, anchor)
	}
	var keys []trie.Symbol
	if table < cap(s.tables) {
		keys = s.tables[:table+1][table].Keys
	}
	if offer.Trie == nil {
		offer.Trie, offer.Key = &s.builtin.noTrie, noKey
	}
	s.sources = append(s.sources, source)
	s.tables = append(s.tables, chart.Table{Trie: offer.Trie, Keys: s.appendKeys(keys[:0], offer.Key), Limits: offer.Limits})
}

func noKey(string) trie.Symbol { return chart.NoKey }

// appendKeys appends a table's chart.Table.Keys.
func (s *Sentence) appendKeys(keys []trie.Symbol, key func(string) trie.Symbol) []trie.Symbol {
	arcs, keyOfWord := s.arcs(), key
	if arcs != nil {
		keyOfWord = noKey
	}
	keys = append(keys, grammar.BeginKey)
	for _, word := range s.Words {
		keys = append(keys, keyOfWord(word))
	}
	keys = append(keys, grammar.EndKey)
	for _, arc := range arcs {
		keys = append(keys, key(arc.Word))
	}
	return keys
}
