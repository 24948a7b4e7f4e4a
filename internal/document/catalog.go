package document

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// Pair is a message and its finished translation.
type Pair struct{ Source, Target string }

// Catalog holds the finished translations between two languages. A language that the file does not name is "".
type Catalog struct {
	SourceLanguage, TargetLanguage string
	Pairs                          []Pair
	// Unfinished counts the translations that were left out as fuzzy or in need of review.
	Unfinished int
}

// ReadCatalogs returns the translations in a PO or an XLIFF file. There is a
// catalogue for each pair of languages, of which only XLIFF can have several.
// With standIns, XLIFF's inline tags are kept as a Translator sees them.
func ReadCatalogs(content []byte, format Format, name string, standIns bool) ([]Catalog, error) {
	s, err := newSource(content, Options{Format: format, Name: name})
	if err != nil {
		return nil, err
	}
	if format == XLIFF {
		return xliffCatalogs(s, standIns)
	}
	entries, err := parsePO(s)
	if err != nil {
		return nil, err
	}
	return []Catalog{gettextCatalog(entries)}, nil
}

// gettextCatalog takes the entries of a PO or an MO file.
func gettextCatalog(entries []*entry) (c Catalog) {
	var header string
	if at := slices.IndexFunc(entries, (*entry).isHeader); at >= 0 {
		header = entries[at].targets[0].text
	}
	c.SourceLanguage, c.TargetLanguage = headerValue(header, "X-Source-Language"), headerValue(header, "Language")
	plurals, err := parsePluralRule(headerValue(header, "Plural-Forms"))
	if err != nil {
		plurals = pluralRule{forms: 2} // gettext falls back on English too
	}
	for _, e := range entries {
		if e.id.text == "" || isCredit(e.id.text) {
			continue
		}
		for form, target := range e.targets {
			source := e.id.text
			if e.plural != nil && (form != plurals.singular || plurals.forms == 1) {
				source = e.plural.text
			}
			c.add(source, target.text, !slices.Contains(e.flags, "fuzzy"))
		}
	}
	return c
}

// isCredit reports whether a message is one that translators answer with their names.
func isCredit(id string) bool {
	return slices.Contains([]string{"translator-credits", "translator_credits", "Your names", "Your emails"}, id)
}

func (c *Catalog) add(source, target string, finished bool) {
	switch {
	case strings.Trim(source, textio.Blanks) == "" || strings.Trim(target, textio.Blanks) == "":
	case finished:
		c.Pairs = append(c.Pairs, Pair{strings.ToValidUTF8(source, "\uFFFD"), strings.ToValidUTF8(target, "\uFFFD")})
	default:
		c.Unfinished++
	}
}

func xliffCatalogs(s *source, standIns bool) (catalogs []Catalog, err error) {
	// Offsets in the text do not matter here, so the control characters that tools leave in it can go.
	blanked, err := io.ReadAll(textio.BlankControls(strings.NewReader(s.text)))
	if err != nil {
		return nil, err
	}
	s.text = string(blanked)
	parser := newXLIFFParser(s, func(u *unit) error {
		last := len(catalogs) - 1
		if last < 0 || catalogs[last].SourceLanguage != u.sourceLanguage || catalogs[last].TargetLanguage != u.targetLanguage {
			catalogs, last = append(catalogs, Catalog{SourceLanguage: u.sourceLanguage, TargetLanguage: u.targetLanguage}), last+1
		}
		if u.target != nil && !u.frozen {
			pair := u.pair(standIns)
			catalogs[last].add(pair.Source, pair.Target, u.isFinished())
		}
		return nil
	})
	err = parser.parse()
	return catalogs, err
}

func (u *unit) pair(standIns bool) Pair {
	if standIns {
		if pair, ok := maskedPair(u.source.pieces, u.target.pieces); ok {
			return pair
		}
	}
	numbers := map[string]int{}
	source := plainText(u.source.pieces, numbers)
	return Pair{source, plainText(u.target.pieces, numbers)}
}

// isFinished follows the states of both versions. A unit that has no state is taken to be finished.
func (u *unit) isFinished() bool {
	state := cmp.Or(u.target.attribute("state"), u.attribute("state"))
	return u.attribute("approved") == "yes" || state != "new" && state != "initial" && !strings.HasPrefix(state, "needs-")
}

// plainText returns pieces as the model would see them, less the tags. numbers
// holds the objects met so far, so that a target numbers them as its source does.
func plainText(pieces []piece, numbers map[string]int) string {
	var text strings.Builder
	for i, p := range pieces {
		switch {
		case p.kind == words || p.kind == blank:
			text.WriteString(p.text)
		case p.kind == object:
			numbers[p.text] = cmp.Or(numbers[p.text], len(numbers)+1)
			text.WriteString(standInFor(object, numbers[p.text]))
		case (p.kind == empty || p.kind == barrier) && i+1 < len(pieces) && startsWithLetter(pieces[i+1]):
			text.WriteByte(' ') // it may be a line break
		}
	}
	return text.String()
}
