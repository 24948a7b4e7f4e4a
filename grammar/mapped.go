package grammar

import (
	"errors"
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/trie"
)

// The versions of the file. A plain grammar holds records and plain cells, and a
// packed one bit codes and packed cells. Writer makes the first on the way to the second.
const (
	plainVersion  = 1
	packedVersion = 2
)

func format(version uint64) binfmt.Format {
	return binfmt.Format{Kind: "grammar", Version: version, Oldest: plainVersion}
}

// Side numbers an unlabelled source side. It is the trie's value.
type Side = uint32

// Grammar is a compiled grammar, mapped and safe for concurrent use. As with
// any binfmt.File, check Err before trusting what was read.
type Grammar struct {
	*binfmt.File
	Summary
	Trie                             trie.Trie
	Source, Target, Labels, Features *binfmt.Strings

	// One of these is nil.
	packed *packedRules
	plain  *plainRules
}

// Open maps the grammar at path, in time that does not depend on its size.
func Open(path string) (*Grammar, error) {
	file, err := binfmt.OpenInPlace(path, format(packedVersion))
	if err != nil {
		return nil, err
	}
	g := &Grammar{
		File: file, Summary: binfmt.ReadJSON[Summary](file, "summary"),
		Source: file.Strings("source"), Target: file.Strings("target"),
		Labels: file.Strings("labels"), Features: file.Strings("features"),
	}
	var agree bool
	if file.Version() == plainVersion {
		g.Trie = trie.Open(file.Section("trie"))
		g.plain, agree = openPlain(g)
	} else {
		g.Trie = trie.OpenPacked(file, "trie")
		g.packed, agree = openPacked(g)
	}
	if !agree || g.Labels.Len() <= int(X) || len(g.Ranges) > min(g.Features.Len(), DenseFeatures) {
		file.Damaged("its sections disagree")
	}
	if err := file.Err(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return g, nil
}

// symbols returns a number that all the trie's symbols are below.
func (g *Grammar) symbols() int { return int(WordKey(Symbol(g.Source.Len()))) }

// EachSide calls visit for every source side, in the lexicographic order of their keys.
func (g *Grammar) EachSide(visit func(Side, []trie.Symbol) error) error {
	err := g.Trie.Walk(g.symbols(), func(side Side, key []trie.Symbol) error {
		if err := g.Err(); err != nil {
			return err
		}
		return visit(side, key)
	})
	if err != nil {
		return err
	}
	return g.Err()
}

// batchCells is how many cells of the trie make one job for a goroutine.
const batchCells = 2048

// Batches cuts the source sides, in the order of their numbers, into count jobs
// that may run at once. The keys are good for a Reader only: where it needs none, they are nil.
func (g *Grammar) Batches() (count int, each func(batch int, visit func(Side, []trie.Symbol) error) error) {
	count = int((g.Trie.Cells() + batchCells - 1) / batchCells)
	if g.packed != nil {
		keys := g.Trie.Keys(g.symbols(), MaxSymbols)
		return count, func(batch int, visit func(Side, []trie.Symbol) error) error {
			return keys.Each(int64(batch)*batchCells, int64(batch+1)*batchCells, visit)
		}
	}
	return count, func(batch int, visit func(Side, []trie.Symbol) error) (err error) {
		for side := int64(batch) * batchCells; side < min(int64(batch+1)*batchCells, g.Sides) && err == nil; side++ {
			err = visit(Side(side), nil)
		}
		return err
	}
}

// Key returns the trie's symbols for a source side, if the grammar knows its
// words. A token in brackets that is no such word is a gap.
func (g *Grammar) Key(tokens []string) ([]trie.Symbol, bool) {
	var key []trie.Symbol
	for _, token := range tokens {
		word, isWord := g.Source.Find([]byte(token))
		inside, isGap := unbracket([]byte(token))
		switch label, _ := splitGap(inside); {
		case isWord:
			key = append(key, WordKey(Symbol(word)))
		case !isGap:
			return nil, false
		case string(label) == GoalName:
			key = append(key, GoalKey)
		default:
			key = append(key, GapKey)
		}
	}
	return key, true
}

// holds reports whether a rule is valid and all its ids have names.
func (g *Grammar) holds(r *Rule) bool {
	unknownLabel := func(l Label) bool { return int(l) >= g.Labels.Len() }
	unfit := func(l Labeling) bool { return unknownLabel(l.LHS) || slices.ContainsFunc(l.Gaps, unknownLabel) }
	return r.Validate() == nil && !unknownLabel(r.LHS) && !slices.ContainsFunc(r.Gaps, unknownLabel) &&
		!slices.ContainsFunc(r.Labelings, unfit) &&
		!slices.ContainsFunc(r.Source, func(s Symbol) bool { return int(s) >= g.Source.Len() }) &&
		!slices.ContainsFunc(r.Target, func(s Symbol) bool { return int(s) >= g.Target.Len() }) &&
		!slices.ContainsFunc(r.Features, func(f Feature) bool { return int(f.ID) >= g.Features.Len() })
}

// Check verifies every checksum and every rule.
func (g *Grammar) Check() error {
	if err := g.Verify(); err != nil {
		return err
	}
	var sides, rules int64
	reader := g.Reader()
	err := g.EachSide(func(side Side, key []trie.Symbol) error {
		if found, ok := g.Trie.Find(key); !ok || found != side {
			g.Damaged("the trie does not lead to a source side")
		}
		sides++
		return reader.Each(side, key, func(*Rule) error { rules++; return nil })
	})
	if err == nil && (sides != g.Sides || rules != g.Rules) {
		g.Damaged("its summary counts other rules than it holds")
	}
	return g.Err()
}
