package guesser

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/internal/unknown"
	"github.com/stele-mt/stele/train/corpus"
)

// Some linked words are the same name in two scripts, and most are not. EM tells them apart
// with no examples (Sajjad, Fraser and Schmid 2012). Under one component of a mixture each
// source letter gives a few target letters; under the other, the target word is random letters.

const (
	maxSpelling = 5  // target letters for one source letter
	maxLetters  = 20 // in a word that is mined
	maxPairs    = 25_000
	iterations  = 8
	// Spellings of several letters learn what words look like, and so explain any word a little better
	// than random letters do. A true transliteration does better than this for each source letter.
	nullEdge = 3
	// minMined pairs are too few to learn a script from.
	minMined = 30
	// keptSpellings is how many a letter keeps for decoding.
	keptSpellings = 6
	// nativeShare of the target's letters makes a script one of its own.
	nativeShare = 0.03
)

// wordPair is a source word and a target word, in small letters.
type wordPair struct {
	source, target []rune
	isCapitalised  bool    // the target has a capital that the source lacks
	units          []int32 // see at
	random         float64 // the probability of the target as random letters
	posterior      float64
}

// at returns the place in units of source letter i spelled as so many target letters from j on.
func (p *wordPair) at(i, j, length int) int { return (i*(len(p.target)+1)+j)*(maxSpelling+1) + length }

type unit struct {
	letter   rune
	spelling string
}

type miner struct {
	pairs         []wordPair
	units         []unit
	priors, probs []float64 // of each unit's spelling, given its letter
	share         float64   // of the pairs that are transliterations
}

// Mine returns how to spell the foreign letters of a lexicon's words, and the spellings that it
// found, as a text of unknown.Unit. That text is nil if the languages share their script.
func Mine(ctx context.Context, entries []unknown.Entry, target *corpus.Text) (unknown.Script, *corpus.Text, error) {
	script := unknown.Script{Native: scriptsOf(target)}
	m := newMiner(candidates(entries, &script))
	for i := range iterations {
		if ctx.Err() != nil {
			return script, nil, ctx.Err()
		}
		m.iterate(min(1+float64(i)/2, nullEdge))
	}
	spelled, uses, capitalised := corpus.NewText(), map[unit]int{}, 0
	for i := range m.pairs {
		if p := &m.pairs[i]; p.posterior > 0.5 {
			var words []string
			for _, u := range m.bestUnits(p) {
				words = append(words, unknown.Unit(string(u.letter), u.spelling))
				uses[u]++
			}
			spelled.Add(words)
			if p.isCapitalised {
				capitalised++
			}
		}
	}
	if spelled.Len() < minMined {
		return script, nil, nil
	}
	script.Spellings, script.Capitalised = map[string][]string{}, 2*capitalised > spelled.Len()
	byUse := func(a, b unit) int { return cmp.Or(uses[b]-uses[a], cmp.Compare(a.spelling, b.spelling)) }
	for _, u := range slices.SortedFunc(maps.Keys(uses), byUse) {
		if letter := string(u.letter); len(script.Spellings[letter]) < keptSpellings {
			script.Spellings[letter] = append(script.Spellings[letter], u.spelling)
		}
	}
	return script, spelled, nil
}

func scriptsOf(t *corpus.Text) (names []string) {
	counts, total := map[rune]int{}, 0
	for _, word := range t.Tokens()[:min(len(t.Tokens()), 1_000_000)] {
		for _, r := range t.Vocabulary.Name(word) {
			if unicode.IsLetter(r) {
				counts[r]++
				total++
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unicode.Scripts)) {
		own := 0
		for r, count := range counts {
			if unicode.Is(unicode.Scripts[name], r) {
				own += count
			}
		}
		if float64(own) > nativeShare*float64(total) {
			names = append(names, name)
		}
	}
	return names
}

// candidates pairs foreign words with their best translations. Of too many, it takes a sample by hash.
func candidates(entries []unknown.Entry, script *unknown.Script) (pairs []wordPair) {
	isNot := func(r rune) bool { return !script.IsForeign(r) }
	entries = slices.DeleteFunc(slices.Clone(entries), func(e unknown.Entry) bool {
		target := e.Translations[0].Text
		return strings.ContainsFunc(e.Word, isNot) || strings.ContainsFunc(target, func(r rune) bool { return !unicode.IsLetter(r) || script.IsForeign(r) })
	})
	slices.SortFunc(entries, func(a, b unknown.Entry) int {
		return cmp.Compare(xxhash.Sum64String(a.Word), xxhash.Sum64String(b.Word))
	})
	for _, e := range entries {
		target := e.Translations[0].Text
		p := wordPair{source: []rune(strings.ToLower(e.Word)), target: []rune(strings.ToLower(target))}
		p.isCapitalised = string(p.source) == e.Word && string(p.target) != target
		if len(pairs) < maxPairs && max(len(p.source), len(p.target)) <= maxLetters && len(p.target) <= maxSpelling*len(p.source) {
			pairs = append(pairs, p)
		}
	}
	return pairs
}

// newMiner starts with both components alike: a spelling is random letters, of a length that suits the two scripts.
func newMiner(pairs []wordPair) *miner {
	m := &miner{pairs: pairs, share: 0.3}
	frequency := map[rune]float64{}
	var sourceLetters, targetLetters float64
	for _, p := range pairs {
		sourceLetters, targetLetters = sourceLetters+float64(len(p.source)), targetLetters+float64(len(p.target))
		for _, r := range p.target {
			frequency[r]++
		}
	}
	random := func(letters []rune, meanLength float64) float64 {
		prob := math.Exp(-meanLength)
		for k, r := range letters {
			prob *= meanLength / float64(k+1) * frequency[r] / targetLetters
		}
		return prob
	}
	ratio, ids := targetLetters/sourceLetters, map[unit]int32{}
	for n := range pairs {
		p := &pairs[n]
		p.random, p.units = random(p.target, ratio*float64(len(p.source))), make([]int32, p.at(len(p.source), 0, 0))
		p.eachStep(func(i, j, length int) {
			u := unit{p.source[i], string(p.target[j : j+length])}
			id, known := ids[u]
			if !known {
				id = int32(len(m.units))
				ids[u], m.units, m.priors = id, append(m.units, u), append(m.priors, random(p.target[j:j+length], ratio))
			}
			p.units[p.at(i, j, length)] = id
		})
	}
	m.probs = slices.Clone(m.priors)
	return m
}

// eachStep visits the ways to spell each source letter, in order, that stay near the diagonal.
func (p *wordPair) eachStep(visit func(i, j, length int)) {
	const drift = 3
	n, m := len(p.source), len(p.target)
	for i := range n {
		for j := max(i*m/n-drift, 0); j <= min(i*m/n+drift, m); j++ {
			for length := range min(maxSpelling, m-j, m/n+2) + 1 {
				visit(i, j, length)
			}
		}
	}
}

// iterate runs one step of EM, with the random component so many times likelier for each letter.
func (m *miner) iterate(edge float64) {
	// Discounting keeps a rare letter from explaining a word by having been seen in just that word.
	const discount, priorWeight = 0.9, 1.0
	counts, totals, mined := make([]float64, len(m.units)), map[rune]float64{}, 0.0
	var steps [][3]int
	for n := range m.pairs {
		p := &m.pairs[n]
		var forward, backward [maxLetters + 1][maxLetters + 1]float64
		forward[0][0], backward[len(p.source)][len(p.target)], steps = 1, 1, steps[:0]
		p.eachStep(func(i, j, length int) {
			if forward[i][j] > 0 {
				forward[i+1][j+length] += forward[i][j] * m.probs[p.units[p.at(i, j, length)]]
				steps = append(steps, [3]int{i, j, length})
			}
		})
		spelled := forward[len(p.source)][len(p.target)]
		p.posterior = m.share * spelled / (m.share*spelled + (1-m.share)*p.random*math.Pow(edge, float64(len(p.source))))
		if !(p.posterior > 1e-3) {
			continue
		}
		mined += p.posterior
		for _, step := range slices.Backward(steps) {
			i, j, length := step[0], step[1], step[2]
			id := p.units[p.at(i, j, length)]
			through := m.probs[id] * backward[i+1][j+length]
			backward[i][j] += through
			counts[id] += p.posterior * forward[i][j] * through / spelled
		}
	}
	for id, u := range m.units {
		counts[id] = max(counts[id]-discount, 0)
		totals[u.letter] += counts[id]
	}
	for id, u := range m.units {
		m.probs[id] = (counts[id] + priorWeight*m.priors[id]) / (totals[u.letter] + priorWeight)
	}
	m.share = min(mined/float64(len(m.pairs)+1), 0.99)
}

// bestUnits returns the likeliest way to spell a pair.
func (m *miner) bestUnits(p *wordPair) []unit {
	var best [maxLetters + 1][maxLetters + 1]float64
	var lengths [maxLetters + 1][maxLetters + 1]int
	best[0][0] = 1
	p.eachStep(func(i, j, length int) {
		if prob := best[i][j] * m.probs[p.units[p.at(i, j, length)]]; prob > best[i+1][j+length] {
			best[i+1][j+length], lengths[i+1][j+length] = prob, length
		}
	})
	units := make([]unit, len(p.source))
	for i, j := len(p.source), len(p.target); i > 0; i-- {
		length := lengths[i][j]
		units[i-1], j = unit{p.source[i-1], string(p.target[j-length : j])}, j-length
	}
	return units
}
