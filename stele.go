// Package stele translates with a compiled model. Open one once, and then call
// Translate from any number of goroutines, with options for each call.
//
// Package compile makes a model from rule tables, and package train from parallel text.
package stele

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/decode"
	"github.com/stele-mt/stele/internal/learnt"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/text"
	"github.com/stele-mt/stele/model"
)

// ErrClosed is the error of a Model after Close.
var ErrClosed = errors.New("the model is closed")

// Model is an open model. It is safe for concurrent use, even while it learns.
type Model struct {
	rules   *rules.Weighted
	decoder *decode.Decoder
	added   []feature.Feature
	text    *text.Codec
	learnt  *learnt.Memory // nil unless the model comes from Open
	users   *atomic.Int32  // the open Models that share the mapped files

	lifetime sync.RWMutex // read-locked by each call that reads the mapped files
	closed   bool
}

// Open maps the model in the folder dir, and reads what it has learnt. Replacing
// the model on disk afterwards does not disturb the open one.
func Open(dir string) (*Model, error) { return open(context.Background(), dir) }

func open(ctx context.Context, dir string) (m *Model, err error) {
	err = model.Read(dir, func(config model.Config, weights model.Weights) (err error) {
		m, err = OpenFiles(dir, config, weights)
		return err
	})
	if err != nil {
		return nil, err
	}
	m.learnt = learnt.New(m.rules, m.text)
	if err := m.Refresh(ctx); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	m.saveIndex()
	return m, nil
}

// saveIndex spares the next Open the aligning of many learnt pairs, unless damage may have spoilt it.
func (m *Model) saveIndex() {
	if m.learnt != nil && m.rules.Err() == nil {
		m.learnt.SaveIndex()
	}
}

// OpenFiles maps the files in dir that config names, whatever model that folder holds.
// The result has learnt nothing, and cannot learn.
func OpenFiles(dir string, config model.Config, weights model.Weights) (*Model, error) {
	codec, err := text.Open(dir, config.Text, config.Input)
	if err != nil {
		return nil, err
	}
	w, err := rules.OpenFiles(dir, config, weights)
	if err != nil {
		return nil, err
	}
	m := &Model{rules: w, decoder: &decode.Decoder{Model: w}, text: codec, users: new(atomic.Int32)}
	m.users.Add(1)
	return m, nil
}

// WithWeights returns a Model that shares m's files, features and learnt pairs but has
// other weights. Each must be closed, in any order.
func (m *Model) WithWeights(weights model.Weights) (*Model, error) { return m.with(weights, m.added) }

// WithFeatures is WithWeights for a Model with more features. Their scores have
// their initial weights, unless m's weights name them.
func (m *Model) WithFeatures(features ...feature.Feature) (*Model, error) {
	weights := model.Weights{}
	for _, f := range features {
		switch f.(type) {
		case feature.Local, feature.Stateful, feature.Rescorer, feature.Binder:
		default:
			return nil, fmt.Errorf("the feature %T is not local, stateful or a rescorer", f)
		}
		for _, score := range f.Scores() {
			weights[score.Name] = score.Initial
		}
	}
	maps.Copy(weights, m.rules.Weights.ByName)
	return m.with(weights, slices.Concat(m.added, features))
}

func (m *Model) with(weights model.Weights, added []feature.Feature) (other *Model, err error) {
	err = m.reading(func() error {
		w, err := m.rules.Weigh(weights, added...)
		if err == nil {
			other = &Model{rules: w, decoder: &decode.Decoder{Model: w}, added: added, text: m.text, learnt: m.learnt, users: m.users}
			m.users.Add(1)
		}
		return err
	})
	return other, err
}

// Check verifies every byte and every rule of the model. Translation does not
// need it: that checks what it reads as it goes.
func (m *Model) Check() error { return m.reading(m.rules.Check) }

// Err returns the first damage that has been found in the model's files.
func (m *Model) Err() error { return m.rules.Err() }

// FreeIdleMemory gives up the search memory that the model keeps between
// translations, which is as large as its hardest sentences needed.
func (m *Model) FreeIdleMemory() { m.decoder.FreeIdle() }

// Close waits for the translations under way, and unmaps the model.
func (m *Model) Close() error {
	m.lifetime.Lock()
	defer m.lifetime.Unlock()
	if m.closed {
		return nil
	}
	m.closed = true
	m.decoder.FreeIdle()
	if m.users.Add(-1) == 0 {
		m.saveIndex()
		return m.rules.Close()
	}
	return m.rules.Release()
}

// reading runs read while the files are mapped, and reports any damage that it met.
func (m *Model) reading(read func() error) error {
	m.lifetime.RLock()
	defer m.lifetime.RUnlock()
	if m.closed {
		return ErrClosed
	}
	return m.rules.Guard(read)
}
