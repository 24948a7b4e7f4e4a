package document

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

// kept is what a model carries through: stand-ins, tags, entities and placeholders.
var kept = regexp.MustCompile(`\{x\d+\}|` + anyMessage + `|\pL`)

// shout stands for a good model. Its translation is the text in capitals.
func shout(text string) string {
	return kept.ReplaceAllStringFunc(text, func(found string) string {
		if len([]rune(found)) == 1 {
			return strings.ToUpper(found)
		}
		return found
	})
}

func same(text string) string { return text }

// each makes a Translator of a function, and notes its segments in seen unless that is nil.
func each(translate func(string) string, seen *[]string) Translator {
	return func(segments []string) (translations []string, err error) {
		if seen != nil {
			*seen = append(*seen, segments...)
		}
		for _, segment := range segments {
			translations = append(translations, translate(segment))
		}
		return translations, nil
	}
}

// example is a document, its translation by shout, and unless nil the segments that the model sees.
type example struct {
	name, in, want string
	segments       []string
}

func checkExamples(t *testing.T, options Options, examples []example) {
	t.Helper()
	for _, e := range examples {
		var seen []string
		result, err := Translate([]byte(e.in), options, each(shout, &seen))
		if err != nil || string(result.Content) != e.want || len(result.Failures) > 0 {
			t.Errorf("%s: got %v %v\n%s\nwant\n%s", e.name, err, result.Failures, result.Content, e.want)
		}
		if e.segments != nil && !slices.Equal(seen, e.segments) {
			t.Errorf("%s: the model saw %q, want %q", e.name, seen, e.segments)
		}
	}
}

// checkRefusals takes documents and what their errors must say.
func checkRefusals(t *testing.T, format Format, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		var seen []string
		result, err := Translate([]byte(c[0]), Options{Format: format, Name: "file"}, each(shout, &seen))
		check.Fails(t, err, c[1])
		if result.Content != nil || seen != nil {
			t.Errorf("%.80q: got output, or a translation of %.80q", c[0], seen)
		}
	}
}
