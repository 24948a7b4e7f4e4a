// Package text turns raw text into a model's tokens, and translations back into
// text. Training and decoding both read text through it.
//
// Codec.Read scans a line into tokens that know their bytes, cuts it into
// sentences, and sets aside what the search must not see: the frame of each
// sentence, its tags, and the spelling of numbers and protected spans, which the
// model sees as class tokens. Sentence.Write puts all that back through the word
// links, and mends whatever the rules lost. Codec.Pair tokenises a training pair
// so that the rules have little to lose.
//
// The package knows no language in particular. A Language holds what one side of
// the training text shows about abbreviations, clitics, case, spacing and numbers.
package text

// Mode says what a token is.
type Mode string

// The modes.
const (
	Words      Mode = "words"      // a truecased word or a punctuation mark
	Characters Mode = "characters" // a code point
)

// Language holds the habits of one side's text. It is immutable and safe for concurrent use.
type Language struct{ settings }

// settings is what a text file stores. A file of the first release lacks the later
// fields, so their zero values mean that nothing is known.
type settings struct {
	Mode     Mode
	Splitter splitter
	Caser    caser
	Spacing  spacing

	// Classes is whether the model was trained on pairs from Codec.Pair. If it was
	// not, its rules promise nothing, and the search needs constraints.
	Classes bool
	// Common holds the marks and mixed-case words that are frequent enough to translate.
	Common map[string]bool
	// Spellings holds the usual variant of the apostrophe, the dash, the ellipsis and each bracket.
	Spellings map[string]string
	// Quotes are the usual pairs of quotation marks: the outer, and then the inner.
	Quotes [][2]string
	// TurnDashes is above 0 if a dash usually parts two quoted turns of a dialogue, and below 0 if none does.
	TurnDashes int
	Numerals   numerals
}

// splitter says where words end.
type splitter struct {
	// Abbreviations are the words that keep a full stop after them.
	Abbreviations map[string]bool
	// Elides puts an apostrophe with the word before it (l' eau), not the one after (it 's).
	Elides bool
	// NoOrdinals is whether a full stop after a number always ends the sentence.
	NoOrdinals bool
	// AccessMark, unless empty, marks the key of a menu entry, as in _Open or &Open.
	AccessMark string
	// CodesAreWords is whether ordinary words look like identifiers, as ni3 and học_sinh do.
	CodesAreWords bool
	// PercentLeads is whether %50 is a percentage, and no placeholder.
	PercentLeads bool
	// LatinIsForeign is whether characters of a script with no blanks are the text, and Latin words only names in it.
	LatinIsForeign bool
	// NumbersAreWords is whether numbers are translated as words are, because the other side spells them out.
	NumbersAreWords bool
}

// Encode returns the tokens of a line. None is empty or holds a blank.
func (l *Language) Encode(line string) []string {
	if !l.Classes {
		return l.encodeWhole(line)
	}
	return l.read(line).Words()
}

// apostrophe returns the variant that the model's tokens are spelled with.
func (l *Language) apostrophe() string {
	if usual, ok := l.Spellings["'"]; ok {
		return usual
	}
	return "'"
}
