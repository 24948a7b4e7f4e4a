// Package table reads CSV and TSV files as spreadsheets save them: with any usual
// separator, with quoted cells, and with a header row and a title above that.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// Row is a row of a table. A blank line is a row too.
type Row struct {
	Line  int      // where it starts in the file, from 1
	Cells []string // without the blanks around them
}

// Width returns the number of cells up to the last that holds text.
func (r Row) Width() int {
	width := len(r.Cells)
	for width > 0 && r.Cells[width-1] == "" {
		width--
	}
	return width
}

// Table is the content of a file.
type Table struct {
	Name      string
	Separator rune
	// Header names the columns. Its Line is 0 if there is none.
	Header Row
	// Rows are those below the header.
	Rows []Row
}

// ReadFile is Read for the file at path, which may be compressed.
func ReadFile(path string) (Table, error) {
	file, err := textio.Open(path)
	if err != nil {
		return Table{}, err
	}
	defer func() { _ = file.Close() }()
	return Read(file, path)
}

// Read reads a table: as CSV if its name ends in .csv, and else with tabs between the cells.
func Read(r io.Reader, name string) (Table, error) {
	const sampleSize = 1 << 16
	in := bufio.NewReaderSize(r, sampleSize)
	sample, err := in.Peek(sampleSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return Table{}, fmt.Errorf("%s: %w", name, err)
	}
	r = in
	if bytes.Contains(sample, []byte("\r")) && !bytes.Contains(sample, []byte("\n")) {
		r = macLines{in}
	}
	lines, err := textio.NewLines(r, name).All()
	if err != nil {
		return Table{}, err
	}
	t := Table{Name: name, Separator: '\t'}
	if textio.Extension(name) == ".csv" {
		t.Separator = takeSeparator(lines)
	}
	if t.Separator != '\t' || hasCellsOfSeveralLines(lines) {
		err := t.parseCSV(lines)
		t.takeHeader()
		return t, err
	}
	t.Rows = splitAtTabs(lines)
	t.takeHeader()
	t.unquote()
	return t, nil
}

// Errorf returns an error at a row's line.
func (t Table) Errorf(row Row, format string, args ...any) error {
	return &textio.Error{File: t.Name, Line: row.Line, Cause: fmt.Errorf(format, args...)}
}

// SeparatorName returns "tab", "comma" or the like.
func (t Table) SeparatorName() string {
	return map[rune]string{'\t': "tab", ',': "comma", ';': "semicolon", '|': "bar"}[t.Separator]
}

// macLines reads CR as LF. Excel for the Mac can still end lines so.
type macLines struct{ io.Reader }

func (m macLines) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}

func newRow(line int, cells []string) Row {
	for i := range cells {
		cells[i] = strings.Trim(cells[i], textio.Blanks)
	}
	return Row{line, cells}
}

func splitAtTabs(lines []string) []Row {
	rows := make([]Row, len(lines))
	for i, line := range lines {
		rows[i] = newRow(i+1, strings.Split(line, "\t"))
	}
	return rows
}

// unquote takes off the quotes that a spreadsheet put around the cells of a TSV
// file, where quotes may also be part of the text. They are a spreadsheet's if
// those inside are doubled, if the whole column has them, or if they are around
// every cell of the file that holds a comma, as Excel writes them.
func (t *Table) unquote() {
	var bareColumns []bool
	bareCommas := false
	for _, row := range t.Rows {
		bareColumns = append(bareColumns, make([]bool, max(len(row.Cells)-len(bareColumns), 0))...)
		for column, cell := range row.Cells {
			if _, quoted := textio.CutQuotes(cell); !quoted && cell != "" {
				bareColumns[column], bareCommas = true, bareCommas || strings.ContainsAny(cell, `,"`)
			}
		}
	}
	for _, row := range t.Rows {
		for column, cell := range row.Cells {
			text, quoted := textio.CutQuotes(cell)
			if quoted && (!bareColumns[column] || strings.Contains(text, `"`) || !bareCommas && strings.Contains(text, ",")) {
				row.Cells[column] = strings.Trim(text, textio.Blanks)
			}
		}
	}
}

// takeHeader drops the header and all above it from the rows, and the header's repeats, as files that were joined have them.
func (t *Table) takeHeader() {
	at := findHeader(t.Rows)
	if at < 0 {
		return
	}
	t.Header = t.Rows[at]
	t.Rows = slices.DeleteFunc(t.Rows[at+1:], func(row Row) bool { return slices.Equal(row.Cells, t.Header.Cells) })
}
