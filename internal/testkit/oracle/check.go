package oracle

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/decode"
)

// Near reports whether two scores are equal but for the rounding of 32-bit sums.
func Near(a, b float64) bool { return math.Abs(a-b) <= 1e-4+1e-5*math.Abs(a) }

// Found makes a Derivation of what a decoder returned.
func Found(text string, features []feature.Value, total float64, links []feature.Link, tree *decode.Tree) Derivation {
	d := Derivation{Text: text, Features: map[string]float64{}, Score: total, Links: links, Tree: tree}
	for _, f := range features {
		d.Features[f.Name] += f.Value
	}
	return d
}

// equals ignores the links and the tree if found lacks them.
func (d *Derivation) equals(found *Derivation) bool {
	if d.Text != found.Text || !Near(d.Score, found.Score) {
		return false
	}
	for _, features := range []map[string]float64{d.Features, found.Features} {
		for name := range features {
			if !Near(d.Features[name], found.Features[name]) {
				return false
			}
		}
	}
	return (found.Links == nil || slices.Equal(d.Links, found.Links)) && (found.Tree == nil || reflect.DeepEqual(d.Tree, found.Tree))
}

// CheckSound returns an error unless each derivation found is another one of all, as
// even a pruned search must have it.
func CheckSound(found, all []Derivation) error {
	used := make([]bool, len(all))
next:
	for rank := range found {
		for i := range all {
			if !used[i] && all[i].equals(&found[rank]) {
				used[i] = true
				continue next
			}
		}
		like := slices.DeleteFunc(slices.Clone(all), func(d Derivation) bool { return d.Text != found[rank].Text })
		return fmt.Errorf("rank %d is repeated or is no derivation:\n%v\nthose that read the same:\n%v", rank, found[rank], like[:min(len(like), 5)])
	}
	return nil
}

// CheckBest returns an error unless found is the n best of all, or the n best
// with distinct translations. Ties may come in any order.
func CheckBest(found, all []Derivation, n int, distinct bool) error {
	want := all
	if distinct {
		if want = Distinct(all); len(Distinct(found)) != len(found) {
			return fmt.Errorf("of %d translations, only %d are distinct", len(found), len(Distinct(found)))
		}
	}
	if want = want[:min(len(want), n)]; len(found) != len(want) {
		return fmt.Errorf("found %d, want %d", len(found), len(want))
	}
	if err := CheckSound(found, all); err != nil {
		return err
	}
	for rank := range want {
		if !Near(found[rank].Score, want[rank].Score) {
			return fmt.Errorf("rank %d is\n%v\nwant\n%v", rank, found[rank], want[rank])
		}
	}
	return nil
}
