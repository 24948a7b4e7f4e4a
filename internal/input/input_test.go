package input_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
)

func parseMarkup(line string) ([]string, *input.Extras, error) {
	return input.ParseMarkup(line, input.Exclusive, textio.Fields, textio.Fields)
}

func parseLattice(line string) ([]string, *input.Extras, error) {
	return input.ParseLattice(line, input.LatticeScores{
		Name: func(k int) string { return fmt.Sprint("s", k) }, AsWritten: true,
		Weight: func(name string) (float64, bool) { return 1, name != "unweighted" },
	})
}

const (
	markupExample  = `1 < 2 <b>&amp;</b><n translation='a > b||c' prob="0.5||0" label="NP">x y</n><wall/> <zone>z</zone> <t span="0" english="one"/>`
	latticeExample = ` ((('l\'a', -1, 0.5, 1), ("*EPS*", -2, 1), ('*EPS*', -3, 1)), (('b', {'F':2, 'unweighted':1}, 1), ('*EPS*', -4, 1))) `
)

func TestIsLattice(t *testing.T) {
	for line, want := range map[string]bool{latticeExample: true, "()": true, "": false, "( ( ( a ) ) )": false, "( ) words": false} {
		if input.IsLattice(line) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func TestMarkup(t *testing.T) {
	words, extras, err := parseMarkup(markupExample)
	check.OK(t, err)
	want := &input.Extras{
		Walls: []int{6}, Zones: []input.Span{{Start: 6, End: 7}},
		Choices: []input.Choice{
			{Span: input.Span{Start: 4, End: 6}, Policy: input.Exclusive, Translations: []input.Translation{
				{Words: []string{"a", ">", "b"}, Text: "a > b", LogProb: math.Log(0.5), Label: "NP"}, {Words: []string{"c"}, Text: "c", LogProb: -100},
			}},
			{Span: input.Span{End: 1}, Policy: input.Exclusive, Translations: []input.Translation{{Words: []string{"one"}, Text: "one"}}},
		},
	}
	if strings.Join(words, " ") != "1 < 2 &amp; x y z" || !reflect.DeepEqual(extras, want) {
		t.Errorf("got %q with %+v", words, extras)
	}
}

func TestBadMarkupIsRefused(t *testing.T) {
	for line, want := range map[string]string{
		`<a>x`:                                      "<a> is never closed",
		`<a><b>x</a></b>`:                           "</a> does not close",
		`<a translation="x>y</a>`:                   "is not of the form",
		`<a translation="x"/>`:                      "covers no word",
		`<a translation="x" span="1-2">y</a>`:       "the sentence has 1 words",
		`<a translation="x" span="2-1">y</a>`:       "is not of the form 1-2",
		`<a translation="x||y" prob="1">y</a>`:      "2 translations but 1 probabilities",
		`<a translation="x" prob="-2">y</a>`:        "not its logarithm",
		`<a translation="x" prob="NaN">y</a>`:       "is not a number",
		`<ne translation="@n@" entity="1">1</ne>`:   "placeholders",
		`<weight-overwrite weights="a= 1"/>`:        "<weight-overwrite>: this tag is not supported",
		strings.Repeat("<wall/>", input.MaxMarks+1): "limit of 10000 tags",
		`<a translation="x">` + strings.Repeat("y ", input.MaxPhrase+1) + "</a>": "limit of 100 words",
	} {
		_, _, err := parseMarkup(line)
		check.Fails(t, err, want)
	}
}

func TestLatticeFoldsItsEmptyArcs(t *testing.T) {
	_, extras, err := parseLattice(latticeExample)
	check.OK(t, err)
	const want = "[{{0 1} l'a [{s0 -1} {s1 0.5}]} {{0 2} l'a [{s0 -5} {s1 0.5}]} {{0 2} b [{s0 -2} {F 2}]} {{1 2} b [{F 2}]}]"
	if got := fmt.Sprint(extras.Arcs); got != want {
		t.Errorf("got %s", got)
	}
	for _, empty := range []string{"", "()", "((('*EPS*',1,1),),)"} {
		if words, extras, err := parseLattice(empty); err != nil || len(words)+len(extras.Arcs) > 0 {
			t.Errorf("%q gives %q, %v", empty, words, err)
		}
	}
}

func TestBadLatticesAreRefused(t *testing.T) {
	for line, want := range map[string]string{
		"le chat":            "expected ( in the lattice",
		"((('a',1,1),),) x":  "nothing more",
		"((('a,1,1),),)":     "closing quote",
		"((('a',1,2),),)":    "past the last node",
		"((('a',1,0),),)":    "whole number of nodes",
		"((('a b',1,1),),)":  "more than one word",
		"((('a',1,1),),(),)": "no path",
		"((('a',inf,1),),)":  "is not a number",
		"(" + strings.Repeat("(('a',1,1),),", input.MaxNodes+1) + ")":             "limit of 200 nodes",
		"(" + strings.Repeat("(('a',1,1),('*EPS*',1,1),),", input.MaxNodes) + ")": "limit of 4000 arcs",
	} {
		_, _, err := parseLattice(line)
		check.Fails(t, err, want)
	}
}

func TestSegments(t *testing.T) {
	for line, want := range map[string]input.Segment{
		` <seg id=7 grammar1='b' grammar="a c"> x </seg> `: {Text: " x ", ID: "7", Grammars: []string{"a c", "b"}},
		`<segment> x`: {Text: "<segment> x"},
	} {
		if got, err := input.ParseSegment(line); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v, %v", line, got, err)
		}
	}
	for line, want := range map[string]string{`<seg id="a b">x</seg>`: "whole number", `<seg>x`: "</seg>", `<seg grammar2="a">x</seg>`: "none left out"} {
		_, err := input.ParseSegment(line)
		check.Fails(t, err, want)
	}
}

func TestBadSentenceGrammarsAreRefused(t *testing.T) {
	for rule, want := range map[string]string{"[GOAL] ||| <s> ||| <s>": "glue", "a": "expected"} {
		_, err := input.ReadGrammar(t.Context(), []string{testdir.Write(t, "g", "[X] ||| a ||| b\n"+rule)})
		check.Fails(t, err, "g:2:", want)
	}
}

func TestTermsAreFoundLeftmostAndLongest(t *testing.T) {
	var terms input.Terms
	for _, pair := range [][2]string{{"a", "1"}, {"a b", "2"}, {"a b c d", "3"}, {"b c", "4"}, {"US", "5"}, {"us", "6"}, {"us", "7"}, {"It", "8"}} {
		terms.Add(textio.Fields(pair[0]), input.Translation{Text: pair[1]})
	}
	var got []string
	for _, c := range terms.AppendChoices([]input.Choice{{Span: input.Span{Start: 7, End: 8}}}, textio.Fields("A b c US Us it a b"))[1:] {
		for _, translation := range c.Translations {
			got = append(got, fmt.Sprint(c.Span, translation.Text))
		}
	}
	if want := "[{0 2}2 {3 4}5 {4 5}6 {4 5}7 {6 7}1]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func checkSpan(t *testing.T, span input.Span, words []string) {
	if span.Start < 0 || span.Start >= span.End || span.End > len(words) {
		t.Errorf("%v is no span of %q", span, words)
	}
}

func FuzzParseMarkup(f *testing.F) {
	f.Add(markupExample)
	f.Fuzz(func(t *testing.T, line string) {
		words, extras, err := parseMarkup(line)
		if err != nil {
			return
		}
		for _, c := range extras.Choices {
			checkSpan(t, c.Span, words)
		}
		for _, zone := range extras.Zones {
			checkSpan(t, zone, words)
		}
		if !strings.Contains(line, "<") && !reflect.DeepEqual(words, textio.Fields(line)) {
			t.Errorf("plain text becomes %q", words)
		}
	})
}

func FuzzParseLattice(f *testing.F) {
	f.Add(latticeExample)
	f.Fuzz(func(t *testing.T, line string) {
		words, extras, err := parseLattice(line)
		if err != nil {
			return
		}
		for _, arc := range extras.Arcs {
			checkSpan(t, arc.Span, words)
		}
		if input.Distances(extras.Arcs, len(words))[0][len(words)] > len(words) {
			t.Error("a lattice with no path is accepted")
		}
	})
}

func FuzzParseSegment(f *testing.F) {
	f.Add(`<seg id="7" grammar=a grammar1='b'> x </seg>`)
	f.Fuzz(func(t *testing.T, line string) {
		if s, err := input.ParseSegment(line); err == nil && !strings.Contains(line, s.Text) {
			t.Errorf("the text %q is not in the line", s.Text)
		}
	})
}

func FuzzTerms(f *testing.F) {
	f.Add("İs a", "x i̇S A")
	f.Fuzz(func(t *testing.T, term, line string) {
		var terms input.Terms
		terms.Add(textio.Fields(term), input.Translation{})
		words := textio.Fields(line + " " + term)
		choices := terms.AppendChoices(nil, words)
		for _, c := range choices {
			checkSpan(t, c.Span, words)
		}
		if len(choices) == 0 && len(textio.Fields(term)) > 0 {
			t.Error("the term is not found")
		}
	})
}
