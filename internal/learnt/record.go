package learnt

// The file of pairs is the only record of what a model has learnt. It is text, with
// a line for each pair, and it only grows until something is forgotten:
//
//	checksum <tab> time <tab> source <tab> target <newline>
//
// A write that is cut short leaves a last line with no newline, which nobody was
// told had been stored. Any other line that fails its checksum is damage.

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/textio"
)

// MaxBytes is the most bytes in one side of a pair.
const MaxBytes = 1 << 20

// checksumSize is the length of a line's checksum and the tab after it.
const checksumSize = 17

// Pair is a text and its right translation.
type Pair struct {
	Source, Target string
	// Time is when the pair was learnt, to the second. Learning sets it.
	Time time.Time
}

// ErrBadPair is the cause of the error for a pair that cannot be learnt.
var ErrBadPair = errors.New("the pair cannot be learnt")

// Validate returns an error unless the pair can be learnt.
func (p Pair) Validate() error {
	for i, text := range [...]string{p.Source, p.Target} {
		switch side := [...]string{"source", "target"}[i]; {
		case strings.TrimSpace(text) == "":
			return fmt.Errorf("%w: its %s is empty", ErrBadPair, side)
		case len(text) > MaxBytes:
			return fmt.Errorf("%w: its %s is longer than the limit of %d MiB", ErrBadPair, side, MaxBytes>>20)
		case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
			return fmt.Errorf("%w: its %s is not UTF-8 text", ErrBadPair, side)
		}
	}
	return nil
}

// The characters that a line spells with a backslash, and the letter for each.
const (
	escaped = "\\\t\n\r"
	letters = `\tnr`
)

// AppendEscaped appends text with its tabs, line breaks and backslashes written as in C.
func AppendEscaped(out []byte, text string) []byte {
	for {
		at := strings.IndexAny(text, escaped)
		if at < 0 {
			return append(out, text...)
		}
		out = append(append(out, text[:at]...), '\\', letters[strings.IndexByte(escaped, text[at])])
		text = text[at+1:]
	}
}

// Unescape undoes AppendEscaped.
func Unescape(field []byte) (text string, ok bool) {
	var out strings.Builder
	for {
		before, after, found := bytes.Cut(field, []byte{'\\'})
		out.Write(before)
		if !found {
			return out.String(), true
		}
		if len(after) == 0 || strings.IndexByte(letters, after[0]) < 0 {
			return "", false
		}
		out.WriteByte(escaped[strings.IndexByte(letters, after[0])])
		field = after[1:]
	}
}

func appendRecord(out []byte, p Pair) []byte {
	body := append(p.Time.UTC().AppendFormat(nil, time.RFC3339), '\t')
	body = AppendEscaped(append(AppendEscaped(body, p.Source), '\t'), p.Target)
	return fmt.Appendf(out, "%016x\t%s\n", xxhash.Sum64(body), body)
}

// parseRecord reads a line without its newline.
func parseRecord(line []byte) (p Pair, ok bool) {
	line = trimLine(line)
	fields := bytes.SplitN(line, []byte{'\t'}, 5)
	if len(fields) != 4 || len(fields[0]) != checksumSize-1 {
		return Pair{}, false
	}
	sum, sumErr := strconv.ParseUint(string(fields[0]), 16, 64)
	when, timeErr := time.Parse(time.RFC3339, string(fields[1]))
	source, sourceOK := Unescape(fields[2])
	target, targetOK := Unescape(fields[3])
	p = Pair{source, target, when}
	return p, sumErr == nil && sum == xxhash.Sum64(line[checksumSize:]) && timeErr == nil && sourceOK && targetOK && p.Validate() == nil
}

// trimLine drops what an editor or a version control system may add.
func trimLine(line []byte) []byte {
	return bytes.TrimPrefix(bytes.TrimSuffix(line, []byte("\r")), []byte("\uFEFF"))
}

// isTorn reports whether a last line with no newline is an unfinished write. It is not
// if it holds a whole record, for then the newline was lost or damaged afterwards.
func isTorn(line []byte) bool {
	_, isWhole := parseRecord(line)
	_, wasWhole := parseRecord(line[:max(len(line)-1, 0)])
	return !isWhole && !wasWhole
}

// withoutTornTail returns the lines of content that count.
func withoutTornTail(content []byte) []byte {
	if last := bytes.LastIndexByte(content, '\n') + 1; isTorn(content[last:]) {
		return content[:last]
	}
	return content
}

// record is a pair with the offset of its line.
type record struct {
	Pair
	offset int
}

// parseRecords reads the content of the file at path, from the line at the offset start on.
func parseRecords(path string, content []byte, start int) (records []record, err error) {
	for start < len(content) {
		line, _, _ := bytes.Cut(content[start:], []byte{'\n'})
		pair, ok := parseRecord(line)
		if ok {
			records = append(records, record{pair, start})
		} else if len(trimLine(line)) > 0 {
			cause := fmt.Errorf("%w: the checksum of this line is wrong; delete the line, and learn its pair again", binfmt.ErrDamaged)
			return nil, &textio.Error{File: path, Line: 1 + bytes.Count(content[:start], []byte{'\n'}), Cause: cause}
		}
		start += len(line) + 1
	}
	return records, nil
}
