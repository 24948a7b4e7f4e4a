package lm

import (
	"cmp"
	"context"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/lm/internal/kenlm"
)

// Description is what the start of a model's file tells.
type Description struct {
	Order int
	// HasUnknown tells that the model lists <unk>. Binary files always do.
	HasUnknown bool
	// UnknownIsFirst tells that an ARPA file lists it before any other word.
	UnknownIsFirst bool
}

// Describe looks at any file that Convert takes, without reading its n-grams.
func Describe(path string) (d Description, err error) {
	switch {
	case binfmt.IsContainer(path):
		err = Use(context.Background(), path, func(m *Model) error {
			d = Description{Order: m.Order(), HasUnknown: true}
			return nil
		})
		return d, err
	case kenlm.Is(path):
		file, err := kenlm.Open(path, MaxOrder)
		if err != nil {
			return d, err
		}
		defer file.Close()
		return Description{Order: len(file.Counts), HasUnknown: true}, nil
	}
	lines, err := textio.OpenLines(path)
	if err != nil {
		return d, err
	}
	defer lines.Close()
	r := arpaReader{lines: lines}
	if err := r.readHeader(); err != nil {
		return d, cmp.Or(lines.Err(), err)
	}
	d.Order = len(r.counts)
	r.next()
	d.UnknownIsFirst = len(r.fields) > 1 && string(r.fields[1]) == UnknownName
	for ; !d.HasUnknown && len(r.fields) > 1; r.next() {
		d.HasUnknown = string(r.fields[1]) == UnknownName
	}
	return d, lines.Err()
}
