package experiment

import (
	"fmt"
	"math"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/train"
)

// jumpColumns give the percentage of a phrase or chunk system's phrases that
// are reached by jumping over so many source words. Other systems have none.
func jumpColumns() (columns []extra) {
	for _, words := range [...][2]int{{0, 0}, {1, 2}, {3, 6}, {7, 12}, {13, math.MaxInt}} {
		title := fmt.Sprintf("Jump %d–%d, %%", words[0], words[1])
		switch words[1] {
		case 0:
			title = "No jump, %"
		case math.MaxInt:
			title = fmt.Sprintf("Jump %d+, %%", words[0])
		}
		columns = append(columns, extra{
			name: "jumps", title: title, decimals: 2,
			ask: func(o *stele.Options) { o.Tree = true },
			measure: func(system *train.Trained, test []stele.Result) float64 {
				if system.Config.Phrases == nil {
					return 0
				}
				return percentWithin(test, words[0], words[1])
			},
		})
	}
	return columns
}

func percentWithin(test []stele.Result, least, most int) float64 {
	var within, all float64
	for _, result := range test {
		for _, jump := range result.Hypotheses[0].Tree.Jumps() {
			if all++; least <= jump && jump <= most {
				within++
			}
		}
	}
	return 100 * within / max(all, 1)
}
