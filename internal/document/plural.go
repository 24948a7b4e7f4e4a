package document

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/stele-mt/stele/internal/langtag"
)

// maxPluralForms is far above Arabic's six.
const maxPluralForms = 20

// pluralRule is what matters here of a catalogue's Plural-Forms.
type pluralRule struct {
	forms int
	// singular is the form for the number 1, and shared says whether larger numbers take it too, as 21 does in Russian.
	singular int
	shared   bool
}

var pluralForms = regexp.MustCompile(`nplurals\s*=\s*(\d+)[\s;]+plural\s*=([^;]{1,1000})`)

func parsePluralRule(rule string) (r pluralRule, err error) {
	match := pluralForms.FindStringSubmatch(rule)
	if match == nil {
		return r, errors.New("want a rule such as nplurals=2; plural=(n != 1);")
	}
	r.forms, err = strconv.Atoi(match[1])
	if err != nil || r.forms < 1 || r.forms > maxPluralForms {
		return r, fmt.Errorf("nplurals must be from 1 to %d", maxPluralForms)
	}
	tokens := pluralToken.FindAllString(match[2], -1)
	r.singular, err = evaluate(tokens, 1)
	for n := 2; n <= 200 && err == nil && !r.shared; n++ {
		form, _ := evaluate(tokens, n) // its only errors are of syntax
		r.shared = form == r.singular
	}
	return r, err
}

// sourceOf returns the text that a form translates. That is the singular for the
// form of 1, unless the form needs a placeholder that only the plural has.
func (r pluralRule) sourceOf(form int, singular, plural string, placeholders *regexp.Regexp) string {
	if form != r.singular || r.forms == 1 {
		return plural
	}
	has, needs := signature(placeholders, singular), signature(placeholders, plural)
	if slices.Equal(has, needs) || !r.shared && len(has) < len(needs) {
		return singular
	}
	return plural
}

// usualPluralRule returns a language's Plural-Forms. One that is not listed gets those of English, as in a template.
func usualPluralRule(language string) string {
	const fewAfterTens = "n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20)"
	base := langtag.Base(language)
	if langtag.Covers("pt-BR", language) {
		base = "pt-br"
	}
	forms, rule := 2, "n != 1"
	switch base {
	case "id", "ja", "km", "ko", "lo", "ms", "my", "th", "vi", "zh":
		forms, rule = 1, "0"
	case "fr", "pt-br":
		rule = "n > 1"
	case "be", "bs", "hr", "ru", "sr", "uk":
		forms, rule = 3, "n%10==1 && n%100!=11 ? 0 : "+fewAfterTens+" ? 1 : 2"
	case "pl":
		forms, rule = 3, "n==1 ? 0 : "+fewAfterTens+" ? 1 : 2"
	case "cs", "sk":
		forms, rule = 3, "n==1 ? 0 : n>=2 && n<=4 ? 1 : 2"
	case "lt":
		forms, rule = 3, "n%10==1 && n%100!=11 ? 0 : n%10>=2 && (n%100<10 || n%100>=20) ? 1 : 2"
	case "lv":
		forms, rule = 3, "n%10==1 && n%100!=11 ? 0 : n != 0 ? 1 : 2"
	case "ro":
		forms, rule = 3, "n==1 ? 0 : n==0 || (n%100>0 && n%100<20) ? 1 : 2"
	case "ga":
		forms, rule = 3, "n==1 ? 0 : n==2 ? 1 : 2"
	case "sl":
		forms, rule = 4, "n%100==1 ? 0 : n%100==2 ? 1 : n%100==3 || n%100==4 ? 2 : 3"
	case "ar":
		forms, rule = 6, "n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5"
	}
	return fmt.Sprintf("nplurals=%d; plural=(%s);", forms, rule)
}
