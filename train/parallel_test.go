package train

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

func TestTextThatIsNotParallelIsRefused(t *testing.T) {
	for want, change := range map[string]func([]string) []string{
		"other: they are off by a line, with each translation above": func(l []string) []string { return append(l[1:], l[0]) },
		"from about line 3": func(l []string) []string { return append(append(l[:345:345], "extra"), l[345:len(l)-1]...) },
		"the target looks like a column of ids": func(l []string) []string {
			for i := range l {
				l[i] = fmt.Sprint(i)
			}
			return l
		},
	} {
		job, path := toyJob(t, 600)
		job.Alignment, job.Labels, job.NoTuning, job.System = "", "", true, "phrase"
		edit(job.Target, change)
		_, err := Train(t.Context(), job, path("model"), "")
		check.Fails(t, err, "train.tgt", want, "--allow-mismatch")
		if _, left := os.Stat(path("model")); !errors.Is(err, ErrNotParallel) || left == nil {
			t.Errorf("%v is not ErrNotParallel, or a folder is left", err)
		}
		job.AllowMismatch = true
		check.Must(Train(t.Context(), job, path("model"), ""))
	}
}

func TestACorpusOfOneRepeatedPairIsNotCalledSmall(t *testing.T) {
	job, path := toyJob(t, 600)
	notes := ""
	job.DevSource, job.DevTargets, job.Alignment, job.Progress = "", nil, "", func(e Event) { notes += e.Note }
	for _, file := range []string{job.Source, job.Target} {
		edit(file, func(l []string) []string { return slices.Repeat(l[:1], len(l)) })
	}
	check.Must(Train(t.Context(), job, path("model"), ""))
	if !strings.Contains(notes, "600 pairs, but too few different") {
		t.Errorf("the notes are %q", notes)
	}
}
