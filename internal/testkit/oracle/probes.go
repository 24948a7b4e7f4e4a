package oracle

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
)

// Probes returns a feature of each kind, and a second stateful one. Their values
// follow from a translation's words and links, which is how WithProbes finds them.
func Probes(rescorer bool) []feature.Feature {
	probes := []feature.Feature{linkedWords{}, bigrams{}, linkedPositions{}}
	if rescorer {
		probes = append(probes, crossings{})
	}
	return probes
}

// WithProbes returns derivations of some words with the Probes added, best first.
func WithProbes(all []Derivation, words []string, rescorer bool) []Derivation {
	all = slices.Clone(all)
	for i := range all {
		d := &all[i]
		d.Features = maps.Clone(d.Features)
		output := strings.Fields(d.Text)
		for _, link := range d.Links {
			d.Features["LinkedWords"] += affinity(words[link.Source], output[link.Target])
			d.Features["LinkedPositions"] += float64(link.Source % 3)
		}
		marked := slices.Concat([]string{Begin}, output, []string{End})
		for k, word := range marked[1:] {
			d.Features["Bigrams"] += affinity(marked[k], word)
		}
		d.Features["Crossings"] = countCrossings(d.Links)
		if !rescorer {
			delete(d.Features, "Crossings")
		}
		for _, probe := range Probes(rescorer) {
			score := probe.Scores()[0]
			d.Score += score.Initial * d.Features[score.Name]
		}
	}
	slices.SortStableFunc(all, func(a, b Derivation) int { return cmp.Compare(b.Score, a.Score) })
	return all
}

func affinity(a, b string) float64 { return float64(xxhash.Sum64String(a+" "+b)%16) / 16 }

func distinctLinks(r *feature.Rule) []grammar.Link {
	return slices.Compact(slices.SortedFunc(slices.Values(r.Links()), func(a, b grammar.Link) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Target, b.Target))
	}))
}

type linkedWords struct{}

func (linkedWords) Scores() []feature.Score {
	return []feature.Score{{Name: "LinkedWords", Initial: 0.7}}
}

func (linkedWords) ScoreRule(r *feature.Rule, v *feature.Values) {
	for _, link := range distinctLinks(r) {
		v.Add("LinkedWords", affinity(r.Source()[link.Source], r.Word(r.Target()[link.Target])))
	}
}

type linkedPositions struct{}

func (linkedPositions) Scores() []feature.Score {
	return []feature.Score{{Name: "LinkedPositions", Initial: -0.3}}
}

func (linkedPositions) Apply(a *feature.Application, v *feature.Values) feature.State {
	for _, link := range distinctLinks(&a.Rule) {
		v.Add("LinkedPositions", float64(a.Sentence.Positions(a)[link.Source]%3))
	}
	return 0
}

// bigrams has a hypothesis's first and last symbol, plus 3, in the halves of its state.
type bigrams struct{}

func (bigrams) Scores() []feature.Score { return []feature.Score{{Name: "Bigrams", Initial: 0.9}} }

func (bigrams) Apply(a *feature.Application, v *feature.Values) feature.State {
	var first, last feature.State
	for _, symbol := range a.Target() {
		ends := feature.State(symbol+3) * 0x10001
		if symbol.IsGap() {
			ends = a.Fillers[symbol.GapIndex()].State
		}
		if ends == 0 {
			continue
		}
		if last != 0 {
			v.Add("Bigrams", affinity(a.Word(grammar.Symbol(last)-3), a.Word(grammar.Symbol(ends>>16)-3)))
		}
		first, last = cmp.Or(first, ends>>16), ends&0xffff
	}
	return first<<16 | last
}

type crossings struct{}

func (crossings) Scores() []feature.Score { return []feature.Score{{Name: "Crossings", Initial: 1.3}} }

func (crossings) Rescore(d *feature.Derivation, v *feature.Values) {
	v.Add("Crossings", countCrossings(d.Links))
}

func countCrossings(links []feature.Link) (count float64) {
	for _, a := range links {
		for _, b := range links {
			if a.Source < b.Source && a.Target > b.Target {
				count++
			}
		}
	}
	return count
}
