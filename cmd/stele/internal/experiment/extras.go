package experiment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/train"
)

// extra is a column that a recipe may ask for. Its cells are means over the seeds.
// Columns that come together have one name.
type extra struct {
	name, title string
	decimals    int
	// ask, if set, asks the decoder for what measure needs, such as trees.
	ask     func(*stele.Options)
	measure func(system *train.Trained, test []stele.Result) float64
}

func extras() []extra {
	return append([]extra{
		{name: "copied", title: "Lines copied", measure: func(_ *train.Trained, test []stele.Result) (copied float64) {
			for _, result := range test {
				if result.Failure != nil {
					copied++
				}
			}
			return copied
		}},
		{name: "features", title: "Features", measure: func(system *train.Trained, _ []stele.Result) float64 {
			return float64(len(system.Weights))
		}},
	}, jumpColumns()...)
}

// extras returns the columns that the recipe asks for.
func (r *Recipe) extras() ([]extra, error) {
	var names []string
	var chosen []extra
	for _, e := range extras() {
		names = append(names, e.name)
	}
	for _, name := range r.Columns {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("unknown column %q: want one of %s", name, strings.Join(slices.Compact(names), ", "))
		}
		chosen = append(chosen, slices.DeleteFunc(extras(), func(e extra) bool { return e.name != name })...)
	}
	return chosen, nil
}
