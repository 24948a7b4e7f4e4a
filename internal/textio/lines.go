package textio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

// MaxLine is the longest line that is read, in bytes.
const MaxLine = 64 << 20

// ErrEncoding is the cause of an Error for text in another encoding.
var ErrEncoding = errors.New("the text is not UTF-8; save or convert it as UTF-8")

// ErrBinary is the cause of an Error for a line with a NUL byte.
var ErrBinary = errors.New("the line holds a NUL byte: this is a binary file, or UTF-16 without a byte-order mark")

// Error is a fault at one line of a file.
type Error struct {
	File  string
	Line  int
	Cause error
}

func (e *Error) Error() string {
	if e.Line == 0 { // the file is empty
		return fmt.Sprintf("%s: %v", e.File, e.Cause)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

// Lines reads UTF-8 text line by line, with LF or CRLF endings.
type Lines struct {
	// PassInvalid hands on lines that are not UTF-8 or, after the first, hold a NUL
	// byte, for a caller that deals with each line alone.
	PassInvalid bool

	name    string
	scanner *bufio.Scanner
	file    *File
	number  int
	err     error
}

// NewLines reads uncompressed text from r, which errors call name.
func NewLines(r io.Reader, name string) *Lines { return newLines(decode(r), name) }

// OpenLines reads the file at path as Open does.
func OpenLines(path string) (*Lines, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	lines := newLines(file, path)
	lines.file = file
	return lines, nil
}

func newLines(r io.Reader, name string) *Lines {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 1<<16), MaxLine)
	// A long line arrives in many reads; searching all of it after each would take quadratic time.
	searched, first := 0, true
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if searched > 0 && !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		advance, line, err := bufio.ScanLines(data, atEOF)
		if searched = 0; advance == 0 {
			searched = len(data)
		} else if first {
			if first = false; data[advance-1] != '\n' && bytes.IndexByte(bytes.TrimSpace(line), '\r') >= 0 {
				return 0, nil, errors.New("the lines end in CR alone; save the file with LF or CRLF")
			}
		}
		return advance, line, err
	})
	return &Lines{name: name, scanner: scanner}
}

// Next moves to the next line. When it returns false, check Err.
func (l *Lines) Next() bool {
	if l.err != nil {
		return false
	}
	more := l.scanner.Scan()
	cause := l.scanner.Err()
	if !more && cause == nil {
		return false
	}
	l.number++
	switch line := l.scanner.Bytes(); {
	case errors.Is(cause, bufio.ErrTooLong):
		l.err = l.Errorf("the line is longer than the limit of %d MiB", MaxLine>>20)
	case cause != nil:
		l.err = l.Errorf("%w", cause)
	case !l.PassInvalid && !utf8.Valid(line):
		l.err = l.Errorf("%w", ErrEncoding)
	case (!l.PassInvalid || l.number == 1) && bytes.IndexByte(line, 0) >= 0:
		l.err = l.Errorf("%w", ErrBinary)
	}
	return l.err == nil
}

// Bytes returns the current line, which lives until the next call of Next.
func (l *Lines) Bytes() []byte { return l.scanner.Bytes() }

// Text returns a copy of the current line.
func (l *Lines) Text() string { return l.scanner.Text() }

// Name returns the name of the file.
func (l *Lines) Name() string { return l.name }

// Number returns the number of the current line, from 1.
func (l *Lines) Number() int { return l.number }

// Err returns what stopped Next, or nil at the end of the text.
func (l *Lines) Err() error { return l.err }

// Errorf returns an *Error at the current line.
func (l *Lines) Errorf(format string, args ...any) error {
	return &Error{File: l.name, Line: l.number, Cause: fmt.Errorf(format, args...)}
}

// Close releases the file that OpenLines opened. Nothing was written to it, so
// there is no error to report.
func (l *Lines) Close() {
	if l.file != nil {
		_ = l.file.Close()
	}
}

// All returns the remaining lines.
func (l *Lines) All() ([]string, error) {
	var all []string
	for l.Next() {
		all = append(all, l.Text())
	}
	return all, l.Err()
}

// ReadLines returns all lines of the file at path.
func ReadLines(path string) ([]string, error) {
	lines, err := OpenLines(path)
	if err != nil {
		return nil, err
	}
	defer lines.Close()
	return lines.All()
}
