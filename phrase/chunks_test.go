package phrase_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/model"
)

// The example of Yahyaei and Monz (2009).
const (
	german  = "man muss die schwierigkeiten bei der bestimmung von ursache und wirkung anerkennen"
	english = "we must recognise the difficulties in the provision of cause and effect"
)

// verbModel translates word for word, with an LM that knows only the English order.
func verbModel() *oracle.Model {
	m := &oracle.Model{Config: model.NewPhraseConfig(), Grammars: make([]oracle.Grammar, 1), Weights: model.Weights{
		"LanguageModel": 1, "Distortion": 0.05, "ChunkBoundary": 1, "ChunkDistortion": -0.1,
	}}
	lm := &oracle.LM{Order: 2, Entries: map[string]oracle.Entry{oracle.Begin: {LogProb: -99}}}
	inOrder := strings.Fields("we must the difficulties in the provision of cause and effect recognise")
	for i, word := range strings.Fields(german) {
		m.Grammars[0].Rules = append(m.Grammars[0].Rules, &oracle.Rule{LHS: "X", Source: []oracle.Token{{Word: word}}, Target: []oracle.Token{{Word: inOrder[i]}}})
	}
	previous := oracle.Begin
	for _, word := range append(strings.Fields(english), oracle.End) {
		lm.Entries[word], lm.Entries[previous+" "+word], previous = oracle.Entry{LogProb: -2}, oracle.Entry{LogProb: -0.1}, word
	}
	m.LMs = []*oracle.LM{lm}
	return m
}

func TestVerbMovesPastNineWords(t *testing.T) {
	slow, words := verbModel(), strings.Fields(german)
	if got := translate(t, open(t, slow.Compile(t)), words, stele.Options{PopLimit: stele.Unlimited})[0].Text; got == english {
		t.Error("the phrase system jumps further than its limit")
	}
	dir, odds := slow.Compile(t), cutOdds{"die": 2, "anerkennen": 2}
	addChunks(t, slow, dir, odds, model.DefaultMaxChunk)
	best := translate(t, open(t, dir), words, stele.Options{Tree: true})[0]
	if best.Text != english {
		t.Fatalf("got %q", best.Text)
	}
	if got := best.Tree.BracketChunks(words); got != "[man muss]1 [die schwierigkeiten bei der bestimmung von ursache und wirkung]3 [anerkennen]2" {
		t.Errorf("the chunks are %s", got)
	}
	if got := best.Tree.Jumps(); !slices.Equal(got, []int{0, 0, 9, 10, 0, 0, 0, 0, 0, 0, 0, 0}) {
		t.Errorf("the jumps are %v", got)
	}
	got, likely := oracle.Found("", best.Features, 0, nil, nil).Features, odds.probabilities([]string{"die"})[0]
	for name, want := range map[string]float64{"ChunkPenalty": 3, "ChunkDistortion": 0 + 1 + 2, "ChunkBoundary": 11 * math.Log(likely), "Distortion": -19} {
		if !oracle.Near(got[name], want) {
			t.Errorf("%s is %v, want %v", name, got[name], want)
		}
	}
}
