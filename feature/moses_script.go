package feature

import (
	"slices"
	"strings"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/lm"
)

// script is the operations that write one phrase pair, for MosesOperations.
type script struct {
	steps []step
	alone operationValues // what they score as a sentence of their own, with no context
}

type step struct {
	operation lm.Word
	kind      stepKind
	source    int // the word that it covers, counted within the phrase
}

type stepKind uint8

const (
	// A cept is a group of source and target words that links join.
	startsCept stepKind = iota
	continuesCept
	sourceOnly
	targetOnly
)

// copyOperation stands for any unknown word that is copied.
const copyOperation = "_TRANS_SLF_"

// spell takes a phrase pair's target words from left to right. A cept is written at its first
// target word, and a source word with no link straight after the source word before it.
func (m *MosesOperations) spell(a *Application) (steps []step) {
	source, target := m.sides(a)
	links := a.Links()
	if a.Sentence.Given(a.ID) { // in Moses, a translation from markup has none
		links = nil
	}
	sourceCepts, targetCepts := cepts(len(source), len(target), links)
	addUnlinked := func(from int) {
		for at := from; at < len(source) && sourceCepts[at] == noCept; at++ {
			steps = append(steps, step{m.operation("_INS_" + source[at]), sourceOnly, at})
		}
	}
	addUnlinked(0)
	for t, cept := range targetCepts {
		if cept == noCept {
			steps = append(steps, step{operation: m.operation("_DEL_" + target[t]), kind: targetOnly})
		}
		if cept != t {
			continue
		}
		name, kind := "_TRANS_"+wordsOf(cept, target, targetCepts)+"_TO_"+wordsOf(cept, source, sourceCepts), startsCept
		if m.Config.SourceFactor == 0 && m.Config.TargetFactor == 0 && a.Sentence.Copies(a.ID) {
			name = copyOperation
		}
		for at := range source {
			if sourceCepts[at] == cept {
				steps = append(steps, step{m.operation(name), kind, at})
				addUnlinked(at + 1)
				name, kind = "_CONT_CEPT_", continuesCept
			}
		}
	}
	return steps
}

// sides returns a phrase pair's words, in the factors that the model reads.
func (m *MosesOperations) sides(a *Application) (source, target []string) {
	for at := a.Start; at < a.End; at++ {
		source = append(source, a.Sentence.InputFactor(int(at), m.Config.SourceFactor))
	}
	for _, symbol := range a.Target() {
		target = append(target, a.Sentence.Factor(symbol, m.Config.TargetFactor))
	}
	return source, target
}

const noCept = -1

// cepts returns the cept of each word on the two sides, known by its first target word.
func cepts(sourceLength, targetLength int, links []grammar.Link) (source, target []int) {
	all := slices.Repeat([]int{noCept}, sourceLength+targetLength)
	source, target = all[:sourceLength], all[sourceLength:]
	for _, link := range links {
		s, t := int(link.Source), int(link.Target)
		if s >= sourceLength || t >= targetLength {
			continue
		}
		if target[t] == noCept {
			target[t] = t
		}
		if source[s] == noCept {
			source[s] = target[t]
		}
		first, other := min(source[s], target[t]), max(source[s], target[t])
		for i, cept := range all {
			if cept == other {
				all[i] = first
			}
		}
	}
	return source, target
}

func wordsOf(cept int, words []string, ceptOf []int) string {
	var own []string
	for i, word := range words {
		if ceptOf[i] == cept {
			own = append(own, word)
		}
	}
	return strings.Join(own, "^_^")
}
