package feature

import (
	"math"
	"strconv"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
)

// MosesOperations is Moses's operation sequence model (Durrani et al. 2013), for the
// phrase-based search. A translation is told as a sequence of operations, which an n-gram
// model scores. Some write words, and some move a cursor through the source.
//
// Those that write depend on the phrase pair alone: they are its script, and the state
// of a phrase pair numbers that. Those that move depend on the gaps that earlier phrases
// have left. The state of a hypothesis numbers a cursor and the model's context.
type MosesOperations struct {
	Config *model.OperationModel
	Model  *lm.Model

	ids                [model.OperationScores]ID
	scorer             *lm.Scorer
	insertGap, forward lm.Word
	backward           []lm.Word // by the number of gaps

	scripts   []script
	scriptIDs flat.Table // 1 + the place in scripts, by rule
	cursors   []cursor
	cursorIDs flat.Table
	histories []history // by State
	stateIDs  flat.Table
}

// The scores, in Moses's order.
const (
	operationLogProb = iota
	gapWidth
	gapsMade
	gapsOpen
	untranslatedWords
)

type operationValues [model.OperationScores]float32

type history struct {
	cursor  int32
	context lm.Context
}

// Scores implements Feature.
func (m *MosesOperations) Scores() []Score {
	scores := make([]Score, len(m.Config.Features))
	for i, name := range m.Config.Features {
		scores[i].Name = name
	}
	scores[operationLogProb].Unit = math.Ln10
	return scores
}

// Bind implements Binder.
func (m *MosesOperations) Bind(v *Values) Feature {
	bound := &MosesOperations{Config: m.Config, Model: m.Model, scorer: lm.NewScorer(m.Model)}
	for i, name := range m.Config.Features {
		bound.ids[i] = v.ID(name)
	}
	return bound
}

// Start implements Starter.
func (m *MosesOperations) Start(s Sentence) bool {
	m.scorer.Reset()
	m.scripts, m.cursors, m.histories = m.scripts[:0], m.cursors[:0], m.histories[:0]
	m.scriptIDs.Clear()
	m.cursorIDs.Clear()
	m.stateIDs.Clear()
	m.insertGap, m.forward = m.operation("_INS_GAP_"), m.operation("_JMP_FWD_")
	for len(m.backward) <= len(s.Words()) {
		m.backward = append(m.backward, m.operation("_JMP_BCK_"+strconv.Itoa(len(m.backward))))
	}
	return true
}

func (m *MosesOperations) operation(name string) lm.Word { return m.Model.Index([]byte(name)) }

// Apply implements Stateful. So that the search can compare phrase pairs, each first gets the
// values that it has on its own. They are taken back when it joins a hypothesis.
func (m *MosesOperations) Apply(a *Application, v *Values) State {
	switch {
	case len(a.Fillers) == 1: // the end of the sentence is no operation
		return 0
	case len(a.Fillers) == 0 && a.LHS == grammar.Goal:
		return m.state(&walk{context: m.scorer.Begin()})
	case len(a.Fillers) == 0:
		id := m.scriptOf(a)
		if !v.Listing() {
			m.add(v, &m.scripts[id].alone, 1)
		}
		return State(id)
	}
	before, script := m.histories[a.Fillers[0].State], &m.scripts[a.Fillers[1].State]
	w := walk{feature: m, cursor: m.cursors[before.cursor], context: before.context}
	w.follow(script.steps, int(a.Fillers[1].Start))
	m.add(v, &w.values, 1)
	if !v.Listing() {
		m.add(v, &script.alone, -1)
	}
	return m.state(&w)
}

func (m *MosesOperations) add(v *Values, values *operationValues, sign float32) {
	for i, value := range values {
		v.AddID(m.ids[i], float64(sign*value))
	}
}

func (m *MosesOperations) scriptOf(a *Application) int32 {
	id := m.scriptIDs.At(uint64(a.ID))
	if *id == 0 {
		steps := m.spell(a)
		w := walk{feature: m}
		w.follow(steps, 0)
		m.scripts = append(m.scripts, script{steps, w.values})
		*id = int32(len(m.scripts))
	}
	return *id - 1
}

// state numbers where a walk has come to.
func (m *MosesOperations) state(w *walk) State {
	cursor := m.cursorIDs.At(w.hash())
	if *cursor == 0 {
		m.cursors = append(m.cursors, w.cursor)
		*cursor = int32(len(m.cursors))
	}
	id := m.stateIDs.At(flat.Pair(*cursor, w.context))
	if *id == 0 {
		m.histories = append(m.histories, history{*cursor - 1, w.context})
		*id = int32(len(m.histories))
	}
	return State(*id - 1)
}
