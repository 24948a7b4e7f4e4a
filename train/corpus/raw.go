package corpus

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

// Raw is a corpus before tokenisation: Source[i] translates as Target[i]. A
// sentence holds no line break, and may be empty.
type Raw struct{ Source, Target []string }

// Sides chooses the source and the target in a file that holds both.
type Sides struct {
	// Columns are those of the source and the target in a TSV file, from 1. If
	// it is nil they are 1 and 2, and no line may be wider than the first.
	Columns []int
	// SourceLanguage and TargetLanguage are tags such as "de" or "pt-BR" in a TMX
	// file. They default to its srclang and to its only other language.
	SourceLanguage, TargetLanguage string
}

// ReadRaw reads two line-aligned files.
func ReadRaw(sourcePath, targetPath string) (Raw, error) {
	files, err := textio.ReadAligned(sourcePath, targetPath)
	if err != nil {
		return Raw{}, err
	}
	return Raw{files[0], files[1]}, nil
}

// ReadRawFile reads a TMX file or, if it does not start like one, a TSV file.
func ReadRawFile(path string, sides Sides) (Raw, error) {
	file, err := textio.Open(path)
	if err != nil {
		return Raw{}, err
	}
	defer func() { _ = file.Close() }()
	content := bufio.NewReader(file)
	start, err := content.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return Raw{}, fmt.Errorf("%s: %w", path, err)
	}
	for _, prefix := range []string{"<?xml", "<!DOCTYPE", "<!--", "<tmx"} {
		if bytes.HasPrefix(bytes.TrimSpace(start), []byte(prefix)) {
			return readTMX(content, path, sides)
		}
	}
	return readTSV(textio.NewLines(content, path), sides.Columns)
}

func readTSV(lines *textio.Lines, columns []int) (raw Raw, err error) {
	source, target := 1, 2
	if columns != nil {
		if len(columns) != 2 || min(columns[0], columns[1]) < 1 || columns[0] == columns[1] {
			return Raw{}, fmt.Errorf("want two different columns, counted from 1, not %v", columns)
		}
		source, target = columns[0], columns[1]
	}
	needed, width := max(source, target), 0
	for lines.Next() {
		line := lines.Text()
		cells, filled := strings.Split(line, "\t"), strings.TrimRight(line, " \t\r")
		used := strings.Count(filled, "\t") + 1
		switch {
		case filled == "":
			raw.add("", "")
			continue
		case len(cells) < needed:
			return Raw{}, lines.Errorf("want at least %d columns with tabs between them, found %d", needed, len(cells))
		case width == 0:
			width = max(used, needed)
		case used > width && columns == nil:
			return Raw{}, lines.Errorf("%d columns where the first line has %d: remove the stray tab, or name the columns to read", used, width)
		}
		raw.add(cells[source-1], cells[target-1])
	}
	isBare := func(cell string) bool {
		_, quoted := textio.CutQuotes(cell)
		return !quoted && strings.TrimSpace(cell) != ""
	}
	allQuoted := !slices.ContainsFunc(raw.Source, isBare) && !slices.ContainsFunc(raw.Target, isBare)
	for i := range raw.Source {
		raw.Source[i], raw.Target[i] = unquote(raw.Source[i], allQuoted), unquote(raw.Target[i], allQuoted)
	}
	return raw, lines.Err()
}

func (r *Raw) add(source, target string) {
	r.Source, r.Target = append(r.Source, source), append(r.Target, target)
}

// unquote takes quotes for a spreadsheet's if every cell has them, or if those
// inside are doubled. Any others are part of the sentence.
func unquote(cell string, allQuoted bool) string {
	if text, ok := textio.CutQuotes(cell); ok && (allQuoted || strings.Contains(text, `"`)) {
		return text
	}
	return cell
}
