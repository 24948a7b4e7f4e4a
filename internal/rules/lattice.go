package rules

import (
	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/internal/input"
)

// arcs returns the words of the sentence's lattice, or nil if it is none.
func (s *Sentence) arcs() []input.Arc {
	if s.Extras == nil {
		return nil
	}
	return s.Extras.Arcs
}

// addArcs tells the parser of the lattice, if the sentence is one.
func (s *Sentence) addArcs() {
	arcs := s.arcs()
	if arcs == nil {
		return
	}
	s.Chart.Arcs, s.Chart.Distances = make([][]chart.Arc, len(s.Words)+2), input.Distances(arcs, len(s.Words))
	for id, arc := range arcs {
		s.Chart.Arcs[arc.Start+1] = append(s.Chart.Arcs[arc.Start+1], chart.Arc{ID: int32(id), End: arc.End + 1})
	}
}

// arcsOf returns the arcs of a lattice that are the words of a side.
func (s *Sentence) arcsOf(side chart.Side) (arcs []*input.Arc) {
	for _, id := range s.Chart.ArcsOf(side) {
		arcs = append(arcs, &s.Extras.Arcs[id])
	}
	return arcs
}
