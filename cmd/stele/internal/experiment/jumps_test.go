package experiment

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/testkit/toycorpus"
	"github.com/stele-mt/stele/train"
)

func TestJumpsAreADistribution(t *testing.T) {
	const systems = `[[system]]
name = "Monotone"
system = "phrase"
max-phrase = 1
distortion-limit = 0
[[system]]
name = "Chunking"
system = "chunk"
max-phrase = 1
`
	data, out := t.TempDir(), t.TempDir()
	for name, pairs := range map[string]int{"train": 200, "dev": 20, "test": 40} {
		toycorpus.Write(t, data, name, pairs)
	}
	recipe := check.Must(Read(testdir.Write(t, "r.toml", strings.Replace(header, "copied", "jumps", 1)+systems), Overrides{Data: data, Seeds: []uint64{1}}))
	e := check.Must(New(recipe, filepath.Join(out, "work")))
	check.Must(0, e.Run(t.Context(), nil, func(train.Event) {}))
	table := strings.Split(check.Must(e.Write(t.Context(), out)), "\n")
	if !strings.HasSuffix(table[0], "| No jump, % | Jump 1–2, % | Jump 3–6, % | Jump 7–12, % | Jump 13+, % |") ||
		!strings.HasSuffix(table[2], "| 100.00 | 0.00 | 0.00 | 0.00 | 0.00 |") {
		t.Fatal(strings.Join(table, "\n"))
	}
	cells := strings.Split(table[3], "|")
	var total, share float64
	for _, cell := range slices.Backward(cells[len(cells)-6 : len(cells)-1]) {
		share = check.Must(strconv.ParseFloat(strings.TrimSpace(cell), 64))
		total += share
	}
	if math.Abs(total-100) > 0.03 || share == 100 {
		t.Errorf("the chunk system's row is %s", table[3])
	}
}
