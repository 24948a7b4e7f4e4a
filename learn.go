package stele

import (
	"context"
	"errors"
	"io"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/learnt"
	"github.com/stele-mt/stele/model"
)

// Pair is a Source text and its right Target, written as the model's input and output
// are. A pair from Learnt also has the Time when it was learnt.
type Pair = learnt.Pair

// MaxPair is the most bytes in one side of a Pair.
const MaxPair = learnt.MaxBytes

// ErrBadPair is the cause of the error for a pair with a side that is empty, too long or not text.
var ErrBadPair = learnt.ErrBadPair

// Learn stores pairs in the model's folder, and returns once they are on disk. From then on
// the same source gives exactly the latest target, and their words and phrases serve
// other sentences. If one pair is bad or the disk is full, none is stored.
func (m *Model) Learn(ctx context.Context, pairs ...Pair) error {
	if m.learnt == nil {
		return errors.New("only a model from Open can learn")
	}
	if err := m.reading(func() error { return learnt.FolderOf(m.Dir()).Append(ctx, pairs) }); err != nil {
		return err
	}
	return m.Refresh(context.WithoutCancel(ctx)) // what is stored must also be used
}

// Refresh takes up what others have learnt or forgotten in the model's folder. Open and Learn do so too.
func (m *Model) Refresh(ctx context.Context) error {
	if m.learnt == nil {
		return nil
	}
	return m.reading(func() error { return m.learnt.Refresh(ctx) })
}

// Recall returns the target that was learnt for a source, if there is one.
func (m *Model) Recall(source string) (target string, ok bool) {
	if m.learnt.IsEmpty() {
		return "", false
	}
	r, ok := m.learnt.Recall(source)
	return r.Text, ok
}

// LearntWeights returns the weights of the features that learnt pairs bring. Unless Weights
// names one, it has a fixed ratio to the language model's.
func (m *Model) LearntWeights() model.Weights {
	weights := model.Weights{}
	for _, score := range feature.Learnt() {
		weights[score.Name], _ = m.rules.Weights.Of(score.Name)
	}
	return weights
}

// HasLearnt reports whether the model has learnt any pair.
func (m *Model) HasLearnt() bool { return !m.learnt.IsEmpty() }

// Learn is Model.Learn for the model in the folder dir. For a few pairs it does not open the model.
func Learn(ctx context.Context, dir string, pairs ...Pair) error {
	if _, err := languagesOf(dir); err != nil {
		return err
	}
	if err := learnt.FolderOf(dir).Append(ctx, pairs); err != nil || len(pairs) <= learnt.FewPairs {
		return err
	}
	reindex(ctx, dir)
	return nil
}

// reindex does now what the next Open would have to. If it fails, that Open says why.
func reindex(ctx context.Context, dir string) {
	if m, err := open(ctx, dir); err == nil {
		_ = m.Close() // it was only read
	}
}

// Learnt returns the latest pair for each source that the model in dir has learnt, oldest first.
func Learnt(dir string) ([]Pair, error) {
	if _, err := languagesOf(dir); err != nil {
		return nil, err
	}
	return learnt.FolderOf(dir).List()
}

// ExportLearnt writes the pairs of Learnt as a TMX file.
func ExportLearnt(w io.Writer, dir string) error {
	languages, err := languagesOf(dir)
	if err != nil {
		return err
	}
	pairs, err := learnt.FolderOf(dir).List()
	if err != nil {
		return err
	}
	return learnt.WriteTMX(w, pairs, languages)
}

// Forget removes from the folder dir all that its model has learnt for the given sources,
// and returns the number of pairs. An open Model keeps them until its Refresh.
func Forget(ctx context.Context, dir string, sources ...string) (int, error) {
	if _, err := languagesOf(dir); err != nil {
		return 0, err
	}
	count, err := learnt.FolderOf(dir).Forget(ctx, sources)
	if err != nil {
		return 0, err
	}
	if count > 0 {
		reindex(ctx, dir)
	}
	return count, nil
}

// ForgetAll is Forget for every source.
func ForgetAll(ctx context.Context, dir string) error {
	if _, err := languagesOf(dir); err != nil {
		return err
	}
	return learnt.FolderOf(dir).ForgetAll(ctx)
}

// languagesOf fails unless dir holds a model.
func languagesOf(dir string) (languages model.Languages, err error) {
	err = model.Read(dir, func(config model.Config, _ model.Weights) error {
		languages = config.Languages
		return nil
	})
	return languages, err
}
