package text

import "strings"

// The class tokens. A model sees one in place of each number or protected span.
// No ordinary text is split into a token like these.
const (
	classText    = "⟨text⟩" // a placeholder
	classAddress = "⟨address⟩"
	classOption  = "⟨option⟩"
	classCode    = "⟨code⟩" // an identifier
	classEntity  = "⟨entity⟩"
	classNumber  = "⟨number⟩" // also a placeholder for one, such as %d
	classOne     = "⟨1⟩"
	classYear    = "⟨year⟩"
	classTime    = "⟨time⟩"
	// unmatched stands, in training only, for a source token that must be kept but
	// is not in the translation. No input has it, so no rule with it ever applies.
	unmatched = "⟨unmatched⟩"
)

// Other tokens that differ from the text they stand for.
const (
	openQuote  = "“"
	closeQuote = "”"
	dash       = "–"
	ellipsis   = "..."
	// suffixMark starts what is written onto a number: the th of 8th, or the stop of an ordinal.
	suffixMark = "⁀"
)

// IsClass reports whether a token stands for a number or a protected span.
func IsClass(token string) bool {
	return len(token) > len("⟨⟩") && strings.HasPrefix(token, "⟨") && strings.HasSuffix(token, "⟩")
}

func isNumberClass(token string) bool {
	return token == classNumber || token == classOne || token == classYear || token == classTime
}

type kind uint8

const (
	word kind = iota
	mark      // punctuation or a symbol
	number
	protected
	tag
	absorbed // has become part of an earlier token
)

// direction tells the two ends of a pair of tags, quotes or brackets apart.
type direction uint8

const (
	alone direction = iota
	opens
	closes
)

// none is the index of a token that does not exist.
const none = -1

// token is a part of a line.
type token struct {
	start, end int    // in bytes
	gap        string // the blanks before it
	spelling   string // in NFC, with the variants of a character folded into one
	form       string // what the model sees
	partner    int    // the other end of its pair, or none
	kind       kind
	direction  direction
	capitals   capitals
	accessKey  rune // the letter after its access mark, or 0

	isQuote   bool
	isInner   bool // a quote inside a quotation
	isBlock   bool // a tag that ends a sentence
	isOrdered bool // holds a placeholder that is known only by its place, such as %s
	isKept    bool // must be in the translation exactly once
	isFrame   bool // part of a list label
	isHeld    bool // has a translation from the glossary or from markup
	isTail    bool // a full stop that belongs to the token before it
	isCut     bool // starts a sentence
	isBound   bool // is held together with the token before it
}

func (t *token) is(spelling string) bool { return t.kind == mark && t.spelling == spelling }

// isWordLike reports whether the token needs a blank to part it from a word.
func (t *token) isWordLike() bool { return t.kind != mark && t.kind != tag }
