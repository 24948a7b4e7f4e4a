package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
)

// errCopied ends a run that wrote every line, but did not translate them all.
var errCopied = errors.New("lines that were copied, not translated")

// copiedLines reports and counts the lines of a file that could not be translated.
type copiedLines struct {
	cmd     *cobra.Command
	file    string
	excused error // a failure that is reported, but not counted
	count   int
}

func (c *copiedLines) report(r *stele.Result) {
	if r.Failure == nil {
		return
	}
	note(c.cmd, "%s:%d: %v; the line is copied", c.file, r.ID+1, r.Failure)
	if !errors.Is(r.Failure, c.excused) {
		c.count++
	}
}

func (c *copiedLines) err() error {
	if c.count == 0 {
		return nil
	}
	return fmt.Errorf("%w: %d", errCopied, c.count)
}
