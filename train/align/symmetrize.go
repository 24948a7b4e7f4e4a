package align

import (
	"fmt"
	"slices"

	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/train/corpus"
)

// Symmetrization says how the links of the two directions become one alignment.
type Symmetrization string

// The heuristics of Koehn, Och and Marcu (2003), and each direction alone.
const (
	Intersect        Symmetrization = "intersect"
	Union            Symmetrization = "union"
	GrowDiag         Symmetrization = "grow-diag"
	GrowDiagFinal    Symmetrization = "grow-diag-final"
	GrowDiagFinalAnd Symmetrization = "grow-diag-final-and"
	Forward          Symmetrization = "forward" // at most one link for each target word
	Reverse          Symmetrization = "reverse" // at most one link for each source word
)

// Check returns an error that lists the choices if s is not one of them.
func (s Symmetrization) Check() error {
	choices := []Symmetrization{Intersect, Union, GrowDiag, GrowDiagFinal, GrowDiagFinalAnd, Forward, Reverse}
	if !slices.Contains(choices, s) {
		return fmt.Errorf("unknown symmetrisation %q: want intersect, union, grow-diag, grow-diag-final, grow-diag-final-and, forward or reverse", s)
	}
	return nil
}

// grid is an alignment under construction.
type grid struct {
	candidates                 []candidateLink // the union of both directions, in order
	chosen                     []bool          // with a border, so that every link has eight neighbours
	width                      int
	sourceLinked, targetLinked []bool
}

type candidateLink struct {
	corpus.Link
	forward, reverse bool
}

// symmetrize combines the source position of each target word with the target
// position of each source word. A word with no link has -1.
func (g *grid) symmetrize(how Symmetrization, forward, reverse []int) []corpus.Link {
	g.reset(forward, reverse)
	switch how {
	case Union:
		g.choose(func(candidateLink) bool { return true })
	case Forward:
		g.choose(func(c candidateLink) bool { return c.forward })
	case Reverse:
		g.choose(func(c candidateLink) bool { return c.reverse })
	default:
		g.choose(func(c candidateLink) bool { return c.forward && c.reverse })
		g.grow(how)
	}
	links := make([]corpus.Link, 0, len(g.candidates))
	for _, c := range g.candidates {
		if g.chosen[g.cell(c)] {
			links = append(links, c.Link)
		}
	}
	return links
}

func (g *grid) reset(forward, reverse []int) {
	g.width = len(forward) + 2
	g.chosen = flat.Zeroed(g.chosen, g.width*(len(reverse)+2))
	g.sourceLinked, g.targetLinked = flat.Zeroed(g.sourceLinked, len(reverse)), flat.Zeroed(g.targetLinked, len(forward))
	g.candidates = g.candidates[:0]
	for source, itsTarget := range reverse {
		for target, itsSource := range forward {
			if itsSource == source || itsTarget == target {
				link := corpus.Link{Source: uint16(source), Target: uint16(target)}
				g.candidates = append(g.candidates, candidateLink{link, itsSource == source, itsTarget == target})
			}
		}
	}
}

// grow extends the intersection as far as how asks.
func (g *grid) grow(how Symmetrization) {
	for grown := how != Intersect; grown; {
		grown = g.choose(func(c candidateLink) bool { return g.freeWords(c) > 0 && g.hasNeighbour(c) })
	}
	needed := 1
	if how == GrowDiagFinalAnd {
		needed = 2
	} else if how != GrowDiagFinal {
		return
	}
	g.choose(func(c candidateLink) bool { return c.forward && g.freeWords(c) >= needed })
	g.choose(func(c candidateLink) bool { return c.reverse && g.freeWords(c) >= needed })
}

// choose adds each wanted candidate in turn, and reports whether there was one.
func (g *grid) choose(wanted func(candidateLink) bool) (added bool) {
	for _, c := range g.candidates {
		if !g.chosen[g.cell(c)] && wanted(c) {
			g.chosen[g.cell(c)], g.sourceLinked[c.Source], g.targetLinked[c.Target] = true, true, true
			added = true
		}
	}
	return added
}

func (g *grid) cell(c candidateLink) int { return (int(c.Source)+1)*g.width + int(c.Target) + 1 }

// freeWords counts the words of c that have no link yet.
func (g *grid) freeWords(c candidateLink) (free int) {
	if !g.sourceLinked[c.Source] {
		free++
	}
	if !g.targetLinked[c.Target] {
		free++
	}
	return free
}

func (g *grid) hasNeighbour(c candidateLink) bool {
	for centre := g.cell(c) - g.width; centre <= g.cell(c)+g.width; centre += g.width {
		if g.chosen[centre-1] || g.chosen[centre] || g.chosen[centre+1] {
			return true
		}
	}
	return false
}
