package table

// Nothing in a file marks its header, and a header of two words looks like any
// other pair. What gives it away is that it is no translation: its cells name
// different things, as German and English do, or Source and Target. "Deutsch" and
// "German" name the same thing, and are a pair.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/internal/langtag"
)

// Role is what a column's name says about its place in a pair.
type Role uint8

// The roles.
const (
	NoRole Role = iota
	Source
	Target
)

// Label is what the name of a column says. Its zero value says nothing.
type Label struct {
	Role     Role
	Language string // a code
	number   string // as in "text 2"
	// known says that every word is one that headers use, and isCode that there is only a language's code.
	known, isCode bool
}

// NamesText reports whether the column is named as one of text would be.
func (l Label) NamesText() bool { return l.known }

// Words that headers use, by their role.
const (
	sourceWords = "source sources src original originals orig from input msgid sourcetext srctext quelle quelltext quellsprache " +
		"ausgangstext ausgangssprache originaltext origen origem origine originale fuente fonte sorgente bron brontekst źródło источник оригинал исходный 原文"
	targetWords = "target targets tgt trg translation translations translated to output reference ref msgstr targettext tgttext ziel zieltext zielsprache " +
		"übersetzung cible traduction destino traducción tradução traduzione doel vertaling tłumaczenie перевод 訳文 译文 翻訳"
	otherWords = "text texte texto testo tekst текст sentence sent satz phrase frase segment string message term word wort begriff " +
		"language lang sprache langue column col spalte field side l"
)

var languageCode = regexp.MustCompile(`^([a-z]{2,3})((?:[-_](?:[a-z]{2}|[a-z]{4}|\d{3})){1,2})?$`)

func isOneOf(list, word string) bool { return strings.Contains(" "+list+" ", " "+word+" ") }

func readLabel(cell string) (label Label) {
	const longest = 40
	if utf8.RuneCountInString(cell) > longest {
		return Label{}
	}
	cell = strings.ToLower(norm.NFC.String(strings.Trim(cell, `" `)))
	words := strings.FieldsFunc(cell, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M) })
	if len(words) == 0 || len(words) > 4 || strings.ContainsAny(cell, ".!?。") || len(words) > 1 && slices.Contains(words, "id") {
		return Label{}
	}
	// These are codes of languages too, but in a header they stand above numbers.
	if isOneOf("id no nr", cell) {
		return Label{}
	}
	if code := languageCode.FindStringSubmatch(cell); code != nil && langtag.Named(code[1]) != "" && roleOf(code[1]) == NoRole {
		return Label{Language: langtag.Canonical(langtag.Named(code[1]) + code[2]), known: true, isCode: true}
	}
	label.known, label.number = true, strings.Join(strings.FieldsFunc(cell, func(r rune) bool { return !unicode.IsDigit(r) }), " ")
	named := false
	for _, word := range words {
		language, isName := languageOf(word)
		switch {
		case roleOf(word) != NoRole:
			label.Role = roleOf(word)
		case isOneOf(otherWords, word):
		case language != "":
			label.Language, named = cmp.Or(label.Language, language), named || isName
		default:
			label.known = false
		}
	}
	// Among other words, "de" or "to" is just a word. A language's name is not.
	if !label.known && !named {
		return Label{}
	}
	return label
}

func roleOf(word string) Role {
	switch {
	case isOneOf(sourceWords, word):
		return Source
	case isOneOf(targetWords, word):
		return Target
	}
	return NoRole
}

// languageOf also knows a name with an ending, as in "deutscher Satz".
func languageOf(word string) (code string, isName bool) {
	if len(word) <= 3 {
		return langtag.Named(word), false
	}
	for cut := 0; cut <= 2 && code == "" && (cut == 0 || len(word)-cut > 5); cut++ {
		code = langtag.Named(word[:len(word)-cut])
	}
	return code, code != ""
}

// Labels returns what the header says of each column.
func (t Table) Labels() []Label { return labelsOf(t.Header) }

func labelsOf(row Row) (labels []Label) {
	const widest = 1000 // a header's labels are compared two by two
	for _, cell := range row.Cells[:min(len(row.Cells), widest)] {
		labels = append(labels, readLabel(cell))
	}
	return labels
}

// contrasts reports whether two labels cannot be translations of each other.
func (l Label) contrasts(other Label) bool {
	if l.isCode && other.isCode && !isCommon(l.Language) && !isCommon(other.Language) {
		return false
	}
	if !l.known || !other.known {
		return l.Language != "" && other.Language != "" && l.Language != other.Language
	}
	return l.Role != other.Role || l.Language != other.Language || l.number != other.number
}

// isCommon reports whether a code is more likely a language than a short word. "OS", "BS" is a pair of terms, not Ossetian and Bosnian.
func isCommon(code string) bool {
	return isOneOf("ar bg bn ca cs da de el en es et fa fi fr he hi hr hu it ja ko lt lv nb nl pl pt ro ru sk sl sr sv sw th tr uk vi zh", langtag.Base(code))
}

func hasContrast(labels []Label) bool {
	return slices.ContainsFunc(labels, func(l Label) bool { return slices.ContainsFunc(labels, l.contrasts) })
}

// findHeader returns the index of the header among the first rows, or -1.
func findHeader(rows []Row) int {
	const reach = 12
	pairsAbove, afterGap := 0, false
	for at, row := range rows[:min(len(rows), reach)] {
		if countFilled(row) < 2 {
			afterGap = true
			continue
		}
		labels := labelsOf(row)
		// The rows above a header are dropped, so one below what could be pairs must be beyond doubt.
		isFirst := pairsAbove == 0 || afterGap
		if !isFirst {
			labels = slices.DeleteFunc(labels, func(l Label) bool {
				return !l.known || l.Language == "" && l.Role == NoRole || l.isCode && pairsAbove > 1
			})
		}
		if hasContrast(labels) || isFirst && (namesNumbers(row, rows[at+1:]) || isPairOfCodes(row)) {
			return at
		}
		pairsAbove, afterGap = pairsAbove+1, false
	}
	return -1
}

func countFilled(row Row) (count int) {
	for _, cell := range row.Cells {
		if cell != "" {
			count++
		}
	}
	return count
}

// namesNumbers reports whether a row has a word above a column of numbers, as in "id", 1, 2, 3.
func namesNumbers(row Row, below []Row) bool {
	const fewest, most = 3, 50
	if row.Width() < 3 || len(below) < fewest {
		return false
	}
	for column, cell := range row.Cells {
		hasNoNumber := func(r Row) bool {
			return r.Width() > 0 && (column >= r.Width() || r.Cells[column] == "" || strings.Trim(r.Cells[column], `0123456789.,"`) != "")
		}
		if strings.ContainsFunc(cell, unicode.IsLetter) && below[0].Width() > 0 && !slices.ContainsFunc(below[:min(len(below), most)], hasNoNumber) {
			return true
		}
	}
	return false
}

// isPairOfCodes finds a header such as "id", "en", where id is Indonesian after all, or no is Norwegian.
func isPairOfCodes(row Row) bool {
	isID := func(cell string) bool { return isOneOf("id no", strings.ToLower(cell)) }
	return row.Width() == 2 && (isID(row.Cells[0]) && isCommon(row.Cells[1]) || isCommon(row.Cells[0]) && isID(row.Cells[1]))
}
