package corpus

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/document"
	"github.com/stele-mt/stele/internal/langtag"
)

// readCatalogs reads a PO, MO or XLIFF file.
func readCatalogs(r io.Reader, path string, format document.Format, verbatim bool) ([]document.Catalog, error) {
	content, err := io.ReadAll(io.LimitReader(r, document.MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	catalogs := make([]document.Catalog, 1)
	if format == moFormat {
		catalogs[0], err = document.ReadMO(content, path)
	} else {
		catalogs, err = document.ReadCatalogs(content, format, path, verbatim)
	}
	for i := range catalogs {
		catalogs[i].TargetLanguage = langtag.Canonical(cmp.Or(localeOf(path), catalogs[i].TargetLanguage, languageInName(path)))
	}
	return catalogs, err
}

// localeOf returns the de of de/LC_MESSAGES/tar.mo, or "". Programs go by that, and headers are often out of date.
func localeOf(path string) string {
	dir := filepath.Dir(path)
	locale := filepath.Base(filepath.Dir(dir))
	if !strings.HasPrefix(filepath.Base(dir), "LC_") || locale == "." {
		return ""
	}
	return locale
}

// languageInName returns the de of de.po, messages.de.xlf or de/messages.po, or "".
func languageInName(path string) string {
	name := strings.Split(filepath.Base(path), ".")
	for _, word := range append(name[:len(name)-1], filepath.Base(filepath.Dir(path))) {
		if base := langtag.Base(word); len(base) == 2 && langtag.Named(base) != "" {
			return word
		}
	}
	return ""
}

// selection gathers the pairs of the catalogues that are in the wanted languages.
type selection struct {
	sides      Sides
	raw        Raw
	unfinished int
	backwards  bool // a catalogue was taken with its sides swapped
	// unnamed are the catalogues that name no language. They count if no other language is about.
	unnamed []document.Catalog
	// The languages of all translations, and of the two sides of those that are taken.
	seen, sources, targets map[string]bool
}

func newSelection(sides Sides) *selection {
	return &selection{sides: sides, seen: map[string]bool{}, sources: map[string]bool{}, targets: map[string]bool{}}
}

// catalogPairs returns the pairs of one file.
func catalogPairs(catalogs []document.Catalog, path string, sides Sides) (Raw, error) {
	s := newSelection(sides)
	s.offer(catalogs)
	return s.finish(path)
}

// offer takes each catalogue that translates between the wanted languages, in either direction.
func (s *selection) offer(catalogs []document.Catalog) {
	fits := func(wanted, language string) bool {
		return wanted == "" || language == "" || langtag.Matches(wanted, language)
	}
	source, target := s.sides.SourceLanguage, s.sides.TargetLanguage
	for _, c := range catalogs {
		if len(c.Pairs)+c.Unfinished == 0 {
			continue
		}
		if c.TargetLanguage == "" {
			s.unnamed = append(s.unnamed, c)
			continue
		}
		s.seen[c.TargetLanguage] = true
		startsAtTarget := langtag.Matches(source, c.TargetLanguage) || source == "" && langtag.Matches(target, c.SourceLanguage)
		backwards := startsAtTarget && !langtag.Matches(target, c.TargetLanguage)
		switch {
		case backwards && fits(target, c.SourceLanguage):
			s.take(c, true)
		case !backwards && fits(source, c.SourceLanguage) && fits(target, c.TargetLanguage):
			s.take(c, false)
		}
	}
}

func (s *selection) take(c document.Catalog, backwards bool) {
	add, source, target := s.raw.add, c.SourceLanguage, c.TargetLanguage
	if backwards {
		s.backwards = true
		add, source, target = func(a, b string) { s.raw.add(b, a) }, target, source
	}
	s.sources[langtag.Base(source)], s.targets[target], s.unfinished = true, true, s.unfinished+c.Unfinished
	for _, pair := range c.Pairs {
		if !s.sides.Verbatim {
			pair = document.Pair{Source: messageLine(pair.Source), Target: messageLine(pair.Target)}
		}
		add(pair.Source, pair.Target)
	}
}

// messageLine puts a message on one line, with no control characters.
func messageLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' }), " ")
}

func (s *selection) finish(path string) (Raw, error) {
	seen := slices.Sorted(maps.Keys(s.seen))
	for _, c := range s.unnamed {
		if len(seen) == 0 || oneLanguage(seen) != "" && len(s.targets) > 0 {
			s.take(c, s.backwards)
		} else {
			s.raw.notef("%s: left out %d translations in a file that does not name its language", path, len(c.Pairs))
		}
	}
	delete(s.sources, "")
	delete(s.targets, "")
	choices := strings.Join(seen, ", ")
	switch targets := slices.Sorted(maps.Keys(s.targets)); {
	case s.sides.Columns != nil:
		return Raw{}, fmt.Errorf("%s has no columns: choose its sides by language", path)
	case s.sides.TargetLanguage == "" && len(targets) > 0 && oneLanguage(targets) == "":
		return Raw{}, fmt.Errorf("%s holds translations into several languages: choose a target language from %s", path, choices)
	case len(s.sources) > 1:
		return Raw{}, fmt.Errorf("%s holds translations from several languages: choose a source language from %s", path, strings.Join(slices.Sorted(maps.Keys(s.sources)), ", "))
	case len(s.raw.Source) == 0 && s.unfinished > 0:
		return Raw{}, fmt.Errorf("%s has no finished translation: all %d are fuzzy or in need of review", path, s.unfinished)
	case len(s.raw.Source) == 0 && len(seen) > 0:
		return Raw{}, fmt.Errorf("%s has no translations between the languages asked for: it translates into %s", path, choices)
	case len(s.raw.Source) == 0:
		return Raw{}, fmt.Errorf("%s has no translations", path)
	case s.unfinished > 0:
		s.raw.notef("%s: left out %d translations that are fuzzy or in need of review", path, s.unfinished)
	}
	return s.raw, nil
}
