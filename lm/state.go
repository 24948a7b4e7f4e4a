package lm

// history is an n-gram that the next word may extend.
type history struct {
	id      uint32
	backoff float32
	first   Word
}

// State is all that matters of the words scored so far. The zero value has no
// context at all.
type State struct {
	length   int
	contexts [MaxOrder]history // the last word, the last two words, ...
}

// BeginState returns the state at the start of a sentence.
func (m *Model) BeginState() State {
	var none, state State
	m.Score(&none, m.Begin, &state)
	return state
}

// Score returns the log probability of word after in, and sets out, which must
// be another State, to what follows.
func (m *Model) Score(in *State, word Word, out *State) float32 {
	contexts := in.contexts[:in.length]
	for i := range min(len(contexts), len(m.tables)) {
		m.tables[i].prefetch(contexts[i].id, word)
	}
	n, first := m.unigram(word), word
	length, kept := 1, 0
	for {
		out.contexts[length-1] = history{n.id, n.backoff, first}
		if n.has(extendsRight) {
			kept = length
		}
		if length > len(contexts) || !n.has(extendsLeft) {
			break
		}
		context := &contexts[length-1]
		var longer ngram
		if t := m.table(length + 1); t != nil {
			longer = t.find(context.id, word)
		} else {
			longer = m.findOther(query{length + 1, context.id, n.id, context.first, word})
		}
		if !longer.has(listed) {
			break
		}
		n, first = longer, context.first
		length++
	}
	logProb := n.logProb
	for _, unextended := range contexts[length-1:] {
		logProb += unextended.backoff
	}
	out.length = kept
	return logProb
}
