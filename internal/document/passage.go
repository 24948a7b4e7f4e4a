package document

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/stele-mt/stele/internal/textio"
)

// kind is the part that a piece plays in its passage.
type kind uint8

const (
	words   kind = iota
	blank        // white space at the edge of some words
	opening      // a tag that starts a pair, such as <b>
	closing      // a tag that ends one
	empty        // a tag that stands alone, such as <img>
	object       // what takes the place of a word, such as a variable or a bit of code
	barrier      // what no word may move across, such as <br>
)

// piece is a stretch of text or one bit of markup.
type piece struct {
	kind kind
	// frozen marks an opening tag whose content must not be translated.
	frozen bool
	// text is what the model sees of words and blanks. Of markup it is a name, which the tags of a pair share.
	text string
	// raw is the piece as the document spells it.
	raw string
}

// passage is a line, a paragraph or a message.
type passage struct {
	start, end int // in the source
	pieces     []piece
	// message is the pieces before they were cut any further, if the passage is a unit that people translate whole.
	message []piece
	// escape spells text as the document has to. If it is nil, text is written as it is.
	escape func(string) string
	// placeholders, unless nil, finds the parts of the text that a translation must keep.
	placeholders *regexp.Regexp

	translation string // as the document spells it
	failure     error
}

// appendText adds raw text as words with a blank on either side. read turns it into what the model sees.
func appendText(pieces []piece, raw string, read func(string) string) []piece {
	before, core, after := cutEdges(raw, textio.Blanks)
	for i, part := range [...]string{before, core, after} {
		switch {
		case part == "":
		case i == 1:
			pieces = append(pieces, piece{kind: words, text: read(part), raw: part})
		default:
			pieces = append(pieces, piece{kind: blank, text: read(part), raw: part})
		}
	}
	return pieces
}

func cutEdges(text, blanks string) (before, core, after string) {
	rest := strings.TrimLeft(text, blanks)
	core = strings.TrimRight(rest, blanks)
	return text[:len(text)-len(rest)], core, rest[len(core):]
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func (p piece) isWorded() bool { return p.kind == words && hasLetter(p.text) }

// hasProse reports whether a piece has letters outside its placeholders.
func (p *passage) hasProse(piece piece) bool {
	return piece.isWorded() && (p.placeholders == nil || hasLetter(p.placeholders.ReplaceAllLiteralString(piece.text, "")))
}

func joinRaw(pieces []piece) string {
	if len(pieces) == 1 {
		return pieces[0].raw
	}
	var raw strings.Builder
	for _, p := range pieces {
		raw.WriteString(p.raw)
	}
	return raw.String()
}

// pairTags leaves only tags that nest properly, with no barrier between them. The
// others become barriers, and each frozen pair becomes an object.
func pairTags(pieces []piece) []piece {
	paired := make([]piece, 0, len(pieces))
	var open []int // in paired
	frozen := 0    // how many of those are frozen
	abandon := func() {
		for _, at := range open {
			paired[at].kind = barrier
			if paired[at].frozen {
				paired = append(paired[:at], piece{kind: barrier, raw: joinRaw(paired[at:])})
				break
			}
		}
		open, frozen = open[:0], 0
	}
	for _, p := range pieces {
		closes := p.kind == closing && len(open) > 0 && paired[open[len(open)-1]].text == p.text
		if p.kind == closing && !closes {
			p.kind = barrier
			abandon()
		}
		paired = append(paired, p)
		switch {
		case p.kind == opening:
			open = append(open, len(paired)-1)
			if p.frozen {
				frozen++
			}
		case closes:
			at := open[len(open)-1]
			open = open[:len(open)-1]
			if !paired[at].frozen {
				paired = mergeWordless(paired, at)
				continue
			}
			frozen--
			if frozen == 0 {
				paired = append(paired[:at], piece{kind: object, text: p.text, raw: joinRaw(paired[at:])})
			}
		case p.kind == barrier && frozen == 0:
			abandon()
		}
	}
	abandon()
	return paired
}

// mergeWordless makes one piece of the last pair of tags, which opens at the given
// index, if it is around nothing, as an anchor is, or around one object or empty tag.
func mergeWordless(pieces []piece, at int) []piece {
	const longest = 1000 // or merging deeply nested pairs would take quadratic time
	merged := piece{kind: empty}
	switch inner := pieces[at+1 : len(pieces)-1]; {
	case len(inner) == 0:
	case len(inner) == 1 && (inner[0].kind == object || inner[0].kind == empty) && len(inner[0].raw) < longest:
		merged.kind = inner[0].kind
	default:
		return pieces
	}
	merged.raw = joinRaw(pieces[at:])
	return append(pieces[:at], merged)
}

// segments cuts the passage at its barriers. The segments' pieces add up to the passage's.
func (p *passage) segments() (segments []*segment) {
	add := func(pieces []piece, fixed bool) {
		if len(pieces) > 0 {
			segments = append(segments, &segment{passage: p, pieces: pieces, done: fixed})
		}
	}
	rest := pairTags(p.pieces)
	for len(rest) > 0 {
		end := slices.IndexFunc(rest, func(p piece) bool { return p.kind == barrier })
		if end < 0 {
			end = len(rest)
		}
		first, last := trim(rest[:end])
		next := min(end+1, len(rest))
		add(rest[:first], true)
		add(rest[first:last], !slices.ContainsFunc(rest[first:last], p.hasProse))
		add(rest[last:next], true)
		rest = rest[next:]
	}
	return segments
}

// trim returns the range of pieces without the blanks and empty tags at their
// edges, and without the pairs of tags that enclose all the rest.
func trim(pieces []piece) (first, end int) {
	partner := map[int]int{}
	var open []int
	for i, p := range pieces {
		switch p.kind {
		case opening:
			open = append(open, i)
		case closing:
			partner[open[len(open)-1]] = i
			open = open[:len(open)-1]
		}
	}
	isEdge := func(i int) bool { return pieces[i].kind == blank || pieces[i].kind == empty }
	for first, end = 0, len(pieces); first < end; {
		switch {
		case isEdge(first):
			first++
		case isEdge(end - 1):
			end--
		case pieces[first].kind == opening && partner[first] == end-1:
			first, end = first+1, end-1
		default:
			return first, end
		}
	}
	return first, end
}
