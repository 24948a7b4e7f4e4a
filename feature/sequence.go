package feature

import (
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/sequence"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
)

// sequenceModel is a rescoring feature that spells a translation as tokens, and scores
// them with an n-gram model. The translations of a sentence share most of their words
// and n-grams, so it looks each up once.
type sequenceModel struct {
	config *model.SequenceModel
	model  *lm.Model
	// scores has one entry, or one for each sequence.Part.
	scores     []Score
	newSpeller func() sequence.Speller
	source     sourceUnits
	target     targetUnits

	ids     [sequence.Parts]ID
	speller sequence.Speller
	scorer  *lm.Scorer
	words   flat.Table // 1 + the model's word, by the key of a token
	pair    sequence.Pair
	tokens  []sequence.Token
}

// Scores implements Feature.
func (m *sequenceModel) Scores() []Score { return m.scores }

// Bind implements Binder.
func (m *sequenceModel) Bind(v *Values) Feature {
	bound := *m
	bound.speller, bound.scorer = m.newSpeller(), lm.NewScorer(m.model)
	for part := range bound.ids {
		bound.ids[part] = v.ID(m.scores[min(part, len(m.scores)-1)].Name)
	}
	return &bound
}

// Start implements Starter.
func (m *sequenceModel) Start(Sentence) bool {
	m.target.reset()
	m.words.Clear()
	m.scorer.Reset()
	return true
}

// Rescore implements Rescorer.
func (m *sequenceModel) Rescore(d *Derivation, v *Values) {
	m.source.update(d.Source)
	m.pair = sequence.Pair{Source: m.source.units, Target: m.target.appendAll(m.pair.Target[:0], d), Links: d.Links}
	m.tokens = m.speller.Append(m.tokens[:0], &m.pair)
	var sums [sequence.Parts]float64
	context := m.scorer.Begin()
	var logProb float32
	for _, token := range m.tokens {
		context, logProb = m.scorer.Score(context, m.wordOf(token))
		sums[token.Part] += float64(logProb)
	}
	_, logProb = m.scorer.Score(context, m.model.End)
	sums[sequence.TargetPart] += float64(logProb) + m.config.WordBonus*float64(len(d.Target))
	for part, sum := range sums {
		v.AddID(m.ids[part], sum)
	}
}

func (m *sequenceModel) wordOf(token sequence.Token) lm.Word {
	known := m.words.Get(token.Key)
	if known == 0 {
		spelling := token.Spelling()
		known = int32(m.model.Index(spelling[:])) + 1
		*m.words.At(token.Key) = known
	}
	return lm.Word(known - 1)
}
