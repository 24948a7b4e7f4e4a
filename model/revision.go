package model

import (
	"bytes"
	"errors"
	"fmt"
)

// ErrChanged is the cause of an error for a model that was changed during a Revision.
var ErrChanged = errors.New("the model was changed meanwhile")

// Revision is a draft that keeps a model's configuration, and may give it other weights.
type Revision struct {
	*Draft
	// Config and Weights are the model's, as the revision found them.
	Config  Config
	Weights Weights
	found   textFiles
}

// Edit locks the model in dir and reads it. Call it before the work that the
// change is based on, and defer the revision's Discard.
func Edit(dir string) (*Revision, error) {
	// Begin would make a folder where there is none.
	if err := Read(dir, func(Config, Weights) error { return nil }); err != nil {
		return nil, err
	}
	draft, err := Begin(dir)
	if err != nil {
		return nil, err
	}
	revision, err := draft.Revise()
	if err != nil {
		draft.Discard()
	}
	return revision, err
}

// Revise turns to changing the model that the draft's folder holds.
func (d *Draft) Revise() (r *Revision, err error) {
	r = &Revision{Draft: d}
	if r.Config, r.Weights, err = readText(d.Dir); err != nil {
		return nil, err
	}
	// Finish a commit that was interrupted, or its staged weights would still count.
	if err := d.unstage(r.Config); err != nil {
		return nil, err
	}
	r.found, err = readTextFiles(d.Dir)
	return r, err
}

// CommitWeights replaces the model's weights, unless they are nil, and removes
// the binary files that neither its configuration nor keep names.
//
// Editors and copying take no lock. If they have changed the model, it stays as
// they left it, and the new weights are kept beside it.
func (r *Revision) CommitWeights(weights Weights, keep ...string) error {
	if err := r.Check(weights); err != nil {
		return err
	}
	if weights != nil {
		if err := r.AddNamed(WeightsFile, content(weights.Text())); err != nil {
			return err
		}
	}
	r.added = nil
	return r.removeAllBut(append(r.Config.Files(), keep...))
}

// Check is the part of CommitWeights that refuses a changed model, for use before costly work.
func (r *Revision) Check(weights Weights) error {
	now, err := readTextFiles(r.Dir)
	if err != nil || bytes.Equal(now.config, r.found.config) && bytes.Equal(now.weights, r.found.weights) {
		return err
	}
	changed := fmt.Errorf("%s: %w, and is left as it is", r.Dir, ErrChanged)
	if weights == nil {
		return changed
	}
	// A draft of its own, so that Discard spares the file.
	path, err := (&Draft{Dir: r.Dir}).keep(WeightsFile, weights.Text())
	if err != nil {
		return errors.Join(changed, err)
	}
	return fmt.Errorf("%w; the new weights are in %s", changed, path)
}
