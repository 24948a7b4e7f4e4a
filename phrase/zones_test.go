package phrase_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/model"
)

// TestWallsAndZonesKeepJustTheOrdersThatRespectThem copies the words a to f, so that a translation spells its order.
func TestWallsAndZonesKeepJustTheOrdersThatRespectThem(t *testing.T) {
	const letters = "abcdef"
	for _, limit := range []int{model.AnyDistortion, 2, 4} {
		config, dir := model.NewPhraseConfig(), t.TempDir()
		config.Phrases.DistortionLimit = limit
		table := compile.Table{Text: "a ||| a ||| 1", Table: grammar.Table{Dialect: grammar.MosesPhrase}}
		check.OK(t, compile.Model(t.Context(), compile.Sources{Tables: []compile.Table{table}}, config, dir, compile.Options{}))
		m, err := stele.Open(dir)
		check.OK(t, err)
		orders := func(pieces []string) (all []string) {
			result, err := m.Translate(t.Context(), strings.Join(pieces, " "),
				stele.Options{NBest: 1000, PopLimit: stele.Unlimited, Input: stele.Input{Markup: input.Exclusive}})
			check.OK(t, err)
			check.OK(t, result.Failure)
			for _, h := range result.Hypotheses {
				all = append(all, strings.ReplaceAll(h.Text, " ", ""))
			}
			return slices.Sorted(slices.Values(all))
		}
		free := orders(strings.Split(letters, ""))
		r := rand.New(rand.NewPCG(1, 0))
		for range 40 {
			start, wall := r.IntN(len(letters)), 1+r.IntN(len(letters)-1)
			end := start + 1 + r.IntN(len(letters)-start)
			pieces := strings.Split(letters, "")
			pieces[start] = "<zone>" + pieces[start]
			pieces[end-1] += "</zone>"
			pieces[wall-1] += "<wall/>"
			before, after := letters[:wall], letters[wall:]
			if start < wall && wall < end {
				before, after = letters[start:wall], letters[wall:end]
			}
			want := slices.DeleteFunc(slices.Clone(free), func(order string) bool {
				zone := letters[start:end]
				return strings.LastIndexAny(order, zone)-strings.IndexAny(order, zone) >= len(zone) || strings.LastIndexAny(order, before) > strings.IndexAny(order, after)
			})
			if got := orders(pieces); !slices.Equal(got, want) {
				t.Fatalf("limit %d, %s:\n got %v\nwant %v", limit, pieces, got, want)
			}
		}
		check.OK(t, m.Close())
	}
}
