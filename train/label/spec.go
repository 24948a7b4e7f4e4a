package label

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stele-mt/stele/train/corpus"
)

// The names that a spec is made of.
const (
	None     = "none"
	SAMT     = "samt"
	Boundary = "boundary"
	Reorder0 = "reorder0"
	Reorder1 = "reorder1"
	Syntax   = "syntax"
)

const maxParts = 2

// Schemes returns the names that can stand alone in a spec or be paired by "+".
func Schemes() []string { return []string{SAMT, Boundary, Reorder0, Reorder1, Syntax} }

// Options holds the annotations and settings of the labellers. The zero value
// gives the defaults, and each labeller ignores what it does not use.
type Options struct {
	// MaxSpan is the widest source span that has labels, or 0 for no limit.
	// Setting it to the extractor's limit keeps unused labels out of Names.
	MaxSpan int
	Threads int

	// TargetTrees is the path of a file with a parse of each target sentence.
	TargetTrees string

	// MergeDiscontinuous gives reorder1 the one label D in place of DP and DC.
	MergeDiscontinuous bool
}

// Check reports what New would find wrong with its spec and options, without
// reading any file.
func Check(spec string, options Options) error {
	if spec == None {
		return nil
	}
	parts := strings.Split(spec, "+")
	for _, part := range parts {
		if !slices.Contains(Schemes(), part) || len(parts) > maxParts {
			return fmt.Errorf("unknown labels %q: want %s, one of %s, or two of those joined by +",
				spec, None, strings.Join(Schemes(), ", "))
		}
	}
	return nil
}

func newSchemes(ctx context.Context, spec string, target *corpus.Text, options Options) ([]scheme, error) {
	var schemes []scheme
	for part := range strings.SplitSeq(spec, "+") {
		if part != Reorder0 && part != Reorder1 {
			return nil, fmt.Errorf("%s labels are not available", part)
		}
		schemes = append(schemes, reordering{part == Reorder1, options.MergeDiscontinuous})
	}
	return schemes, nil
}
