package tree

import "github.com/stele-mt/stele/grammar"

// Form is a way to join node labels into the label of a span.
type Form int32

// The forms, with their spellings.
const (
	Single         Form = iota // A
	Plus                       // A+B
	DoublePlus                 // A+B+C
	Slash                      // A/B
	Backslash                  // A\B
	LoosePlus                  // A++B
	LooseSlash                 // A//B
	LooseBackslash             // A\\B
	Dash                       // A-B
	Dots                       // A..B
	Fail                       // FAIL
	LooseFail                  // _FAIL
)

// Category is the label of a span, made of up to three node labels. It is
// cheap to build and to compare, and is spelled only when need be.
type Category struct {
	Form    Form
	A, B, C int32
}

// Name spells the category, given the vocabulary of its node labels.
func (c Category) Name(labels *grammar.Vocabulary) string {
	switch c.Form {
	case Fail:
		return "FAIL"
	case LooseFail:
		return "_FAIL"
	case Single:
		return labels.Name(c.A)
	case DoublePlus:
		return labels.Name(c.A) + "+" + labels.Name(c.B) + "+" + labels.Name(c.C)
	}
	operators := [...]string{
		Plus: "+", Slash: "/", Backslash: `\`, LoosePlus: "++", LooseSlash: "//", LooseBackslash: `\\`, Dash: "-", Dots: "..",
	}
	return labels.Name(c.A) + operators[c.Form] + labels.Name(c.B)
}
