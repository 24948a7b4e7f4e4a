package grammar

import (
	"bytes"
	"math"
	"slices"
	"strconv"
)

// Speller gives the strings of ids. Vocabulary and binfmt.Strings are Spellers.
type Speller interface {
	Append(buffer []byte, id int32) []byte
}

// Printer writes rules as lines of a text table.
type Printer struct {
	Dialect                          Dialect
	Source, Target, Labels, Features Speller
	// Columns are the features that a Moses table holds as its scores, in order.
	// The others go into its sparse field.
	Columns []int32
	// Goal, unless empty, spells the goal label.
	Goal string
}

// MosesColumns returns the features of some grammars that a Moses table can hold
// as scores: the dense ones whose exponentials fit its 32-bit floats.
func MosesColumns(grammars []*Grammar) []string {
	const least, most = -87, 88
	var columns, unfit []string
	for _, g := range grammars {
		for id, bounds := range g.Ranges {
			name := g.Features.Name(int32(id))
			if bounds[0] < least && bounds[0] != mosesFloor || bounds[1] > most {
				unfit = append(unfit, name)
			} else if !slices.Contains(columns, name) {
				columns = append(columns, name)
			}
		}
	}
	return slices.DeleteFunc(columns, func(name string) bool { return slices.Contains(unfit, name) })
}

// Printer returns a Printer for the grammar's rules. columns matter to Moses tables only.
func (g *Grammar) Printer(dialect Dialect, columns []string) *Printer {
	p := &Printer{Dialect: dialect, Source: g.Source, Target: g.Target, Labels: g.Labels, Features: g.Features}
	for _, name := range columns {
		id, ok := g.Features.Find([]byte(name))
		if !ok {
			id = -1
		}
		p.Columns = append(p.Columns, id)
	}
	return p
}

// AppendRule appends the rule's line, without a line ending.
func (p *Printer) AppendRule(line []byte, r *Rule) []byte {
	if p.Dialect == Moses || p.Dialect == MosesPhrase {
		return p.appendMoses(line, r)
	}
	line = append(p.appendLabel(append(line, '['), r.LHS), "] ||| "...)
	line = append(p.appendSide(line, r, r.Source, p.Source), "||| "...)
	line = append(p.appendSide(line, r, r.Target, p.Target), "|||"...)
	for _, f := range r.Features {
		line = p.appendFeatureName(append(line, ' '), f.ID)
		line = strconv.AppendFloat(append(line, '='), float64(f.Value), 'g', -1, 32)
	}
	if len(r.Links) > 0 {
		line = appendLinks(append(line, " |||"...), r.Links)
	}
	return line
}

// AppendScores appends the start of a Moses line, up to its scores, which is all
// that a reordering table has. sourceOnly leaves out the target field.
func (p *Printer) AppendScores(line []byte, r *Rule, sourceOnly bool) []byte {
	line = p.appendSide(line, r, r.Source, p.Source)
	switch {
	case p.Dialect == Moses:
		line = append(p.appendSide(append(line, "[X] ||| "...), r, r.Target, p.Target), '[')
		line = append(p.appendLabel(line, r.LHS), "] "...)
	case !sourceOnly:
		line = p.appendSide(append(line, "||| "...), r, r.Target, p.Target)
	}
	line = append(line, "|||"...)
	for _, column := range p.Columns {
		var value float64
		for _, f := range r.Features {
			if f.ID == column {
				value += float64(f.Value)
			}
		}
		line = appendExponential(append(line, ' '), value)
	}
	return line
}

func (p *Printer) appendMoses(line []byte, r *Rule) []byte {
	line = appendLinks(append(p.AppendScores(line, r, false), " |||"...), r.Links)
	for t, symbol := range r.Target {
		if symbol.IsGap() {
			line = appendLinks(line, []Link{{uint16(slices.Index(r.Source, symbol)), uint16(t)}})
		}
	}
	line = append(line, " |||"...)
	if r.Counts != (Counts{}) {
		for _, count := range [...]float32{r.Counts.Target, r.Counts.Source, r.Counts.Joint} {
			line = strconv.AppendFloat(append(line, ' '), float64(count), 'g', -1, 32)
		}
	}
	line = append(line, " |||"...)
	for _, f := range r.Features {
		if !slices.Contains(p.Columns, f.ID) {
			line = append(p.appendFeatureName(append(line, ' '), f.ID), ' ')
			line = strconv.AppendFloat(line, float64(f.Value), 'g', -1, 32)
		}
	}
	return line
}

// appendExponential writes enough digits for the logarithm to be value again.
func appendExponential(line []byte, value float64) []byte {
	digits := 9
	if math.Abs(value) < 0.5 {
		digits = 12
	}
	if math.Abs(value) < 1e-3 {
		digits = -1
	}
	return strconv.AppendFloat(line, math.Exp(value), 'g', digits, 64)
}

// appendSide ends each symbol with a blank.
func (p *Printer) appendSide(line []byte, r *Rule, side []Symbol, words Speller) []byte {
	for _, symbol := range side {
		switch {
		case symbol == Begin:
			line = append(line, "<s>"...)
		case symbol == End:
			line = append(line, "</s>"...)
		case !symbol.IsGap():
			line = escapeWord(words.Append(line, int32(symbol)), len(line))
		case p.Dialect == Moses:
			line = append(p.appendLabel(append(line, "[X]["...), r.Gaps[symbol.GapIndex()]), ']')
		default:
			line = append(p.appendLabel(append(line, '['), r.Gaps[symbol.GapIndex()]), ',')
			line = append(strconv.AppendInt(line, int64(symbol.GapIndex()+1), 10), ']')
		}
		line = append(line, ' ')
	}
	return line
}

func (p *Printer) appendLabel(line []byte, label Label) []byte {
	if label == Goal && p.Goal != "" {
		return append(line, p.Goal...)
	}
	special := "[]|"
	if p.Dialect == Cdec {
		special = "[]|,"
	}
	return escape(p.Labels.Append(line, int32(label)), len(line), special)
}

// appendFeatureName uses percent signs to escape, since cdec ends a feature at the ";" of an entity.
func (p *Printer) appendFeatureName(line []byte, id int32) []byte {
	start := len(line)
	if line = p.Features.Append(line, id); !bytes.ContainsAny(line[start:], ";|") {
		return line
	}
	name := bytes.ReplaceAll(line[start:], []byte("|||"), []byte("%7C%7C%7C"))
	if p.Dialect == Cdec {
		name = bytes.ReplaceAll(name, []byte(";"), []byte("%3B"))
	}
	return append(line[:start], name...)
}

func appendLinks(line []byte, links []Link) []byte {
	for _, link := range links {
		line = append(strconv.AppendUint(append(line, ' '), uint64(link.Source), 10), '-')
		line = strconv.AppendUint(line, uint64(link.Target), 10)
	}
	return line
}

// escapeWord respells the word that ends line, from start, if another decoder
// would read it as a gap, a field separator, an empty factor or a marker.
func escapeWord(line []byte, start int) []byte {
	word := line[start:]
	switch _, bracketed := unbracket(word); {
	case len(word) == 0:
		return line
	case bracketed || string(word) == "[]" || word[0] == '|' || word[len(word)-1] == '|' || bytes.Contains(word, []byte("||")):
		return escape(line, start, "[]|")
	case string(word) == "<s>" || string(word) == "</s>" || string(word) == "<unk>":
		return append(line[:start], "&lt;"+string(word[1:len(word)-1])+"&gt;"...)
	}
	return line
}

// escape turns the special characters of line, from start, into numeric entities.
func escape(line []byte, start int, special string) []byte {
	if !bytes.ContainsAny(line[start:], special) {
		return line
	}
	text := bytes.Clone(line[start:])
	line = line[:start]
	for _, c := range text {
		if bytes.IndexByte([]byte(special), c) < 0 {
			line = append(line, c)
		} else {
			line = append(strconv.AppendInt(append(line, "&#"...), int64(c), 10), ';')
		}
	}
	return line
}
