package corpus

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/langtag"
)

// wanted is the language of one side.
type wanted struct {
	code string
	// anyRegion lets en-GB stand in for en-US. A region that the user names is binding.
	anyRegion bool
}

// closeness is 0 if a language is not wanted, and else the higher the better it fits.
func (w wanted) closeness(language string) int {
	switch {
	case language == w.code:
		return 3
	case langtag.Matches(w.code, language):
		return 2
	case w.anyRegion && langtag.Base(language) == langtag.Base(w.code):
		return 1
	}
	return 0
}

func (m memory) languages() []string {
	present := map[string]bool{}
	for _, unit := range m.units {
		for _, v := range unit {
			present[v.language] = true
		}
	}
	return slices.Sorted(maps.Keys(present))
}

// choose returns the languages to read.
func (m memory) choose(sides Sides) (source, target wanted, err error) {
	languages := m.languages()
	switch {
	case sides.Columns != nil:
		return source, target, errors.New("a TMX file has no columns: choose its sides by language")
	case len(languages) == 0:
		return source, target, errors.New("this XML file has no TMX translation units")
	}
	source.code, target.code = langtag.Canonical(sides.SourceLanguage), langtag.Canonical(sides.TargetLanguage)
	if source.code == "" && m.sourceLanguage != "*all*" && !langtag.Matches(target.code, m.sourceLanguage) {
		source = wanted{m.sourceLanguage, true}
	}
	if source.code == "" {
		source.code = onlyOther(languages, target.code)
	} else if target.code == "" {
		target.code = onlyOther(languages, source.code)
	}
	choices := strings.Join(languages, ", ")
	for _, side := range []wanted{source, target} {
		if side.code != "" && !slices.ContainsFunc(languages, func(l string) bool { return side.closeness(l) > 0 }) {
			return source, target, fmt.Errorf("no text in the language %q: choose from %s", side.code, choices)
		}
	}
	if source.code == "" || target.code == "" || source.code == target.code {
		return source, target, fmt.Errorf("choose a source and a target language from %s", choices)
	}
	return source, target, nil
}

// onlyOther returns the one language beside the known one, or "". It is a variety of that only if there is no other.
func onlyOther(languages []string, known string) string {
	others := slices.DeleteFunc(slices.Clone(languages), func(l string) bool { return langtag.Base(l) == langtag.Base(known) })
	if len(others) == 0 {
		others = slices.DeleteFunc(slices.Clone(languages), func(l string) bool { return l == known })
	}
	if known == "" {
		return ""
	}
	return oneLanguage(others)
}

// oneLanguage returns the most specific of some sorted codes, if the others are just shorter names for it, or else "".
func oneLanguage(codes []string) string {
	if len(codes) == 0 {
		return ""
	}
	last := codes[len(codes)-1]
	if slices.ContainsFunc(codes, func(code string) bool { return !langtag.Covers(code, last) }) {
		return ""
	}
	return last
}

// textIn returns a unit's text in the language that fits a side best, and fits the other side no better.
func textIn(unit []variant, side, other wanted) (text string) {
	best := 0
	for _, v := range unit {
		if closeness := side.closeness(v.language); closeness > max(best, other.closeness(v.language)) {
			text, best = v.text, closeness
		}
	}
	return text
}
