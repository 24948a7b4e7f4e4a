package train

// A finished model keeps no stages, so repeating its job would take as long as
// the first time, only to give the same model. A small record in Resources.Cache
// spares that: it says which model the job gave. It holds no text of the corpus.

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/stage"
	"github.com/stele-mt/stele/model"
)

// finished is the record of a job.
type finished struct {
	Stamp  string
	Report Report
}

// stampOf drops the extension, or the store would look for a file of that name.
func stampOf(config model.Config) string {
	return strings.TrimSuffix(config.Format.StagedWeights, filepath.Ext(config.Format.StagedWeights))
}

// trainOnce calls train, unless the draft's folder holds the model that the job gave before.
func (j *Job) trainOnce(ctx context.Context, draft *model.Draft, train func() (Report, error)) (Report, error) {
	if j.Cache == "" {
		return train()
	}
	records, openErr := stage.Open(j.Cache)
	key, keyErr := j.key(records)
	if errors.Join(openErr, keyErr) != nil {
		return train() // which needs no cache, and reports a bad input itself
	}
	record, _, found := stage.Find[finished](records, key)
	previous, err := draft.Revise()
	if found && err == nil && stampOf(previous.Config) == record.Stamp && isIntact(previous) {
		return j.repeat(ctx, previous, record.Report)
	}
	report, err := train()
	if err != nil {
		return report, err
	}
	if trained, err := draft.Revise(); err == nil {
		_ = stage.Save(records, key, finished{stampOf(trained.Config), report}, stage.Cost{}) // the cache may be read-only
	}
	return report, nil
}

// key stands for the job's settings, the content of its files and this program.
func (j *Job) key(store *stage.Store) (stage.Key, error) {
	job := *j
	for _, path := range job.Paths() {
		prints, err := job.Fingerprints(store, *path)
		if err != nil {
			return stage.Key{}, err
		}
		*path = prints[0] + filepath.Ext(*path) // which may say what format the file is in
	}
	program, err := os.Executable()
	if err != nil {
		return stage.Key{}, err
	}
	build, err := store.Fingerprints(program)
	if err != nil {
		return stage.Key{}, err
	}
	return stage.NewKey("job", build, job)
}

func isIntact(m *model.Revision) bool {
	files := stage.At(m.Dir)
	for _, name := range m.Config.Files() {
		if !files.IsIntact(name) {
			return false
		}
	}
	return true
}

// repeat reports the earlier run's stages, and ranks the rules under the weights that the model has now.
func (j *Job) repeat(ctx context.Context, m *model.Revision, report Report) (Report, error) {
	for i := range report.Stages {
		timing := &report.Stages[i]
		timing.Reused = true
		j.tell(Event{Stage: timing.Stage, Done: 1, Cost: &timing.Cost})
	}
	j.noteEdits(m)
	return report, compile.CommitWeights(ctx, m, nil, j.Threads)
}
