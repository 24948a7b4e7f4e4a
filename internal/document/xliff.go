package document

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// readXLIFF makes a passage for each unit whose target is missing or empty.
func readXLIFF(s *source) (func() []edit, error) {
	var p *xliffParser
	var fills []func() []edit
	p = newXLIFFParser(s, func(u *unit) error {
		s.language = cmp.Or(s.language, u.targetLanguage)
		if u.frozen || u.source.isEmpty() || u.target != nil && !u.target.isEmpty() {
			return nil
		}
		from := cmp.Or(u.segmented, u.source)
		passage := &passage{start: from.start, pieces: from.pieces, message: from.pieces, escape: p.escape, placeholders: messagePlaceholders}
		passage.separateChoices()
		fills = append(fills, p.filler(u, passage))
		return s.add(passage)
	})
	return func() (edits []edit) {
		for _, fill := range fills {
			edits = append(edits, fill()...)
		}
		// XLIFF 2 allows no target in a file that names no target language. "und" is the tag for an unknown one.
		if len(edits) > 0 && p.isVersion2 && p.root.targetLanguage == "" {
			edits = append(edits, p.setAttributes(p.root, "trgLang", strings.ReplaceAll(cmp.Or(s.Language, "und"), "_", "-")))
		}
		return edits
	}, p.parse()
}

// isEmpty reports whether there is nothing but blanks, and tags around nothing.
func (c *content) isEmpty() bool {
	return !slices.ContainsFunc(c.pieces, func(p piece) bool { return p.kind == words || p.kind == object || p.kind == empty })
}

// filler returns what gives a unit the passage's translation as its target, and marks it for review.
func (p *xliffParser) filler(u *unit, passage *passage) func() []edit {
	var edits []edit
	place, startTag := p.placeForTarget(u)
	if p.isVersion2 {
		edits = append(edits, p.setAttributes(u.tag, "state", "initial", "subState", "stele:needs-review"))
	} else {
		startTag = setAttributes(startTag, "state", "needs-review-translation", "state-qualifier", "mt-suggestion")
	}
	if !p.isVersion2 && u.attribute("approved") == "yes" {
		edits = append(edits, p.setAttributes(u.tag, "approved", "no"))
	}
	return func() []edit {
		if passage.failure != nil {
			return nil
		}
		place.text += startTag + passage.translation + "</" + tagName.FindString(startTag)[1:] + ">"
		return append(edits, place)
	}
}

// placeForTarget returns an edit that lacks only the target element, and the start tag for that.
func (p *xliffParser) placeForTarget(u *unit) (place edit, startTag string) {
	if u.target != nil {
		startTag = p.text[u.target.start:u.target.end]
		if open, isEmptyTag := strings.CutSuffix(startTag, "/>"); isEmptyTag {
			startTag = strings.TrimRight(open, " ") + ">"
		}
		return edit{u.target.start, u.target.elementEnd, ""}, startTag
	}
	// A new target is laid out as the source is, and has its namespace prefix and its xml:space.
	before := p.text[:u.source.start]
	layout := before[len(strings.TrimRight(before, " \t\r\n")):]
	if lineStart := strings.LastIndexByte(layout, '\n'); lineStart >= 0 {
		layout = p.newline + layout[lineStart+1:]
	}
	startTag = strings.TrimSuffix(tagName.FindString(p.text[u.source.start:u.source.end]), "source") + "target>"
	if space := u.source.attribute("space"); space != "" {
		startTag = setAttributes(startTag, "xml:space", space)
	}
	end := cmp.Or(u.segmented, u.source).elementEnd
	return edit{end, end, layout}, startTag
}

var (
	tagName   = regexp.MustCompile(`^<[^\s/>]+`)
	attribute = regexp.MustCompile(`([^\s=<"']+)\s*=\s*("[^"]*"|'[^']*')`)
)

func (p *xliffParser) setAttributes(t tag, namesAndValues ...string) edit {
	return edit{t.start, t.end, setAttributes(p.text[t.start:t.end], namesAndValues...)}
}

// setAttributes changes the values of attributes in a start tag, and adds those that it lacks.
func setAttributes(startTag string, namesAndValues ...string) string {
	for pair := range slices.Chunk(namesAndValues, 2) {
		name, value := pair[0], `"`+strings.ReplaceAll(escapeMarkup(pair[1]), `"`, "&quot;")+`"`
		end := len(startTag) - len(">")
		change := edit{end, end, " " + name + "=" + value}
		for _, at := range attribute.FindAllStringSubmatchIndex(startTag, -1) {
			if startTag[at[2]:at[3]] == name {
				change = edit{at[4], at[5], value}
			}
		}
		startTag = splice(startTag, []edit{change})
	}
	return startTag
}
