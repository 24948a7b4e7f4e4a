package input

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The limits of a lattice. Arcs count once those with no word are folded into the others.
const (
	MaxNodes = 200
	MaxArcs  = 4000
)

// Feature is a named score of an arc.
type Feature struct {
	Name  string
	Value float64
}

// Arc is a word of a lattice. Its Span runs from one node to a later one.
type Arc struct {
	Span
	Word     string
	Features []Feature
}

// LatticeScores says what the scores of arcs mean.
type LatticeScores struct {
	// Name returns the feature of an arc's k-th unnamed score.
	Name func(k int) string
	// AsWritten takes unnamed scores as values, and the last number of an arc always as its step,
	// as cdec and Joshua do. Otherwise scores are probabilities, as in Moses.
	AsWritten bool
	// Weight returns the weight of a feature, if it has one. Named scores with none are dropped.
	Weight func(name string) (float64, bool)
}

// IsLattice tells a lattice from a line of words, where the input may hold both.
func IsLattice(line string) bool {
	r := plfReader{text: line}
	if !r.take("(") {
		return false
	}
	if r.take(")") { // the empty lattice
		return strings.TrimSpace(r.text) == ""
	}
	hasNode := r.take("(")
	return hasNode && r.take("(") && (r.take("'") || r.take(`"`))
}

// ParseLattice reads a lattice in Python Lattice Format, which lists for each
// node its arcs, as word, scores and nodes to advance:
//
//	((('le',0.6,1),('les',0.4,1),),(('chat',1,1),),)
//
// It returns, with the arcs, a word that leaves each node but the last.
func ParseLattice(line string, scores LatticeScores) ([]string, *Extras, error) {
	r := plfReader{text: line, scores: scores}
	nodes, err := r.lattice()
	if err != nil {
		return nil, nil, err
	}
	words := make([]string, len(nodes))
	for i, arcs := range nodes {
		for _, arc := range arcs {
			if words[i] = cmp.Or(words[i], arc.Word); arc.End > len(nodes) {
				return nil, nil, fmt.Errorf("the arc %.40q leads past the last node", arc.Word)
			}
		}
	}
	skips := bestSkips(nodes, scores)
	arcs, err := foldSkips(nodes, skips)
	if err != nil {
		return nil, nil, err
	}
	reached := make([]bool, len(nodes)+1)
	reached[0] = true
	arcs = slices.DeleteFunc(arcs, func(arc Arc) bool {
		reached[arc.End] = reached[arc.End] || reached[arc.Start]
		return !reached[arc.Start]
	})
	switch {
	case len(arcs) > 0 && reached[len(nodes)]:
		return words, &Extras{Arcs: arcs}, nil
	case skips[0][len(nodes)] != nil:
		return nil, &Extras{}, nil
	}
	return nil, nil, errors.New("no path leads from the first node of the lattice to the last")
}

// skip is a path of arcs that have no word.
type skip struct {
	features []Feature
	score    float64
}

// bestSkips returns the best skip, or nil, from each node to each node.
func bestSkips(nodes [][]Arc, scores LatticeScores) [][]*skip {
	skips := make([][]*skip, len(nodes)+1)
	for from := len(nodes); from >= 0; from-- {
		best := make([]*skip, len(nodes)+1)
		skips[from], best[from] = best, &skip{}
		if from == len(nodes) {
			continue
		}
		for _, arc := range nodes[from] {
			if arc.Word != "" {
				continue
			}
			var score float64
			for _, f := range arc.Features {
				weight, _ := scores.Weight(f.Name)
				score += weight * f.Value
			}
			for to, rest := range skips[arc.End] {
				if rest != nil && (best[to] == nil || score+rest.score > best[to].score) {
					best[to] = &skip{sum(arc.Features, rest.features), score + rest.score}
				}
			}
		}
	}
	return skips
}

// foldSkips joins each skip to the word after it or, at the end, to the word before it.
func foldSkips(nodes [][]Arc, skips [][]*skip) ([]Arc, error) {
	var arcs []Arc
	last := len(nodes)
	for from := range nodes {
		for via, before := range skips[from][:last] {
			for _, arc := range nodes[via] {
				if before == nil || arc.Word == "" {
					continue
				}
				arc.Start, arc.Features = from, sum(before.features, arc.Features)
				arcs = append(arcs, arc)
				if after := skips[arc.End][last]; after != nil && arc.End < last {
					arcs = append(arcs, Arc{Span{from, last}, arc.Word, sum(arc.Features, after.features)})
				}
			}
		}
		if len(arcs) > MaxArcs {
			return nil, errTooManyArcs()
		}
	}
	return arcs, nil
}

func errTooManyArcs() error {
	return fmt.Errorf("the lattice has more than the limit of %d arcs", MaxArcs)
}

func sum(a, b []Feature) []Feature {
	total := slices.Clone(a)
	for _, f := range b {
		if at := slices.IndexFunc(total, func(t Feature) bool { return t.Name == f.Name }); at >= 0 {
			total[at].Value += f.Value
		} else {
			total = append(total, f)
		}
	}
	return total
}

// Distances returns the fewest words from each node to each node, or more than
// there are nodes where no path leads.
func Distances(arcs []Arc, lastNode int) [][]int {
	distances := make([][]int, lastNode+1)
	for from := range distances {
		row := slices.Repeat([]int{lastNode + 1}, lastNode+1)
		distances[from], row[from] = row, 0
		for _, arc := range arcs {
			row[arc.End] = min(row[arc.End], row[arc.Start]+1)
		}
	}
	return distances
}
