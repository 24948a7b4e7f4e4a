package stele_test

import (
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/compat"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/textio"
)

// The models in testdata/format-N were stored under format version N, from a few
// pairs of the demo's model-written corpus. Every release must open them whole.
// Add a folder for a new version, and never regenerate an old one.
func TestStoredModelsOfEveryFormatOpen(t *testing.T) {
	lists, err := filepath.Glob("testdata/format-*/*.nbest")
	check.OK(t, err)
	if len(lists) == 0 {
		t.Fatal("there are no stored models")
	}
	input := []string{"Wir haben das Fenster nicht geschlossen.", "Wie groß ist die Zeitung?"}
	for _, list := range lists {
		m := open(t, strings.TrimSuffix(list, ".nbest"))
		check.OK(t, m.Check())
		if !m.IsRanked() {
			t.Errorf("%s: the stored ranking is not used", list)
		}
		want, err := textio.ReadLines(list)
		check.OK(t, err)
		results, err := m.TranslateAll(t.Context(), input, stele.Options{NBest: 2, Links: true, Search: stele.Cube}, 1)
		check.OK(t, err)
		for i, line := range want {
			h, fields := results[i/2].Hypotheses[i%2], strings.Split(line, " ||| ")
			score, err := strconv.ParseFloat(fields[3], 64)
			check.OK(t, err)
			if h.Text != fields[1] || math.Abs(h.Score-score) > 1e-4 || string(compat.AppendExtras(nil, &h)) != " ||| "+fields[4] {
				t.Errorf("%s:%d: got %+v, want %s", list, i+1, h, line)
			}
		}
	}
}
