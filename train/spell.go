package train

import (
	"slices"
	"strings"

	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/tune"
)

// spell turns a character model's tokens into words.
func spell(tokens string, seen *model.SeenWords) string {
	var words strings.Builder
	for token := range strings.SplitSeq(tokens, " ") {
		if token == seen.Blank {
			token = " "
		}
		words.WriteString(token)
	}
	return words.String()
}

func spellReferences(references [][]string, seen *model.SeenWords) [][]string {
	spelled := make([][]string, len(references))
	for i, lines := range references {
		for _, line := range lines {
			spelled[i] = append(spelled[i], spell(line, seen))
		}
	}
	return spelled
}

// spellLists spells the hypotheses, and drops those that look fewer words up than
// the best does, since no tuning can bring them to the top.
func spellLists(lists [][]tune.Hypothesis, seen *model.SeenWords) {
	lookups := func(h tune.Hypothesis) float64 {
		if at := slices.IndexFunc(h.Features, func(f tune.Feature) bool { return f.Name == seen.Feature }); at >= 0 {
			return h.Features[at].Value
		}
		return 0
	}
	for s, list := range lists {
		lists[s] = nil
		for _, h := range list {
			if lookups(h) >= lookups(list[0]) {
				lists[s] = append(lists[s], tune.Hypothesis{Text: spell(h.Text, seen), Features: h.Features})
			}
		}
	}
}
