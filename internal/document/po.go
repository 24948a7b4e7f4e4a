package document

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// gap is an entry with at least one empty translation.
type gap struct {
	*entry
	forms []*passage // for each msgstr that the entry needs; nil where it has a translation
}

// readPO makes a passage for each empty msgstr.
func readPO(s *source) (func() []edit, error) {
	entries, err := parsePO(s)
	if err != nil {
		return nil, err
	}
	if err := s.checkEntries(entries); err != nil {
		return nil, err
	}
	h, err := readHeader(s, entries)
	if err != nil {
		return nil, err
	}
	var gaps []gap
	for _, e := range entries {
		if e.id.text == "" || !slices.ContainsFunc(e.targets, func(f *field) bool { return f.text == "" }) {
			continue
		}
		g, err := s.findGap(e, h.plurals)
		if err != nil {
			return nil, err
		}
		gaps = append(gaps, g)
	}
	return func() (edits []edit) {
		for _, g := range gaps {
			edits = append(edits, g.edits(s.newline)...)
		}
		return append(h.edits(s, edits), edits...)
	}, nil
}

// checkEntries refuses what msgfmt would, and no translation can mend.
func (s *source) checkEntries(entries []*entry) error {
	if len(entries) == 0 && !strings.Contains(s.text, "#~") {
		return s.errorAt(0, "this is no PO file: it has no msgid")
	}
	seen := map[string]bool{}
	for _, e := range entries {
		key := e.id.text
		if e.context != nil {
			key = e.context.text + "\x04" + key
		}
		if seen[key] {
			return s.errorAt(e.id.start, "msgid %.40q is there twice; msguniq merges such entries", e.id.text)
		}
		seen[key] = true
	}
	return nil
}

func (s *source) findGap(e *entry, plurals pluralRule) (gap, error) {
	count := 1
	if e.plural != nil {
		count = plurals.forms
	}
	// A template has two forms whatever the language. Forms with text in them are never dropped.
	for form := count; form < len(e.targets); form++ {
		if e.targets[form].text != "" {
			count = form + 1
		}
	}
	g, placeholders := gap{e, make([]*passage, count)}, placeholdersFor(e.flags)
	for form := range count {
		if form < len(e.targets) && e.targets[form].text != "" {
			continue
		}
		text := e.id.text
		if e.plural != nil && e.plural.text != "" {
			text = plurals.sourceOf(form, e.id.text, e.plural.text, placeholders)
		}
		if !utf8.ValidString(text) {
			return g, s.errorAt(e.id.start, "the escapes in the message do not spell UTF-8")
		}
		pieces := []piece{{kind: words, text: text, raw: text}}
		g.forms[form] = &passage{start: e.id.start, pieces: pieces, message: pieces, placeholders: placeholders}
		g.forms[form].separateChoices()
		if err := s.add(g.forms[form]); err != nil {
			return g, err
		}
	}
	return g, nil
}

// edits fills the entry and marks it as fuzzy, unless a form has no translation.
func (g gap) edits(newline string) (edits []edit) {
	if slices.ContainsFunc(g.forms, func(p *passage) bool { return p != nil && p.failure != nil }) {
		return nil
	}
	end := g.targets[len(g.targets)-1].end
	for form, p := range g.forms {
		if p == nil {
			continue
		}
		keyword := "msgstr"
		if g.plural != nil {
			keyword = fmt.Sprintf("msgstr[%d]", form)
		}
		text := quoteField(keyword, p.translation, newline)
		if form < len(g.targets) {
			edits = append(edits, edit{g.targets[form].start, g.targets[form].end, text})
		} else {
			edits = append(edits, edit{end, end, newline + text})
		}
	}
	switch {
	case len(edits) == 0:
		return nil
	case slices.Contains(g.flags, "fuzzy"):
	case g.hasFlagLine:
		edits = append(edits, edit{g.flagsAt, g.flagsAt, ", fuzzy"})
	case g.startsMidLine:
		edits = append(edits, edit{g.flagsAt, g.flagsAt, newline + "#, fuzzy" + newline})
	default:
		edits = append(edits, edit{g.flagsAt, g.flagsAt, "#, fuzzy" + newline})
	}
	if len(g.forms) < len(g.targets) {
		edits = append(edits, edit{g.targets[len(g.forms)-1].end, end, ""})
	}
	return edits
}
