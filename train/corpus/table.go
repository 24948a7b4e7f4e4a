package corpus

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stele-mt/stele/internal/langtag"
	"github.com/stele-mt/stele/internal/table"
	"github.com/stele-mt/stele/internal/textio"
)

// tablePairs returns a pair for each row of a table.
func tablePairs(t table.Table, sides Sides) (raw Raw, err error) {
	source, target, err := chooseColumns(t, sides)
	if err != nil {
		return Raw{}, err
	}
	needed, width := max(source, target)+1, t.Header.Width()
	if t.Header.Line > 0 && needed <= len(t.Header.Cells) {
		raw.notef("%s:%d is taken for a header: reading %q as the source and %q as the target, from the next line on",
			t.Name, t.Header.Line, t.Header.Cells[source], t.Header.Cells[target])
	}
	// In a CSV file a stray separator shifts the cells after it. A TSV file may have a note at the end of some lines.
	mayBeWider := sides.Columns != nil && t.Separator == '\t'
	for _, row := range t.Rows {
		switch {
		case row.Width() == 0:
			raw.add("", "")
			continue
		case len(row.Cells) < needed:
			return Raw{}, t.Errorf(row, "want at least %d columns with %ss between them, found %d in %.40q%s",
				needed, t.SeparatorName(), len(row.Cells), row.Cells[0], adviceOnShortRow(t, row, width == 0))
		case width == 0 && t.Separator == '\t':
			width = max(row.Width(), needed)
		case width == 0:
			width = len(row.Cells)
		case row.Width() > max(width, needed) && !mayBeWider:
			return Raw{}, t.Errorf(row, "%d columns where the first line has %d: %s", row.Width(), width, adviceOnWideRow(t))
		}
		if sides.Verbatim {
			raw.add(row.Cells[source], row.Cells[target])
		} else {
			raw.add(oneLine(row.Cells[source]), oneLine(row.Cells[target]))
		}
	}
	if t.Header.Line == 0 {
		raw.warnOfHeader(t)
	}
	return raw, nil
}

// warnOfHeader names the first pair if it may be a header after all: if it has
// just a few bare words, and follows a title or comes before whole sentences.
func (r *Raw) warnOfHeader(t table.Table) {
	const mostWords, fewestSentences = 4, 3
	isSentence := func(text string) bool {
		last, _ := utf8.DecodeLastRuneInString(text)
		return unicode.IsPunct(last)
	}
	isBare := func(text string) bool { return !isSentence(text) && strings.Count(text, " ") < mostWords }
	first, pairs, sentences := -1, 0, 0
	for i := range r.Source {
		switch {
		case r.Source[i] == "" || r.Target[i] == "":
		case first < 0:
			first = i
		case isSentence(r.Source[i]):
			pairs, sentences = pairs+1, sentences+1
		default:
			pairs++
		}
	}
	if first < 0 || !isBare(r.Source[first]) || !isBare(r.Target[first]) {
		return
	}
	hasTitle := slices.ContainsFunc(t.Rows[:first], func(row table.Row) bool { return row.Width() > 0 })
	if hasTitle || sentences >= fewestSentences && 4*sentences >= 3*pairs {
		r.notef("warning: %s:%d is read as the pair %q, %q; if it is a header, remove it", t.Name, t.Rows[first].Line, r.Source[first], r.Target[first])
	}
}

func adviceOnShortRow(t table.Table, row table.Row, isFirst bool) string {
	switch {
	case !isFirst:
		return ""
	case t.Separator == '\t' && strings.ContainsAny(row.Cells[0], ",;"):
		return "; if this is CSV, give the file a name that ends in .csv"
	}
	return "; if this is a title, remove it"
}

func adviceOnWideRow(t table.Table) string {
	if t.Separator == '\t' {
		return "remove the stray tab, or name the columns to read"
	}
	return fmt.Sprintf("put quotes around a cell that holds a %s", t.SeparatorName())
}

func oneLine(text string) string {
	if !strings.ContainsAny(text, "\t\r\n") {
		return text
	}
	return strings.Join(textio.Fields(text), " ")
}

// chooseColumns returns the columns to read, from 0.
func chooseColumns(t table.Table, sides Sides) (source, target int, err error) {
	if c := sides.Columns; c != nil {
		if len(c) != 2 || min(c[0], c[1]) < 1 || c[0] == c[1] {
			return 0, 0, fmt.Errorf("want two different columns, counted from 1, not %v", c)
		}
		return c[0] - 1, c[1] - 1, nil
	}
	labels := t.Labels()
	source, sourceErr := columnIn(t, labels, sides.SourceLanguage)
	target, targetErr := columnIn(t, labels, sides.TargetLanguage)
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return 0, 0, err
	}
	if source == target {
		target = -1
	}
	// Each side takes the first free column with its role, or else with a language, or else with a name such as "text".
	for _, fits := range []func(l table.Label, role table.Role) bool{
		func(l table.Label, role table.Role) bool { return l.Role == role },
		func(l table.Label, _ table.Role) bool { return l.Language != "" },
		func(l table.Label, _ table.Role) bool { return l.NamesText() },
	} {
		for column, label := range labels {
			switch {
			case column == source || column == target:
			case source < 0 && fits(label, table.Source):
				source = column
			case target < 0 && fits(label, table.Target):
				target = column
			}
		}
	}
	if source >= 0 && target >= 0 {
		return source, target, nil
	}
	if t.Header.Width() > 2 {
		return 0, 0, t.Errorf(t.Header, "the header %.80q does not say which columns to read: name them, as in --columns 2,3", t.Header.Cells)
	}
	return 0, 1, nil
}

// columnIn returns the column of a language, or -1 if none is asked for or the header names none.
func columnIn(t table.Table, labels []table.Label, language string) (int, error) {
	var named []string
	best, column := 0, -1
	for i, label := range labels {
		if label.Language == "" {
			continue
		}
		named = append(named, label.Language)
		if closeness := (wanted{langtag.Canonical(language), true}).closeness(label.Language); closeness > best {
			best, column = closeness, i
		}
	}
	// A header is only ever found to name the languages that have two letters.
	if column < 0 && len(langtag.Base(language)) == 2 && len(named) > 1 {
		return 0, t.Errorf(t.Header, "the header has no column in the language %q: choose from %s, or name the columns to read", language, strings.Join(named, ", "))
	}
	return column, nil
}
