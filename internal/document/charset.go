package document

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/stele-mt/stele/internal/textio"
)

// charset is how a document's bytes spell its text. The zero value is plain UTF-8.
type charset struct {
	mark     string            // the byte-order mark
	encoding encoding.Encoding // nil for UTF-8
}

// The ways in which a document declares its encoding.
var (
	xmlDeclaration = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)
	metaCharset    = regexp.MustCompile(`(?i)<meta\s[^>]*charset\s*=\s*["']?([\w.:-]+)`)
	headerCharset  = regexp.MustCompile(`(?im)^(?:msgstr\s*)?[ \t]*"(?:.*\\n)?Content-Type:.*?charset=([\w.:-]+)`)
)

// newSource decodes a document by its byte-order mark, or else as it declares.
func newSource(content []byte, options Options) (*source, error) {
	s := &source{Options: options, newline: "\n"}
	s.Name = cmp.Or(s.Name, "the document")
	if len(content) > MaxBytes {
		return nil, &textio.Error{File: s.Name, Cause: ErrTooLarge}
	}
	if err := s.chooseCharset(content); err != nil {
		return nil, err
	}
	content = content[len(s.charset.mark):]
	if err := s.decode(content); err != nil {
		return nil, err
	}
	if at := strings.IndexByte(s.text, 0); at >= 0 {
		return nil, s.errorAt(at, "%w", textio.ErrBinary)
	}
	if end := strings.IndexByte(s.text, '\n'); end > 0 && s.text[end-1] == '\r' {
		s.newline = "\r\n"
	}
	return s, nil
}

func (s *source) chooseCharset(content []byte) error {
	for _, c := range []charset{
		{"\ufeff", nil},
		{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	} {
		if bytes.HasPrefix(content, []byte(c.mark)) {
			s.charset = c
			return nil
		}
	}
	// An editor that saves a file as UTF-8 leaves its declaration as it was.
	if s.UTF8 || textio.IsWideUTF8(content) {
		return nil
	}
	const reach = 1 << 16 // a PO file's header follows the list of its translators
	start := content[:min(len(content), reach)]
	declarations := map[Format][]*regexp.Regexp{HTML: {xmlDeclaration, metaCharset}, PO: {headerCharset}, XLIFF: {xmlDeclaration}}
	for _, declaration := range declarations[s.Format] {
		match := declaration.FindSubmatchIndex(start)
		if match == nil {
			continue
		}
		var err error
		s.charset.encoding, err = textio.DeclaredEncoding(string(start[match[2]:match[3]]))
		if err != nil {
			return &textio.Error{File: s.Name, Line: 1 + bytes.Count(start[:match[2]], []byte("\n")), Cause: err}
		}
		break
	}
	// Browsers take these bytes of a Latin-1 page for the quotes and dashes of Windows.
	if s.Format == HTML && s.charset.encoding == charmap.ISO8859_1 && slices.ContainsFunc(content, func(c byte) bool { return c >= 0x80 && c < 0xa0 }) {
		s.charset.encoding = charmap.Windows1252
	}
	return nil
}

// decode sets the text, and makes sure that it gives the same bytes back.
func (s *source) decode(content []byte) error {
	if s.charset.encoding == nil {
		s.text = string(content)
		if at := firstDifference(s.text, strings.ToValidUTF8(s.text, "?")); at >= 0 {
			return s.errorAt(at, "%w", textio.ErrEncoding)
		}
		return nil
	}
	// Neither step fails: each puts a replacement character for what it cannot take.
	s.text, _ = s.charset.encoding.NewDecoder().String(string(content))
	again, _ := encoding.ReplaceUnsupported(s.charset.encoding.NewEncoder()).String(s.text)
	if at := firstDifference(string(content), again); at >= 0 {
		line := 1 + bytes.Count(content[:at], []byte("\n"))
		return &textio.Error{File: s.Name, Line: line, Cause: textio.ErrDeclaredEncoding}
	}
	return nil
}

// firstDifference returns where two strings part, or -1 if they are equal.
func firstDifference(a, b string) int {
	if a == b {
		return -1
	}
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	return at
}

// holds reports whether the charset has every character of text.
func (c charset) holds(text string) bool {
	if c.encoding == nil {
		return true
	}
	_, err := c.encoding.NewEncoder().String(text)
	return err == nil
}

// encode writes a character that the charset lacks as HTML and XML do, as in &#8364;.
func (c charset) encode(text string) ([]byte, error) {
	if c.encoding == nil {
		return []byte(c.mark + text), nil
	}
	encoded, err := encoding.HTMLEscapeUnsupported(c.encoding.NewEncoder()).String(text)
	return []byte(c.mark + encoded), err
}
