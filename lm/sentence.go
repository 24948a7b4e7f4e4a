package lm

// Scoring word by word waits for memory at every word, since the lookups of one
// word need the results of the last. A whole sentence can be scored order by order
// instead: all its bigrams, then the trigrams that extend those, and so on. Each
// lookup is prefetched a round before it is made, so the waits overlap.

const window = 64 // words scored at a time, with their context

// ScoreSentence returns the log probability of a sentence and its end marker.
func (m *Model) ScoreSentence(words []Word) float64 { return m.tally(words).LogProb }

func (m *Model) tally(words []Word) Tally {
	if m.other != nil {
		return m.tallyWordByWord(words)
	}
	var text [window]Word
	text[0] = m.Begin
	var total Tally
	for context := 1; ; context = m.Order() - 1 {
		n := copy(text[context:], words)
		words = words[n:]
		if context+n < window {
			text[context+n] = m.End
			m.scoreWindow(text[:context+n+1], context, &total)
			return total
		}
		m.scoreWindow(text[:], context, &total)
		copy(text[:], text[window-(m.Order()-1):])
	}
}

func (m *Model) tallyWordByWord(words []Word) (total Tally) {
	states := [2]State{m.BeginState()}
	for i, word := range words {
		total.addWord(m.Score(&states[i&1], word, &states[^i&1]), word == m.Unknown)
	}
	total.addWord(m.Score(&states[len(words)&1], m.End, &states[^len(words)&1]), false)
	return total
}

// probe is an n-gram of the text, which the next word may extend.
type probe struct {
	id      uint32
	backoff float32
	next    uint32 // the position of that word
}

// scoreWindow adds the scores of the words of text after the first few, which are context.
func (m *Model) scoreWindow(text []Word, context int, total *Tally) {
	var logProbs, backoffs [window]float32
	var storage [window]probe
	bigrams := m.table(2)
	for i, word := range text {
		if bigrams != nil && i > 0 {
			bigrams.prefetch(uint32(text[i-1]), word)
		}
		n := m.unigram(word)
		logProbs[i], storage[i] = n.logProb, probe{n.id, n.backoff, uint32(i + 1)}
	}
	probes := storage[:len(text)-1]
	for order := 2; order <= m.Order(); order++ {
		t, higher := m.table(order), m.table(order+1)
		found := 0
		for _, p := range probes {
			n := t.find(p.id, text[p.next])
			if !n.has(listed) {
				backoffs[p.next] += p.backoff
				continue
			}
			logProbs[p.next] = n.logProb
			if next := p.next + 1; higher != nil && n.has(extendsRight) && int(next) < len(text) {
				higher.prefetch(n.id, text[next])
				probes[found] = probe{n.id, n.backoff, next}
				found++
			}
		}
		probes = probes[:found]
	}
	for i := context; i < len(text); i++ {
		total.addWord(logProbs[i]+backoffs[i], text[i] == m.Unknown)
	}
}
