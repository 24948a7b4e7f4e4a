package textio

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// IsXMLCharacter reports whether XML 1.0 can hold r.
func IsXMLCharacter(r rune) bool {
	return r >= ' ' && r != 0xFFFE && r != 0xFFFF || r == '\t' || r == '\n' || r == '\r'
}

// XMLError returns a decoder's error as an *Error at the line that it has reached.
func XMLError(decoder *xml.Decoder, name string, err error) error {
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		err = errors.New(syntax.Msg)
	}
	line, _ := decoder.InputPos()
	return &Error{File: name, Line: line, Cause: err}
}

// BlankControls reads XML with a blank for each control character that XML
// forbids, be it written as itself or as in &#x1E;. Translation tools write them anyway.
func BlankControls(r io.Reader) io.Reader { return &controlBlanker{in: bufio.NewReaderSize(r, 1<<16)} }

type controlBlanker struct {
	in      *bufio.Reader
	pending []byte
	err     error
}

var characterReference = regexp.MustCompile(`&#(?:\d+|x[[:xdigit:]]+);`)

func (b *controlBlanker) Read(p []byte) (int, error) {
	if len(b.pending) == 0 && b.err == nil {
		b.pending, b.err = b.in.ReadBytes('>') // which no reference holds, so none is cut in two
		for i, c := range b.pending {
			if !IsXMLCharacter(rune(c)) {
				b.pending[i] = ' '
			}
		}
		if bytes.Contains(b.pending, []byte("&#")) {
			b.pending = characterReference.ReplaceAllFunc(b.pending, blankReference)
		}
	}
	if len(b.pending) == 0 {
		return 0, b.err
	}
	n := copy(p, b.pending)
	b.pending = b.pending[n:]
	return n, nil
}

func blankReference(reference []byte) []byte {
	digits, base := strings.Trim(string(reference), "&#;"), 10
	if digits[0] == 'x' {
		digits, base = digits[1:], 16
	}
	code, err := strconv.ParseInt(digits, base, 32)
	if err == nil && !IsXMLCharacter(rune(code)) {
		return []byte(" ")
	}
	return reference
}
