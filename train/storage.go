package train

import (
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
)

// storage returns how a trained grammar is stored. Its scores are logarithms, so one
// step suits them all, and a filtered grammar has the same values as the whole.
func (j *Job) storage() compile.Options {
	if j.Prune == PruneNone {
		return compile.Options{Threads: j.Threads}
	}
	return compile.Options{Threads: j.Threads, Quantize: true, Step: grammar.LogStep}
}
