package train

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/model"
)

func TestWeightsOutliveTraining(t *testing.T) {
	for _, stages := range []string{"removed", "cached", "kept"} {
		job, path := toyJob(t, 30)
		out, work, notes := path("model"), "", ""
		job.NoTuning, job.Labels, job.Progress = true, "none", func(e Event) { notes += e.Note }
		switch stages {
		case "cached":
			job.Cache = path("cache")
		case "kept":
			work = path("work")
		}
		check.Must(Train(t.Context(), job, out, work))
		weights := check.Must(model.ReadWeights(filepath.Join(out, model.WeightsFile)))
		weights["Glue"] = -7
		check.OK(t, compile.Reweigh(t.Context(), out, weights, 1))
		tuned := contents(out)

		report := check.Must(Train(t.Context(), job, out, work))
		if !maps.Equal(contents(out), tuned) || !strings.Contains(notes, "stay as they are") {
			t.Errorf("%s: the same job changes the model, or says only %q", stages, notes)
		}
		if strings.Contains(redone(report), "extract") != (stages == "removed") {
			t.Errorf("%s: it redid %q", stages, redone(report))
		}

		job.LMOrder = 2
		check.Must(Train(t.Context(), job, out, work))
		now := contents(out)
		if now["weights.kept-1"] != tuned["weights"] || now["weights"] == tuned["weights"] || !strings.Contains(notes, "weights.kept-1") {
			t.Errorf("%s: another job loses the weights, or says only %q", stages, notes)
		}
	}
}

func TestRepeatingAJobMendsItsModel(t *testing.T) {
	job, path := toyJob(t, 30)
	job.NoTuning, job.Labels, job.Cache = true, "none", path("cache")
	check.Must(Train(t.Context(), job, path("model"), ""))
	whole := contents(path("model"))
	for name := range whole {
		if model.IsFileName(name) {
			check.OK(t, os.Truncate(filepath.Join(path("model"), name), 100))
			check.Must(Train(t.Context(), job, path("model"), ""))
		}
		if !maps.Equal(contents(path("model")), whole) {
			t.Errorf("%s stays damaged", name)
		}
	}
}

func TestAFinishedModelHoldsOnlyWhatDecodingNeeds(t *testing.T) {
	job, path := toyJob(t, 30)
	check.Must(Train(t.Context(), job, path("model"), ""))
	check.OK(t, model.Read(path("model"), func(config model.Config, _ model.Weights) error {
		const others = 3 // model.toml, the weights and the ranking
		if entries := check.Must(os.ReadDir(path("model"))); len(entries) != len(config.Files())+others {
			t.Errorf("the folder holds %v", entries)
		}
		return nil
	}))
	_, err := Train(t.Context(), job, path("other"), path("model"))
	check.Fails(t, err, "not be another model")
}

func TestARefusedCorpusSparesTheStagesOfAnInterruptedJob(t *testing.T) {
	job, path := toyJob(t, 30)
	job.NoTuning, job.Labels = true, "none"
	check.Must(Build(t.Context(), job, filepath.Join(path("model"), model.WorkDir)))
	mistaken := job
	mistaken.Source = path("ids")
	var ids []byte
	for i := range 30 {
		ids = fmt.Appendln(ids, 1000+i)
	}
	check.OK(t, os.WriteFile(mistaken.Source, ids, 0o600))
	_, err := Train(t.Context(), mistaken, path("model"), "")
	check.Fails(t, err, "column of ids")
	if got := redone(check.Must(Train(t.Context(), job, path("model"), ""))); got != "rank" {
		t.Errorf("it redid %q", got)
	}
}
