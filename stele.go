// Package stele translates with a compiled model. Open one once, and then call
// Translate from any number of goroutines, with options for each call.
//
// Package compile makes a model from rule tables, and package train from parallel text.
package stele

import (
	"errors"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/score"
)

// ErrClosed is the error of a Model after Close.
var ErrClosed = errors.New("the model is closed")

// Model is an open model. It is immutable and safe for concurrent use.
type Model struct {
	scorer *score.Scorer
	text   text
	users  *atomic.Int32 // the open Models that share the scorer's System

	lifetime sync.RWMutex // read-locked by each call that reads the mapped files
	closed   bool

	idleMutex sync.Mutex
	idle      []*worker
}

// Open maps the model in the folder dir. Replacing the model on disk afterwards
// does not disturb the open one.
func Open(dir string) (m *Model, err error) {
	err = model.Read(dir, func(config model.Config, weights model.Weights) (err error) {
		m, err = OpenFiles(dir, config, weights)
		return err
	})
	return m, err
}

// OpenFiles maps the files in dir that config names, whatever model that folder holds.
func OpenFiles(dir string, config model.Config, weights model.Weights) (*Model, error) {
	system, err := score.Open(dir, config)
	if err != nil {
		return nil, err
	}
	m := &Model{users: new(atomic.Int32)}
	if m.text, err = readText(dir, &config); err == nil {
		m.scorer, err = system.Weigh(weights)
	}
	if err != nil {
		return nil, errors.Join(err, system.Close())
	}
	m.users.Add(1)
	return m, nil
}

// WithWeights returns a Model that shares m's files but has other weights. Each
// must be closed, in any order.
func (m *Model) WithWeights(weights model.Weights) (other *Model, err error) {
	err = m.reading(func() error {
		scorer, err := m.scorer.Weigh(weights)
		if err == nil {
			other = &Model{scorer: scorer, text: m.text, users: m.users}
			m.users.Add(1)
		}
		return err
	})
	return other, err
}

// Weights returns a copy of the model's weights.
func (m *Model) Weights() model.Weights { return maps.Clone(m.scorer.Weights) }

// Scorer gives access to the model's parts, which live until Close.
func (m *Model) Scorer() *score.Scorer { return m.scorer }

// Check verifies every byte and every rule of the model. Translation does not
// need it: that checks what it reads as it goes.
func (m *Model) Check() error { return m.reading(m.scorer.Check) }

// Close waits for the translations under way, and unmaps the model.
func (m *Model) Close() error {
	m.lifetime.Lock()
	defer m.lifetime.Unlock()
	if m.closed {
		return nil
	}
	m.closed, m.idle = true, nil
	err := m.scorer.Release()
	if m.users.Add(-1) == 0 {
		err = errors.Join(err, m.scorer.Close())
	}
	return err
}

// reading runs read while the files are mapped, and reports any damage that it met.
func (m *Model) reading(read func() error) error {
	m.lifetime.RLock()
	defer m.lifetime.RUnlock()
	if m.closed {
		return ErrClosed
	}
	err := binfmt.Guard(read)
	if damage := m.scorer.Err(); damage != nil {
		return damage
	}
	return err
}
