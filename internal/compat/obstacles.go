package compat

import (
	"errors"
	"fmt"
	"slices"
)

// obstacles gathers all that keeps a system from being imported, so that one run reports it all.
type obstacles struct{ found []error }

// fail notes an error, unless it is nil or known.
func (o *obstacles) fail(err error) {
	if err != nil && !slices.ContainsFunc(o.found, func(known error) bool { return known.Error() == err.Error() }) {
		o.found = append(o.found, err)
	}
}

// err returns the obstacles, one on each line.
func (o *obstacles) err() error {
	if len(o.found) < 2 {
		return errors.Join(o.found...)
	}
	return fmt.Errorf("the system has %d obstacles:\n%w", len(o.found), errors.Join(o.found...))
}

// The remedies that several obstacles share.
const (
	removeAndTune = "remove it, and tune the imported model with stele tune"
	removeFeature = "remove it and its weights, and tune the imported model with stele tune"
	removeSetting = "remove it, which can change translations"
	trainAnew     = "train a new model on the corpus with stele train"
	oneTable      = "use one table that writes all the factors, or " + trainAnew
)

// unsupported is the error for something that would change scores, with what the user can do about it.
func (s setting) unsupported(what, remedy string) error {
	return s.errorf("%s is not supported; %s", what, remedy)
}
