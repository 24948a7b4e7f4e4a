package train

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/trie"
)

func TestScoresAreRoundedUnlessEveryRuleIsKept(t *testing.T) {
	for prune, wantRounded := range map[Pruning]bool{"": true, PruneNone: false} {
		job, path := toyJob(t, 20)
		job.Prune, job.NoTuning = prune, true
		check.Must(Train(t.Context(), job, path("model"), ""))
		g := check.Must(grammar.Open(check.Must(filepath.Glob(path("model/grammar-*")))[0]))
		reader, rounded := g.Reader(), true
		check.OK(t, g.EachSide(func(side grammar.Side, key []trie.Symbol) error {
			return reader.Each(side, key, func(r *grammar.Rule) error {
				for _, f := range r.Features {
					rounded = rounded && math.Mod(float64(f.Value), grammar.LogStep) == 0
				}
				return nil
			})
		}))
		if rounded != wantRounded || g.Rules == 0 {
			t.Errorf("pruning %q gives %d rules, rounded: %v", prune, g.Rules, rounded)
		}
		check.OK(t, g.Close())
	}
}
