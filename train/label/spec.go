package label

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/tree"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/internal/wordclass"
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

// Chains is how SAMT names a span with several nodes over it.
type Chains string

// The ways to name a unary chain.
const (
	WholeChain    Chains = "whole" // NP:PRP, the default
	TopOfChain    Chains = "top"
	BottomOfChain Chains = "bottom"
)

// Direction is the side towards which a tree is binarised.
type Direction string

// The directions. The zero value leaves trees as they are.
const (
	Left  Direction = "left"
	Right Direction = "right"
)

const (
	// DefaultClasses gives at most 144 boundary labels, few enough for a small
	// dev set to tune their substitution features.
	DefaultClasses = 12

	maxRelax = 4
)

// Options holds the annotations and settings of the labellers. The zero value
// gives the defaults, and each labeller ignores what it does not use.
type Options struct {
	// MaxSpan is the widest source span that has labels, or 0 for no limit.
	// Setting it to the extractor's limit keeps unused labels out of Names.
	MaxSpan int
	Threads int

	// TargetTrees is the path of a file with a parse of each target sentence.
	TargetTrees string
	// TargetTags is the path of word|TAG text or CoNLL-U. Boundary labels take
	// their tags from it, or else from TargetTrees, or else from induced classes.
	TargetTags string
	// IgnoreCase lets the words in those files differ from the corpus in case.
	IgnoreCase bool

	// Chains applies to samt.
	Chains Chains
	// DoubleConcatenation lets samt try A+B+C before it gives up.
	DoubleConcatenation bool

	// Classes is the number of word classes that boundary induces, or 0 for DefaultClasses.
	Classes int
	// SizeAware makes boundary write T, T1-T2 and T1..Tn for one, two and more words.
	SizeAware bool

	// MergeDiscontinuous gives reorder1 the one label D in place of DP and DC.
	MergeDiscontinuous bool

	// Binarize applies to syntax.
	Binarize Direction
	// Relax is the SAMT level of syntax, from 0 to 4.
	Relax int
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
		if (part == SAMT || part == Syntax) && options.TargetTrees == "" {
			return fmt.Errorf("%s labels need a parse of each target sentence (--target-trees); %s, %s and %s need no annotation",
				part, Boundary, Reorder0, Reorder1)
		}
	}
	switch {
	case len(parts) == maxParts && parts[0] == parts[1]:
		return fmt.Errorf("the two parts of the labels %q must differ", spec)
	case options.MaxSpan < 0:
		return errors.New("the span limit must not be negative")
	case !slices.Contains([]Chains{"", WholeChain, TopOfChain, BottomOfChain}, options.Chains):
		return fmt.Errorf("unary chains are named by %s, %s or %s, not %q", WholeChain, TopOfChain, BottomOfChain, options.Chains)
	case !slices.Contains([]Direction{"", Left, Right}, options.Binarize):
		return fmt.Errorf("binarisation is %s or %s, not %q", Left, Right, options.Binarize)
	case options.Relax < 0 || options.Relax > maxRelax:
		return fmt.Errorf("the SAMT relaxation level is from 0 to %d, not %d", maxRelax, options.Relax)
	}
	return wordclass.CheckCount(cmp.Or(options.Classes, DefaultClasses))
}

func newSchemes(ctx context.Context, spec string, target *corpus.Text, options Options) ([]scheme, error) {
	text := tree.Sentences{Count: target.Len(), Sentence: target.Sentence, Vocabulary: target.Vocabulary}
	parts := strings.Split(spec, "+")
	var parsed, tagged annotation
	var err error
	hasBoundary := slices.Contains(parts, Boundary)
	if slices.Contains(parts, SAMT) || slices.Contains(parts, Syntax) || hasBoundary && options.TargetTags == "" && options.TargetTrees != "" {
		parser := &tree.Parser{IgnoreCase: options.IgnoreCase}
		parsed.labels = &parser.Labels
		if parsed.trees, err = parser.ReadTrees(ctx, options.TargetTrees, text); err != nil {
			return nil, err
		}
	}
	switch {
	case !hasBoundary:
	case options.TargetTags != "":
		parser := &tree.Parser{IgnoreCase: options.IgnoreCase}
		tagged.labels = &parser.Labels
		tagged.trees, err = parser.ReadTags(ctx, options.TargetTags, text)
	case options.TargetTrees != "":
		tagged = parsed
	default:
		tagged, err = induceTags(ctx, target, cmp.Or(options.Classes, DefaultClasses))
	}
	if err != nil {
		return nil, err
	}

	schemes := make([]scheme, len(parts))
	for i, part := range parts {
		switch part {
		case SAMT:
			schemes[i] = newSAMT(parsed, options)
		case Syntax:
			schemes[i] = newSyntax(parsed, options)
		case Boundary:
			schemes[i] = &boundary{tagged, options.SizeAware}
		case Reorder0, Reorder1:
			schemes[i] = reordering{part == Reorder1, options.MergeDiscontinuous}
		}
	}
	return schemes, nil
}
