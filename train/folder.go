package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/fault"
	"github.com/stele-mt/stele/internal/stage"
	"github.com/stele-mt/stele/model"
)

// Train makes the folder out hold the job's model. Until it succeeds, out holds
// its previous model. Stages are kept in the folder work, which other jobs may
// share. If that is empty they are inside out, and are removed at the end, since
// they hold the corpus.
//
// If out holds this same model, and that was tuned or edited since, it stays as it is.
func Train(ctx context.Context, job Job, out, work string) (Report, error) {
	job, err := job.completeAlone("")
	if err != nil {
		return Report{}, err
	}
	own := filepath.Join(out, model.WorkDir)
	work = filepath.Clean(cmp.Or(work, own))
	if work != own {
		if err := job.checkWorkFolder(work, out); err != nil {
			return Report{}, err
		}
	}
	draft, err := model.Begin(out)
	if err != nil {
		return Report{}, err
	}
	defer draft.Discard()
	if work != own {
		return job.trainInto(ctx, draft, work)
	}
	_, err = os.Stat(own)
	resuming := err == nil
	report, err := job.trainOnce(ctx, draft, func() (Report, error) { return job.trainInto(ctx, draft, own) })
	refused := errors.Is(err, ErrNotParallel) && !resuming // and so has left nothing worth keeping
	if err != nil && !refused {
		_ = os.Remove(own) // only if no stage has finished
		return report, err
	}
	return report, errors.Join(err, os.RemoveAll(own))
}

func (j *Job) checkWorkFolder(work, out string) error {
	if isWithin(work, out) || model.Exists(work) {
		return fmt.Errorf("the work folder %s must be outside the model, and not be another model", work)
	}
	if parent := filepath.Dir(work); model.Exists(parent) {
		j.note(corpusStage, "warning: %s will hold the corpus as text; remove it before you share the model %s", work, parent)
	}
	return nil
}

func isWithin(path, dir string) bool {
	path, pathErr := filepath.Abs(path)
	dir, dirErr := filepath.Abs(dir)
	relative, err := filepath.Rel(dir, path)
	return errors.Join(pathErr, dirErr, err) == nil && filepath.IsLocal(relative)
}

func (j *Job) trainInto(ctx context.Context, draft *model.Draft, work string) (Report, error) {
	trained, err := Build(ctx, *j, work)
	if err != nil {
		return Report{}, err
	}
	for _, file := range trained.Config.Files() {
		if err := draft.AddLink(work, file); err != nil {
			return Report{}, err
		}
	}
	p := pipeline{Job: *j, Trained: *trained}
	err = p.commit(ctx, draft)
	return p.Report, err
}

const rankStage = "rank"

// commit ranks the rules, for the first time, and completes a draft that holds the model's files.
func (p *pipeline) commit(ctx context.Context, draft *model.Draft) error {
	p.tell(Event{Stage: rankStage})
	draft.Note = func(text string) { p.note(rankStage, "%s", text) }
	cost, err := stage.Measure(func() error {
		return fault.Guard(func() error { return p.replaceModel(ctx, draft) })
	})
	if err != nil {
		return err
	}
	p.ended(rankStage, cost)
	entries, err := os.ReadDir(draft.Dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !info.IsDir() {
			p.Report.Bytes += info.Size()
		}
	}
	return err
}

// replaceModel commits the trained model, unless the folder's own began as this one.
func (p *pipeline) replaceModel(ctx context.Context, draft *model.Draft) error {
	stamp, err := model.Stamp(p.Config, p.Weights)
	if err != nil {
		return err
	}
	previous, err := draft.Revise()
	if err != nil || previous.Config.Format != stamp {
		return compile.Commit(ctx, draft, p.Config, p.Weights, p.Threads)
	}
	p.noteEdits(previous)
	return compile.CommitWeights(ctx, previous, nil, p.Threads)
}

func (r *Resources) noteEdits(m *model.Revision) {
	if now, _ := model.Stamp(m.Config, m.Weights); now != m.Config.Format { // an invalid one differs too
		r.note(rankStage, "%s is this same model, tuned or edited since: its weights and settings stay as they are", m.Dir)
	}
}
