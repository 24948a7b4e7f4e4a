package table

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

// separators are those of a CSV file, the rarest in text first.
const separators = "\t|;,"

// takeSeparator returns the separator that a first line such as sep=; names, and
// blanks that line. Without one it is that which cuts the most rows into equally many cells.
func takeSeparator(lines []string) rune {
	if named, ok := namedSeparator(lines); ok {
		lines[0] = ""
		return named
	}
	const sample = 200
	best, bestCount := ',', 0
	for _, separator := range separators {
		reader := newCSVReader(lines[:min(len(lines), sample)], separator)
		rowsByWidth := map[int]int{}
		for {
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil || len(cells) < 2 {
				continue
			}
			rowsByWidth[len(cells)]++
			if rowsByWidth[len(cells)] > bestCount {
				best, bestCount = separator, rowsByWidth[len(cells)]
			}
		}
	}
	return best
}

func namedSeparator(lines []string) (separator rune, ok bool) {
	if len(lines) == 0 {
		return 0, false
	}
	named, ok := strings.CutPrefix(strings.Trim(lines[0], `" `), "sep=")
	if !ok || len(named) != 1 || !strings.Contains(separators, named) {
		return 0, false
	}
	return rune(named[0]), true
}

func newCSVReader(lines []string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(strings.Join(lines, "\n")))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// parseCSV is strict about quotes, since one that is left open would swallow the rows below.
func (t *Table) parseCSV(lines []string) error {
	trailing := strings.ReplaceAll(" \t", string(t.Separator), "")
	for i := range lines {
		// The reader would pass over an empty line.
		lines[i] = cmp.Or(strings.TrimRight(lines[i], trailing), " ")
	}
	reader := newCSVReader(lines, t.Separator)
	for {
		cells, err := reader.Read()
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			return t.Errorf(Row{Line: malformed.StartLine}, `a quote is out of place: a cell that holds one goes in quotes, with its own doubled, as in "Say ""yes"""`)
		}
		if err != nil {
			return nil // the text is in memory, so this is its end
		}
		line, _ := reader.FieldPos(0)
		t.Rows = append(t.Rows, newRow(line, cells))
	}
}

// hasCellsOfSeveralLines reports whether a TSV file has a quoted cell with a line
// break or a tab in it. Stray quotes in plain text can look like one, so the lines
// must differ in width as they are, and the rows must not when read with their quotes.
func hasCellsOfSeveralLines(lines []string) bool {
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" })
	isRagged := slices.ContainsFunc(lines, func(line string) bool { return strings.Count(line, "\t") != strings.Count(lines[0], "\t") })
	if !isRagged {
		return false
	}
	reader := newCSVReader(lines, '\t')
	reader.FieldsPerRecord, reader.ReuseRecord = 0, true // as many as in the first row
	for {
		if _, err := reader.Read(); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}
