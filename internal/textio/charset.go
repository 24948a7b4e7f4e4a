package textio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
)

// ErrDeclaredEncoding is the cause of an Error for bytes that the file's own encoding does not have.
var ErrDeclaredEncoding = errors.New("the text is not in the encoding that the file declares; save or convert it as UTF-8")

// DeclaredEncoding returns the encoding that a file names inside itself, or nil
// if the file is to be read as UTF-8. That is so for UTF-16 as well, since the
// name could not have been read unless the file had been converted already.
func DeclaredEncoding(name string) (encoding.Encoding, error) {
	// CHARSET is what a gettext template says.
	if upper := strings.ToUpper(name); strings.HasPrefix(upper, "UTF") || upper == "CHARSET" {
		return nil, nil
	}
	// The web's list has more spellings, but takes ASCII and Latin-1 for Windows-1252.
	if strings.EqualFold(name, "ASCII") {
		name = "US-ASCII"
	}
	if registered, _ := ianaindex.IANA.Encoding(name); registered != nil {
		return registered, nil
	}
	spelled, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %.40q; save or convert the file as UTF-8", name)
	}
	return spelled, nil
}

// DecodeDeclared reads r in the DeclaredEncoding of the name. It is a CharsetReader for encoding/xml.
func DecodeDeclared(name string, r io.Reader) (io.Reader, error) {
	declared, err := DeclaredEncoding(name)
	if declared == nil {
		return r, err
	}
	// An editor that saves a file as UTF-8 leaves its declaration as it was.
	const sample = 1 << 20
	in := bufio.NewReaderSize(r, sample)
	start, _ := in.Peek(sample) // a read error comes back on the first Read
	if IsWideUTF8(start[:bytes.LastIndexByte(start, '>')+1]) {
		return in, nil
	}
	return declared.NewDecoder().Reader(in), nil
}

// IsWideUTF8 reports whether text is UTF-8 and not just ASCII. Text in another encoding all but never is.
func IsWideUTF8(text []byte) bool { return utf8.Valid(text) && utf8.RuneCount(text) < len(text) }
