package learnt

import (
	"math"

	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/text"
)

// maxWords is the most tokens in a side that is aligned. A longer pair is only recalled whole.
const maxWords = 200

// aligner tokenises and aligns pairs as a model would.
type aligner struct {
	codec *text.Codec
	book  *rules.Phrasebook
}

// alignment is a pair of tokens. The words that one word is linked to are always adjacent.
type alignment struct {
	source, target           []string
	sourceLinks, targetLinks []links
}

// align may look at the earlier pairs, but for the one that is replaced.
func (a *aligner) align(earlier *index, replaced uint32, p Pair) alignment {
	const longestWord = 50 // in bytes, to spare tokenising what is surely too long
	if max(len(p.Source), len(p.Target)) > maxWords*longestWord {
		return alignment{}
	}
	tokens := a.codec.Pair(p.Source, p.Target)
	if max(len(tokens.Source), len(tokens.Target)) > maxWords {
		return alignment{}
	}
	e := newEvidence(tokens.Source, tokens.Target)
	a.addGrammar(e)
	e.addSpelling()
	e.addEarlierPairs(earlier, replaced)
	e.addGuesses()
	l := newLinker(e)
	l.preferDiagonal()
	for _, tie := range tokens.Ties {
		l.link(tie.Source, tie.Target)
		l.isolate(tie.Source, tie.Target)
	}
	for l.linkBest() {
	}
	return l.alignment
}

// How the evidence for a link becomes its score.
const (
	distanceCost    = 0.5 // the share that is lost between opposite ends of the sentences
	neighbourGain   = 1.5
	secondLinkCost  = 0.05
	secondLinkShare = 0.7
	rivalShare      = 0.25 // in its place, while a long word of the same sentence has no link at all
	leastScore      = 0.03
)

// linker adds links one at a time, the best first (competitive linking, Melamed 2000).
type linker struct {
	evidence *evidence
	alignment
	sourceShare, targetShare float32 // of a second link's evidence, for a word of that side
}

func newLinker(e *evidence) *linker {
	return &linker{evidence: e, alignment: alignment{e.source, e.target, make([]links, len(e.source)), make([]links, len(e.target))}}
}

func (l *linker) preferDiagonal() {
	for i := range l.source {
		for j := range l.target {
			distance := (float64(i)+0.5)/float64(len(l.source)) - (float64(j)+0.5)/float64(len(l.target))
			*l.evidence.at(i, j) *= 1 - distanceCost*float32(math.Abs(distance))
		}
	}
}

// isolate keeps two words from any further link.
func (l *linker) isolate(i, j int) {
	for other := range l.target {
		*l.evidence.at(i, other) = 0
	}
	for other := range l.source {
		*l.evidence.at(other, j) = 0
	}
}

// linkBest reports whether there was a link left to add.
func (l *linker) linkBest() bool {
	l.sourceShare, l.targetShare = shareOf(l.source, l.sourceLinks), shareOf(l.target, l.targetLinks)
	best, bestI, bestJ := float32(leastScore), -1, -1
	for i := range l.source {
		for j := range l.target {
			if *l.evidence.at(i, j) == 0 {
				continue
			}
			if score := l.score(i, j); score > best {
				best, bestI, bestJ = score, i, j
			}
		}
	}
	if bestI >= 0 {
		l.link(bestI, bestJ)
	}
	return bestI >= 0
}

// score favours a link between free words that continues a diagonal. A word that
// has links may get one more only next to them, and on better evidence.
func (l *linker) score(i, j int) float32 {
	value, from, to := *l.evidence.at(i, j), l.sourceLinks[i], l.targetLinks[j]
	switch {
	case from == 0 && to == 0:
		for _, step := range [...]int{-1, 1} {
			if l.isLinked(i+step, j+step) {
				value *= neighbourGain
			}
		}
		return value
	case to == 0 && adjoins(from, j):
		return secondLink(value, from, l.target) * l.sourceShare
	case from == 0 && adjoins(to, i):
		return secondLink(value, to, l.source) * l.targetShare
	}
	return 0
}

// secondLink scores one more link for a word that has some. It costs little if those lead only to a short word, such as an auxiliary.
func secondLink(value float32, present links, words []string) float32 {
	var weight float32
	for at, end := present.span(); at < end; at++ {
		weight += weightOf(words[at])
	}
	return value - secondLinkCost*weight*weight
}

func shareOf(words []string, aligned []links) float32 {
	const long = 0.6
	for i, word := range words {
		if aligned[i] == 0 && weightOf(word) > long {
			return rivalShare
		}
	}
	return secondLinkShare
}

// isLinked takes the edges of the two sentences for linked words.
func (l *linker) isLinked(i, j int) bool {
	if i < 0 || i == len(l.source) {
		return i < 0 && j < 0 || i > 0 && j == len(l.target)
	}
	first, end := l.sourceLinks[i].span()
	return first <= j && j < end
}

func adjoins(l links, position int) bool {
	first, end := l.span()
	return position == first-1 || position == end
}

func (l *linker) link(i, j int) {
	l.sourceLinks[i], l.targetLinks[j] = l.sourceLinks[i].with(j), l.targetLinks[j].with(i)
	*l.evidence.at(i, j) = 0
}

func (l links) with(position int) links {
	if l == 0 {
		return newLinks(position, position+1)
	}
	first, end := l.span()
	return newLinks(min(first, position), max(end, position+1))
}
