package extract

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/cluster"
	"github.com/stele-mt/stele/internal/testkit/check"
)

// piecesInMemory holds the pieces of each part.
type piecesInMemory [][][]byte

func (p piecesInMemory) Each(visit func([]byte) error) error {
	for _, piece := range slices.Concat(p...) {
		if err := visit(piece); err != nil {
			return err
		}
	}
	return nil
}

func (p piecesInMemory) Across(index int, visit func([]byte) error) error {
	var column [][]byte
	for _, pieces := range p {
		column = append(column, pieces[index])
	}
	return piecesInMemory{column}.Each(visit)
}

func TestPartsMergeIntoTheSameRules(t *testing.T) {
	for seed := range uint64(15) {
		text, options := randomCase(t, seed, 200, 5)
		if seed%4 == 1 {
			input := [][]string{randomSentence(rand.New(rand.NewPCG(seed, 1)), 12, 5)}
			options.Filter = grammar.NewFilter(input, text.Source.Vocabulary, 0)
		}
		if seed%2 == 1 {
			options.Indicators, options.Pruning = true, Pruning{MinPairs: 2, ShortPhrase: 2, Limit: 5}
		}
		want, wantStats := extractAll(t, text, options)

		var steps [Steps]piecesInMemory
		count := 1 + int(seed%6)
		for step := range Steps {
			steps[step] = make(piecesInMemory, count)
			for index := range count {
				// The machines need not be alike.
				options.Threads, options.Memory = 1+index%2, []int64{0, 0, 100_000}[(index+int(step))%3]
				check.OK(t, newExtractor(t, text, options).RunPart(t.Context(), step, cluster.Part{Index: index, Count: count}, steps[max(step-1, 0)],
					func(piece []byte) error {
						steps[step][index] = append(steps[step][index], slices.Clone(piece))
						return nil
					}))
			}
		}
		var got []*grammar.Rule
		stats, err := newExtractor(t, text, options).Merge(t.Context(), steps[Collect], steps[Score], collect(&got))
		check.OK(t, err)
		if len(want) == 0 || !slices.EqualFunc(got, want, same) || stats != wantStats {
			t.Fatalf("seed %d: %d parts give other rules (%+v) than one process (%+v)", seed, count, stats, wantStats)
		}
	}
}
