package document

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// field is a keyword of a PO entry with its strings.
type field struct {
	start, end int // from the keyword to the last quote
	text       string
}

// entry is a message of a PO file.
type entry struct {
	flags []string
	// flagsAt is just after the # of the line of flags, or else where such a line belongs.
	flagsAt                    int
	hasFlagLine, startsMidLine bool
	context, id, plural        *field
	targets                    []*field // msgstr, or each msgstr[n]
}

func (e *entry) isHeader() bool { return e.id.text == "" && e.context == nil }

type poParser struct {
	*source
	entries []*entry
	current *entry
	last    *field // which a string on a line of its own continues
	value   strings.Builder
}

var poKeyword = regexp.MustCompile(`^(msgctxt|msgid_plural|msgid|msgstr|domain)\b(?:\s*\[\s*(\d+)\s*\])?\s*`)

// parsePO returns the entries of a PO file, but for the obsolete ones.
func parsePO(s *source) ([]*entry, error) {
	p := poParser{source: s, current: &entry{flagsAt: -1}}
	if !strings.Contains(s.text, "\n") && strings.Contains(strings.TrimSpace(s.text), "\r") {
		return nil, s.errorAt(0, "the lines end in CR alone; save the file with LF or CRLF")
	}
	offset := 0
	for line := range strings.Lines(s.text) {
		err := p.line(offset, line)
		if _, located := errors.AsType[*textio.Error](err); located {
			return nil, err
		} else if err != nil {
			return nil, s.errorAt(offset, "%w", err)
		}
		if err := s.checkPieces(offset, len(p.entries)+len(p.current.targets)); err != nil {
			return nil, err
		}
		offset += len(line)
	}
	err := p.endEntry()
	return p.entries, err
}

func (p *poParser) line(offset int, line string) error {
	before, text, _ := cutEdges(line, " \t\r\n\f\v")
	switch {
	case text == "":
		return nil
	case text[0] == '#':
		return p.comment(offset, offset+len(before), text)
	}
	// gettext allows several keywords on a line, and a comment after them.
	for at := offset + len(before); text != "" && text[0] != '#'; {
		read := p.keyword
		if text[0] == '"' {
			read = p.quoted
		}
		length, err := read(at, text)
		if err != nil {
			return err
		}
		rest := strings.TrimLeft(text[length:], " \t")
		at, text = at+len(text)-len(rest), rest
	}
	return nil
}

func (p *poParser) comment(lineStart, at int, text string) error {
	if p.last != nil {
		if err := p.endEntry(); err != nil {
			return err
		}
	}
	switch e := p.current; {
	case strings.HasPrefix(text, "#~"):
		p.current = &entry{flagsAt: -1} // the comments so far were the obsolete entry's
	case strings.HasPrefix(text, "#,"):
		// Of several such lines, gettext heeds the last.
		e.flags = strings.FieldsFunc(text[2:], func(r rune) bool { return r == ',' || r == ' ' || r == '\t' })
		e.flagsAt, e.hasFlagLine = at+1, true
	case strings.HasPrefix(text, "#|") && e.flagsAt < 0:
		e.flagsAt = lineStart
	}
	return nil
}

// keyword starts a field, and returns the keyword's length.
func (p *poParser) keyword(at int, text string) (int, error) {
	match := poKeyword.FindStringSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("want a keyword such as msgid or msgstr, a quoted string or a comment, not %.40q", text)
	}
	name, index := match[1], match[2]
	startsEntry := name == "msgctxt" || name == "domain" || name == "msgid" && p.current.id != nil
	if err := p.endField(); err != nil {
		return 0, err
	}
	if startsEntry {
		if err := p.endEntry(); err != nil {
			return 0, err
		}
	}
	e := p.current
	p.last = &field{start: at}
	if e.flagsAt < 0 && name != "domain" {
		before := strings.TrimRight(p.text[:at], " \t")
		e.flagsAt, e.startsMidLine = at, before != "" && !strings.HasSuffix(before, "\n")
	}
	switch {
	case name == "domain":
	case name == "msgctxt":
		e.context = p.last
	case name == "msgid":
		e.id = p.last
	case e.id == nil:
		return 0, fmt.Errorf("%s has no msgid before it", name)
	case name == "msgid_plural" && e.plural == nil && len(e.targets) == 0:
		e.plural = p.last
	case name == "msgid_plural" || e.plural == nil && len(e.targets) > 0:
		return 0, fmt.Errorf("%s is out of place: a msgid must come first", name)
	case e.plural == nil && index != "":
		return 0, fmt.Errorf("msgstr[%s] needs a msgid_plural", index)
	case e.plural != nil && index != strconv.Itoa(len(e.targets)):
		return 0, fmt.Errorf("want msgstr[%d] here, as the entry has a msgid_plural", len(e.targets))
	default:
		e.targets = append(e.targets, p.last)
	}
	return len(match[0]), nil
}

// quoted adds the string at the start of text to the last field, and returns its length.
func (p *poParser) quoted(at int, text string) (int, error) {
	if p.last == nil {
		return 0, errors.New("a string needs a keyword such as msgid or msgstr before it")
	}
	length, err := unquote(&p.value, text)
	p.last.end = at + length
	return length, err
}

func (p *poParser) endField() error {
	if p.last == nil {
		return nil
	}
	if p.last.end == 0 {
		return p.errorAt(p.last.start, "the keyword has no quoted string")
	}
	p.last.text, p.last = p.value.String(), nil
	p.value.Reset()
	return nil
}

func (p *poParser) endEntry() error {
	if err := p.endField(); err != nil {
		return err
	}
	switch e := p.current; {
	case len(e.targets) > 0:
		p.entries, p.current = append(p.entries, e), &entry{flagsAt: -1}
	case e.id != nil:
		return p.errorAt(e.id.start, "msgid %.40q has no msgstr", e.id.text)
	case e.context != nil:
		return p.errorAt(e.context.start, "msgctxt %.40q has no msgid", e.context.text)
	}
	return nil
}
