package rules

import (
	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/model"
)

// view implements feature.Sentence.
type view struct {
	s           *Sentence
	application feature.Application
	positions   []int
	source      []string
	matchOf     []placedMatch // by side, once a feature asks for source words
	example     feature.Application
}

// placedMatch is a match with its cell. The zero value is none.
type placedMatch struct {
	cell  chart.Cell
	match chart.Match
}

func (v *view) reset() { v.application.Sentence, v.matchOf = v, v.matchOf[:0] }

func (v *view) Words() []string { return v.s.Words }

func (v *view) Match() model.Match { return v.s.Options.Match }

func (v *view) Labels() *grammar.Vocabulary {
	if !v.s.Labeled {
		return nil
	}
	return v.s.Labels
}

func (v *view) Word(symbol grammar.Symbol) string { return v.s.Lexicon.String(symbol) }

func (v *view) InputFactor(position, factor int) string {
	if v.s.Model.Config.Factors == nil {
		return v.s.Words[position]
	}
	return string(v.s.Model.factorOf([]byte(v.s.Words[position]), noGrammar, factor))
}

func (v *view) Factor(word grammar.Symbol, factor int) string {
	return v.s.Lexicon.factor(word, factor)
}

func (v *view) Copies(rule int32) bool {
	return v.s.Chart.Sides[v.s.Rules[rule].Side].Table == chart.CopyWord
}

func (v *view) Given(rule int32) bool {
	table := v.s.Chart.Sides[v.s.Rules[rule].Side].Table
	return table >= 0 && v.s.sources[table] == Source(&v.s.given)
}

func (v *view) Target(rule int32) []grammar.Symbol { return v.s.Target(rule) }

func (v *view) Links(rule int32) []grammar.Link { return v.s.Describe(rule).Links }

func (v *view) Inverted(rule int32) bool {
	r := &v.s.Rules[rule]
	var want uint32
	for _, part := range v.s.Parts[r.Parts:r.EndParts] {
		if part.Left == 0 {
			if part.Right != want {
				return true
			}
			want++
		}
	}
	return false
}

func (v *view) Labelings(rule int32) []grammar.Labeling {
	g := v.s.grammarOf(rule)
	if g == nil {
		return nil
	}
	labelings := g.read(rule).Labelings
	for i := range labelings {
		l := &labelings[i]
		l.LHS = v.s.Model.label(g.table, l.LHS)
		for k, label := range l.Gaps {
			l.Gaps[k] = v.s.Model.label(g.table, label)
		}
	}
	return labelings
}

func (v *view) Columns(rule int32, values []float32) {
	clear(values)
	if v.s.Rules[rule].description != 0 {
		for _, f := range v.s.Describe(rule).columns {
			values[f.ID] = f.Value
		}
		return
	}
	g := v.s.grammarOf(rule)
	for _, f := range g.read(rule).Features {
		if column := v.s.Model.tables[g.table].column(f.ID); column >= 0 {
			values[column] = f.Value
		}
	}
}

func (v *view) Positions(a *feature.Application) []int {
	s, fillers, target := v.s, a.Fillers, v.s.Target(a.ID)
	side, positions := s.Chart.Sides[s.Rules[a.ID].Side], v.positions[:0]
	isGoal, arcs := a.LHS == grammar.Goal, s.arcsOf(side)
	if isGoal && len(target) > 0 && target[0] == grammar.Begin {
		positions = append(positions, -1)
	}
	// Glue has no words, and under the phrase-based search its fillers do not adjoin.
	hasWords := side.Table >= chart.CopyWord
	for at := int(a.Start); len(fillers) > 0 || hasWords && at < int(a.End); {
		switch {
		case len(fillers) > 0 && (!hasWords || int(fillers[0].Start) <= at):
			positions, at, fillers = append(positions, -1), int(fillers[0].End), fillers[1:]
		case len(arcs) > 0:
			positions, at, arcs = append(positions, at), arcs[0].End, arcs[1:]
		default:
			positions, at = append(positions, at), at+1
		}
	}
	if isGoal && len(target) > 0 && target[len(target)-1] == grammar.End {
		positions = append(positions, -1)
	}
	v.positions = positions
	return positions
}

// Source reads the words off some place where the rule matches.
func (v *view) Source(rule int32) []string {
	s, r := v.s, &v.s.Rules[rule]
	if len(v.matchOf) != len(s.Chart.Sides) {
		v.findMatches()
	}
	a, placed := &v.example, v.matchOf[r.Side]
	a.ID, a.LHS, a.Span, a.Fillers = rule, r.LHS, s.Span(placed.cell.Start, placed.cell.End), flat.Zeroed(a.Fillers, int(r.Arity))
	if placed.cell.End > 0 {
		for k, gap := range s.Chart.GapsOf(placed.match) {
			a.Fillers[k].Span = s.Span(s.Chart.Cells[gap].Start, s.Chart.Cells[gap].End)
		}
	}
	v.source = s.AppendSource(v.source[:0], a)
	return v.source
}

func (v *view) findMatches() {
	c := &v.s.Chart
	v.matchOf = flat.Zeroed(v.matchOf, len(c.Sides))
	for _, cell := range c.Cells {
		for _, m := range c.Matches[cell.FirstMatch:cell.LastMatch] {
			v.matchOf[m.Side] = placedMatch{cell, m}
		}
	}
}

// AppendSource appends the source words of an applied rule, with "" for each gap and marker.
func (s *Sentence) AppendSource(words []string, a *feature.Application) []string {
	arcs := s.arcsOf(s.Chart.Sides[s.Rules[a.ID].Side])
	for _, position := range s.view.Positions(a) {
		switch {
		case position < 0:
			words = append(words, "")
		case len(arcs) > 0:
			words, arcs = append(words, arcs[0].Word), arcs[1:]
		default:
			words = append(words, s.Words[position])
		}
	}
	return words
}
