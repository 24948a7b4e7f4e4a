package corpus

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/stele-mt/stele/internal/document"
	"github.com/stele-mt/stele/internal/table"
	"github.com/stele-mt/stele/internal/textio"
)

// Raw is a corpus before tokenisation: Source[i] translates as Target[i]. A
// sentence may be empty, and holds no line break unless Sides.Verbatim keeps those.
type Raw struct {
	Source, Target []string
	// Notes tell the user what was left out, such as a header row.
	Notes []string
}

// Sides chooses the source and the target in a file that holds both.
type Sides struct {
	// Columns are those of the source and the target in a CSV or TSV file, from 1.
	// If it is nil they are those that the header names, or else the first two.
	Columns []int
	// SourceLanguage and TargetLanguage are codes such as "de" or "pt-BR". They are
	// needed where the files hold more than two languages, or to swap the sides.
	SourceLanguage, TargetLanguage string
	// Verbatim keeps the line breaks, blanks and tags of each text, which training has no use for.
	Verbatim bool
}

// ReadRaw reads two line-aligned files.
func ReadRaw(sourcePath, targetPath string) (Raw, error) {
	files, err := textio.ReadAligned(sourcePath, targetPath)
	if err != nil {
		return Raw{}, err
	}
	return Raw{Source: files[0], Target: files[1]}, nil
}

// ReadRawFile reads a CSV, TSV, TMX, PO, MO or XLIFF file, or a folder of the last three.
func ReadRawFile(path string, sides Sides) (Raw, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return readFolder(path, sides)
	}
	file, err := textio.Open(path)
	if err != nil {
		return Raw{}, err
	}
	defer func() { _ = file.Close() }()
	const enough = 1 << 14 // to get past the licence at the head of a file
	content := bufio.NewReaderSize(file, enough)
	start, err := content.Peek(enough)
	if err != nil && !errors.Is(err, io.EOF) {
		return Raw{}, fmt.Errorf("%s: %w", path, err)
	}
	switch format := catalogFormat(path, start); {
	case format != "":
		catalogs, err := readCatalogs(content, path, format, sides.Verbatim)
		if err != nil {
			return Raw{}, err
		}
		return catalogPairs(catalogs, path, sides)
	case xmlStart.Match(start):
		return readTMX(content, path, sides)
	case zipStart.Match(start):
		return Raw{}, fmt.Errorf("%s is a zip archive or a workbook: unpack it, or save it as CSV UTF-8", path)
	}
	t, err := table.Read(content, path)
	if err != nil {
		return Raw{}, err
	}
	return tablePairs(t, sides)
}

// How files of some kinds start.
var (
	xmlStart   = regexp.MustCompile(`^\s*<(?:\?xml|!DOCTYPE|!--|tmx)`)
	xliffStart = regexp.MustCompile(`^\s*(?:(?:<\?[^>]*>|<!DOCTYPE[^>]*>|(?s:<!--.*?-->))\s*)*<(?:\w+:)?xliff\s`)
	poStart    = regexp.MustCompile(`^(?:\s*#.*\n)*\s*msg(?:id|ctxt) +"`)
	zipStart   = regexp.MustCompile(`^PK\x03\x04`)
)

// moFormat stands beside document's formats for MO, which can be read but not translated.
const moFormat document.Format = "mo"

// catalogFormat returns the format of a PO, MO or XLIFF file, by its start or else its name. For any other it is "".
func catalogFormat(path string, start []byte) document.Format {
	extension := textio.Extension(path)
	switch named := document.FormatOf(extension); {
	case document.IsMO(start):
		return moFormat
	case xliffStart.Match(start):
		return document.XLIFF
	case poStart.Match(start):
		return document.PO
	case named == document.PO || named == document.XLIFF:
		return named
	case extension == ".mo" || extension == ".gmo":
		return moFormat
	}
	return ""
}

func (r *Raw) add(source, target string) {
	r.Source, r.Target = append(r.Source, source), append(r.Target, target)
}

func (r *Raw) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}
