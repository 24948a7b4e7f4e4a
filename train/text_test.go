package train_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/train"
)

func TestNumbersStayWordsBesideAReadyMadeLM(t *testing.T) {
	corpus := testdir.Write(t, "corpus.tsv", strings.Repeat("hier 1234 Häuser\there 1234 houses\nhier\there\n", 5))
	arpa := testdir.Write(t, "lm.arpa", "\\data\\\nngram 1=6\n\n\\1-grams:\n-9\t<unk>\n-99\t<s>\n-1\t</s>\n-1\there\n-1\t1234\n-1\thouses\n\n\\end\\\n")
	for _, lms := range [][]string{nil, {arpa}} {
		var job train.Job
		job.Corpus, job.LMs, job.NoTuning = corpus, lms, true
		out := filepath.Join(t.TempDir(), "model")
		check.Must(train.Train(t.Context(), job, out, ""))
		m := check.Must(stele.Open(out))
		if tokens := m.SourceTokens("hier 1234 Häuser"); slices.Contains(tokens, "1234") != (lms != nil) {
			t.Errorf("with the LMs %q, the tokens are %q", lms, tokens)
		}
		check.OK(t, m.Close())
	}
}
