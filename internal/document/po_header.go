package document

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// header is the entry of a PO file that holds its settings.
type header struct {
	entry   *entry // nil if there is none
	text    string
	plurals pluralRule
	// missingRule is the value for Plural-Forms, if the file needs one and has none.
	missingRule string
}

var charsetName = regexp.MustCompile(`(?i)charset=([\w.:-]+)`)

func readHeader(s *source, entries []*entry) (h header, err error) {
	at := slices.IndexFunc(entries, (*entry).isHeader)
	if at >= 0 {
		h.entry, h.text = entries[at], entries[at].targets[0].text
	}
	s.language = headerValue(h.text, "Language")
	rule := headerValue(h.text, "Plural-Forms")
	isTemplate := strings.Contains(rule, "INTEGER")
	hasPlurals := slices.ContainsFunc(entries, func(e *entry) bool { return e.plural != nil })
	if isTemplate || rule == "" && hasPlurals {
		h.missingRule = usualPluralRule(cmp.Or(s.language, s.Language))
		rule = h.missingRule
	}
	if !hasPlurals {
		return h, nil
	}
	h.plurals, err = parsePluralRule(rule)
	if err != nil {
		return h, s.errorAt(h.entry.targets[0].start, "Plural-Forms in the header: %w", err)
	}
	return h, nil
}

// headerValue returns the value of a line such as "Language: de".
func headerValue(header, name string) string {
	for line := range strings.Lines(header) {
		key, value, _ := strings.Cut(line, ":")
		if strings.EqualFold(strings.TrimSpace(key), name) {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// setHeaderValue replaces the line of the name, or adds one.
func setHeaderValue(header, name, value string) string {
	lines := slices.Collect(strings.Lines(header))
	at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.ToLower(line), strings.ToLower(name)+":") })
	if at >= 0 {
		lines[at] = name + ": " + value + "\n"
		return strings.Join(lines, "")
	}
	if header != "" && !strings.HasSuffix(header, "\n") {
		header += "\n"
	}
	return header + name + ": " + value + "\n"
}

// edits gives the header what msgfmt needs to accept the other edits: a charset
// that holds them, and a rule for plurals. A header that has both is left alone.
func (h header) edits(s *source, others []edit) []edit {
	if len(others) == 0 {
		return nil
	}
	text := h.text
	if slices.ContainsFunc(others, func(e edit) bool { return !s.charset.holds(e.text) }) {
		s.charset = charset{}
	}
	name := charsetName.FindStringSubmatch(text)
	if name == nil || s.charset.encoding == nil && !strings.EqualFold(name[1], "UTF-8") {
		text = setHeaderValue(text, "Content-Type", "text/plain; charset=UTF-8")
	}
	if h.missingRule != "" {
		text = setHeaderValue(text, "Plural-Forms", h.missingRule)
	}
	if text != h.text && s.language == "" && s.Language != "" {
		text = setHeaderValue(text, "Language", strings.ReplaceAll(s.Language, "-", "_"))
	}
	switch field := quoteField("msgstr", text, s.newline); {
	case text == h.text:
		return nil
	case h.entry == nil:
		return []edit{{0, 0, `msgid ""` + s.newline + field + s.newline + s.newline}}
	default:
		return []edit{{h.entry.targets[0].start, h.entry.targets[0].end, field}}
	}
}
