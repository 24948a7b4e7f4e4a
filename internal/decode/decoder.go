// Package decode translates one sentence of tokens: it has package rules parse it,
// runs the search of the model's system, and reads the best derivations out.
package decode

import (
	"context"
	"errors"
	"sync"

	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/search"
)

// MaxWords is the most tokens that are searched as one sentence.
const MaxWords = 200

// ErrDenseLattice is the error for a lattice that would take too much memory.
var ErrDenseLattice = errors.New("the rules match the lattice in more ways than the limit allows; prune it")

// Decoder lends its workers to any number of goroutines.
type Decoder struct {
	Model *rules.Weighted

	mutex sync.Mutex
	idle  []*worker
}

// Translate returns the best translations, or none if there is no parse. The options must be complete.
func (d *Decoder) Translate(ctx context.Context, in rules.Input, options *search.Options) (hypotheses []Hypothesis, err error) {
	w := d.take()
	if len(in.Words) > MaxWords {
		hypotheses, err = d.translateInPieces(ctx, w, in, options)
	} else {
		hypotheses, err = w.translate(ctx, in, options)
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.idle = append(d.idle, w)
	return hypotheses, err
}

func (d *Decoder) take() *worker {
	d.mutex.Lock()
	if last := len(d.idle) - 1; last >= 0 {
		defer d.mutex.Unlock()
		w := d.idle[last]
		d.idle[last], d.idle = nil, d.idle[:last]
		return w
	}
	d.mutex.Unlock()
	return newWorker(d.Model)
}

// FreeIdle drops the workers that are not in use, with all their memory.
func (d *Decoder) FreeIdle() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.idle = nil
}
