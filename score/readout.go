package score

import (
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/boundary"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/lm"
)

// A search keeps one number for each hypothesis. Words and features are read
// back from the rules only for the derivations that are asked for.

// detail is a rule as output needs it, as ranges of the readout's arenas.
type detail struct{ target, features, links [2]int32 }

type readout struct {
	details  []detail
	targets  []grammar.Symbol // with words numbered for this sentence alone
	features []grammar.Feature
	links    []grammar.Link

	wordIDs  flat.Table // by the hash of the spelling
	wordText []byte
	wordEnds []int32
	wordLMs  []lm.Word // for each word, its id in each LM

	featureIDs flat.Table // by grammar and id there; kept from sentence to sentence
	sums       featureSums
	output     []grammar.Symbol
	text       []byte
	fillers    []grammar.Label
	described  []boundary.Word
	factoring
}

func (o *readout) reset() {
	o.details, o.targets, o.features, o.links = o.details[:0], o.targets[:0], o.features[:0], o.links[:0]
	o.wordIDs.Clear()
	o.printedIDs.Clear()
	o.printedAs = o.printedAs[:0]
	o.wordText, o.wordEnds, o.wordLMs = o.wordText[:0], append(o.wordEnds[:0], 0), o.wordLMs[:0]
}

// outputWord numbers a spelling, so that equal words from any source have one symbol.
func (s *Sentence) outputWord(spelling []byte, table int, lmWord func(which int) lm.Word) grammar.Symbol {
	if s.Config.Factors != nil {
		return s.factoredWord(spelling, table, lmWord)
	}
	return s.numberWord(xxhash.Sum64(spelling), spelling, lmWord)
}

func (s *Sentence) numberWord(key uint64, spelling []byte, lmWord func(which int) lm.Word) grammar.Symbol {
	id := s.wordIDs.At(key)
	if *id == 0 {
		*id = int32(len(s.wordEnds))
		s.wordText = append(s.wordText, spelling...)
		s.wordEnds = append(s.wordEnds, int32(len(s.wordText)))
		for which := range s.LMs {
			s.wordLMs = append(s.wordLMs, lmWord(which))
		}
	}
	return grammar.Symbol(*id - 1)
}

func (s *Sentence) spelledWord(word string) grammar.Symbol {
	s.spelling = append(s.spelling[:0], word...)
	return s.outputWord(s.spelling, -1, func(which int) lm.Word { return s.lmIndex(s.spelling, -1, which) })
}

func (o *readout) spellingOf(word grammar.Symbol) []byte {
	return o.wordText[o.wordEnds[word]:o.wordEnds[word+1]]
}

func (s *Sentence) detailOf(id int32) *detail {
	r := &s.Rules[id]
	if r.detail == 0 {
		target, features, links := int32(len(s.targets)), int32(len(s.features)), int32(len(s.links))
		if side := s.Chart.Sides[r.Side]; side.Table < 0 {
			s.describeBuiltin(side)
		} else {
			s.describeStored(int(side.Table), r)
		}
		s.details = append(s.details, detail{
			[2]int32{target, int32(len(s.targets))}, [2]int32{features, int32(len(s.features))}, [2]int32{links, int32(len(s.links))},
		})
		r.detail = int32(len(s.details))
	}
	return &s.details[r.detail-1]
}

func (s *Sentence) describeBuiltin(side chart.Side) {
	if side.Table == chart.CopyWord {
		s.targets, s.links = append(s.targets, s.spelledWord(s.Words[side.ID-1])), append(s.links, grammar.Link{})
		s.features = s.appendFeature(s.features, s.Config.Copy.Feature, s.Config.Copy.Value)
	} else {
		target, _ := builtinShape(side.Table)
		s.targets = append(s.targets, target[:]...)
	}
}

func (s *Sentence) describeStored(table int, r *Rule) {
	g, rule := s.Grammars[table], s.checked(r, s.readers[table].Rule(r.offset))
	for _, symbol := range rule.Target {
		if word := symbol; word >= 0 {
			s.spelling = g.Target.Append(s.spelling[:0], int32(word))
			symbol = s.outputWord(s.spelling, table, func(which int) lm.Word { return s.lmWord(table, which, word) })
		}
		s.targets = append(s.targets, symbol)
	}
	for _, f := range rule.Features {
		if s.System.tables[table].column(f.ID) >= 0 {
			continue
		}
		id := s.featureIDs.At(flat.Pair(int32(table), f.ID))
		if *id == 0 {
			s.spelling = g.Features.Append(s.spelling[:0], f.ID)
			*id = s.featureID(s.spelling) + 1
		}
		s.features = append(s.features, grammar.Feature{ID: *id - 1, Value: f.Value})
	}
	s.links = append(s.links, rule.Links...)
}

// Target returns the target side of a loaded rule, as chart.Yields asks.
func (s *Sentence) Target(rule int32) []grammar.Symbol {
	d := s.detailOf(rule)
	return s.targets[d.target[0]:d.target[1]]
}

// filler returns the steps that fill gap k of the first step.
func filler(steps []chart.Step, k int) []chart.Step {
	for steps = steps[1:]; k > 0; k-- {
		steps = steps[steps[0].Size:]
	}
	return steps
}

// Read returns a derivation's words, joined by spaces, its features, and their weighted sum.
func (s *Sentence) Read(steps []chart.Step) (text string, features []Feature, score float64) {
	s.output = s.output[:0]
	s.appendOutput(steps)
	s.addRuleFeatures(steps)
	if s.Chart.Arcs == nil {
		s.addNamed(s.Config.Input.WordFeature, s.Config.Input.WordValue*float64(len(s.Words)))
	}
	return s.finishOutput()
}

// ReadJoined is Read for a translation made of pieces that were decoded apart.
// It scores the words as one sentence, and takes all other features as given.
func (s *Sentence) ReadJoined(words []string, features []Feature) (string, []Feature, float64) {
	if s.Config.Factors != nil {
		return s.sumPieces(words, features)
	}
	s.output = s.output[:0]
	for _, word := range words {
		s.output = append(s.output, s.spelledWord(word))
	}
	for _, f := range features {
		if !s.isWordFeature(f.Name) {
			s.addNamed(f.Name, f.Value)
		}
	}
	return s.finishOutput()
}

func (s *Sentence) isWordFeature(name string) bool {
	for _, entry := range s.Config.LMs {
		if name == entry.Feature || name == entry.UnknownFeature {
			return true
		}
	}
	return name == s.Config.WordPenalty.Feature
}

func (s *Sentence) appendOutput(steps []chart.Step) {
	for _, symbol := range s.Target(steps[0].Rule) {
		if symbol.IsGap() {
			s.appendOutput(filler(steps, symbol.GapIndex()))
		} else if symbol >= 0 {
			s.output = append(s.output, symbol)
		}
	}
}

// addRuleFeatures adds the features of a subtree, and returns its label or, under preferences, its distribution.
func (s *Sentence) addRuleFeatures(steps []chart.Step) grammar.Label {
	start := len(s.fillers)
	for k := range int(steps[0].Arity) {
		label := s.addRuleFeatures(filler(steps, k))
		s.fillers = append(s.fillers, label)
	}
	fillers := s.fillers[start:]
	s.fillers = s.fillers[:start]
	d, r := s.detailOf(steps[0].Rule), &s.Rules[steps[0].Rule]
	for _, f := range s.features[d.features[0]:d.features[1]] {
		s.sums.add(f.ID, float64(f.Value))
	}
	s.eachSideFeature(s.Chart.Sides[r.Side], s.addNamed)
	if s.Chart.Sides[r.Side].Table == chart.GlueNext {
		s.addNamed(s.Config.Glue.Feature, 1)
	}
	if s.Soft() {
		s.addSubstitutions(r, fillers)
	}
	if !s.Preferring() {
		return r.LHS
	}
	result, phi := s.prefer(r, fillers)
	if phi == 0 {
		s.addNamed(PreferenceMismatchFeature, 1)
	} else {
		s.addNamed(PreferenceFeature, math.Log(float64(phi)))
	}
	return result
}

// finishOutput adds the features that depend on the words alone.
func (s *Sentence) finishOutput() (string, []Feature, float64) {
	for which, entry := range s.Config.LMs {
		words, unknown := s.words[which][:0], 0
		for _, word := range s.output {
			id := s.wordLMs[int(word)*len(s.LMs)+which]
			if words = append(words, id); id == s.LMs[which].Unknown {
				unknown++
			}
		}
		s.words[which] = words
		s.addNamed(entry.Feature, s.LMs[which].ScoreSentence(words))
		if _, weighted := s.Weights[entry.UnknownFeature]; weighted {
			s.addNamed(entry.UnknownFeature, float64(unknown))
		}
	}
	penalty, count := s.Config.WordPenalty, len(s.output)
	if penalty.Markers {
		count += 2
	}
	s.addNamed(penalty.Feature, penalty.Value*float64(count))
	s.text = s.text[:0]
	for i, word := range s.output {
		if i > 0 {
			s.text = append(s.text, ' ')
		}
		s.text = append(s.text, s.spellingOf(word)...)
	}
	features, score := s.sums.take()
	return string(s.text), features, score
}
