package train

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/eval"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
)

func TestACharacterModelLooksSeenWordsUp(t *testing.T) {
	// All but a few words turn v into u. One exception is longer than any phrase.
	var corpus strings.Builder
	for i := range 600 {
		stem := string([]rune{'a' + rune(i%20), 'a' + rune(i/20%20), 'a' + rune(i/400)})
		fmt.Fprintf(&corpus, "v%s\tu%[1]s\n", stem)
	}
	long := "v" + strings.Repeat("abc", 9)
	corpus.WriteString("vnd\tand\nvnd\tand\nvnd\tund\nvom\tvon dem\nvaaa vier\tuaaa vier\n" + long + "\t" + long + "\n")
	job := Job{Data: Data{Corpus: testdir.Write(t, "corpus.tsv", corpus.String()), Characters: BothSides}}
	job.NBest = 10
	out := filepath.Join(t.TempDir(), "model")
	if tuned := check.Must(Train(t.Context(), job, out, "")).Tuned; tuned.Metric != eval.Accuracy || tuned.Weights[seenFeature] != seenWeight {
		t.Errorf("tuning gave %+v", tuned)
	}
	want := []string{"and", "von dem", "vier", long, "undo", "undo and vier uaaa"}
	if got := translate(t, out, "vnd", "vom", "vier", long, "vndo", "vndo vnd vier vaaa"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	m := check.Must(stele.Open(out))
	defer func() { check.OK(t, m.Close()) }()
	if list := check.Must(m.Translate(t.Context(), "vnd", stele.Options{NBest: 3})).Hypotheses; len(list) < 2 || list[0].Text != "and" {
		t.Errorf("the alternatives are %+v", list)
	}
	marked := stele.Options{Input: stele.Input{Markup: "inclusive"}}
	if list := check.Must(m.Translate(t.Context(), `<a translation="or">vnd</a>`, marked)).Hypotheses; list[0].Text == "and" && list[0].Score > seenWeight/2 {
		t.Errorf("looking up outweighs the markup: %+v", list)
	}
}
