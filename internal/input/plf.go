package input

import (
	"fmt"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// maxArcScores is the most scores that one arc may have.
const maxArcScores = 100

// plfReader reads nested Python tuples. It keeps its first error, and then has no text left.
type plfReader struct {
	text   string
	scores LatticeScores
	arcs   int
	err    error
}

func (r *plfReader) fail(err error) {
	if r.err == nil && err != nil {
		r.err, r.text = err, ""
	}
}

func (r *plfReader) expected(what string) {
	r.fail(fmt.Errorf("expected %s in the lattice, at %.20q", what, r.text))
}

func (r *plfReader) take(token string) (ok bool) {
	r.text, ok = strings.CutPrefix(strings.TrimLeft(r.text, textio.Blanks), token)
	return ok
}

// list calls item for each element between two brackets.
func (r *plfReader) list(opening, closing string, item func()) {
	if !r.take(opening) {
		r.expected(opening)
	}
	for r.err == nil && !r.take(closing) {
		if item(); !r.take(",") && !strings.HasPrefix(r.text, closing) {
			r.expected(", or " + closing)
		}
	}
}

func (r *plfReader) lattice() ([][]Arc, error) {
	var nodes [][]Arc
	if strings.Trim(r.text, textio.Blanks) == "" {
		return nil, nil
	}
	r.list("(", ")", func() {
		var arcs []Arc
		r.list("(", ")", func() { arcs = append(arcs, r.arc(len(nodes))) })
		if nodes = append(nodes, arcs); len(nodes) > MaxNodes {
			r.fail(fmt.Errorf("the lattice has more than the limit of %d nodes", MaxNodes))
		}
	})
	if strings.Trim(r.text, textio.Blanks) != "" {
		r.expected("nothing more")
	}
	return nodes, r.err
}

func (r *plfReader) arc(from int) Arc {
	var arc Arc
	var numbers []float64
	items, named := 0, 0
	r.list("(", ")", func() {
		switch items++; {
		case items == 1:
			arc.Word = r.word()
		case strings.HasPrefix(r.text, "{"):
			r.list("{", "}", func() { arc.Features, named = r.appendNamed(arc.Features), named+1 })
		default:
			numbers = append(numbers, r.number())
		}
	})
	// To cdec a lone number is the step. To Moses it is a score, and the arc leads to the next node.
	step := 1.0
	if len(numbers) > 1 || len(numbers) == 1 && (items > 2 || r.scores.AsWritten) {
		step, numbers = numbers[len(numbers)-1], numbers[:len(numbers)-1]
	}
	switch r.arcs++; {
	case r.arcs > MaxArcs:
		r.fail(errTooManyArcs())
	case items < 2 || step < 1 || step != float64(int(step)):
		r.fail(fmt.Errorf("the arc %.40q needs scores and then a whole number of nodes to advance", arc.Word))
	case len(numbers)+named > maxArcScores:
		r.fail(fmt.Errorf("the arc %.40q has more than the limit of %d scores", arc.Word, maxArcScores))
	}
	for k := 0; k < len(numbers) && r.err == nil; k++ {
		value := numbers[k]
		if !r.scores.AsWritten {
			var err error
			value, err = logOf(value)
			r.fail(err)
		}
		arc.Features = append(arc.Features, Feature{r.scores.Name(k), value})
	}
	arc.Span = Span{from, from + int(step)}
	return arc
}

func (r *plfReader) appendNamed(features []Feature) []Feature {
	name := r.quoted()
	if !r.take(":") {
		r.expected(":")
	}
	value := r.number()
	if _, ok := r.scores.Weight(name); ok {
		features = append(features, Feature{name, value})
	}
	return features
}

func (r *plfReader) word() string {
	word := r.quoted()
	if strings.ContainsAny(word, textio.Blanks) {
		r.fail(fmt.Errorf("the arc %.40q has more than one word", word))
	}
	if word == "*EPS*" {
		return ""
	}
	return word
}

func (r *plfReader) quoted() string {
	quote := byte('\'')
	if r.take(`"`) {
		quote = '"'
	} else if !r.take("'") {
		r.expected("a word in quotes")
	}
	var word []byte
	for i := 0; i < len(r.text); i++ {
		if r.text[i] == quote {
			r.text = r.text[i+1:]
			return string(word)
		}
		if r.text[i] == '\\' && i+1 < len(r.text) {
			i++
		}
		word = append(word, r.text[i])
	}
	r.expected("a closing quote")
	return ""
}

func (r *plfReader) number() float64 {
	var text string
	text, r.text = cutBefore(strings.TrimLeft(r.text, textio.Blanks), textio.Blanks+",)}")
	value, err := parseNumber(text)
	r.fail(err)
	return value
}
