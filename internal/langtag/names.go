package langtag

import (
	"strings"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

// Named returns the code of the language that a word stands for, or "". The word
// is a code such as de or deu, or a name such as German, Deutsch or allemand. Only
// the languages that have a code of two letters are known.
func Named(word string) string {
	word = strings.ToLower(word)
	if code, ok := names()[word]; ok {
		return code
	}
	tag, err := language.All.Parse(word)
	base, confidence := tag.Base()
	if err != nil || len(word) > 3 || confidence != language.Exact || len(base.String()) != 2 {
		return ""
	}
	return base.String()
}

var names = sync.OnceValue(func() map[string]string {
	namers := []display.Namer{display.Self}
	for _, dictionary := range []*display.Dictionary{
		display.English, display.German, display.French, display.Spanish, display.Italian, display.Portuguese,
		display.Dutch, display.Polish, display.Russian, display.Japanese, display.SimplifiedChinese,
	} {
		namers = append(namers, dictionary.Languages())
	}
	names := map[string]string{}
	for _, base := range display.Values.BaseLanguages() {
		for _, namer := range namers {
			name := strings.ToLower(namer.Name(language.Raw.MustParse(base.String())))
			if len(base.String()) == 2 && name != "" && names[name] == "" {
				names[name] = base.String()
			}
		}
	}
	return names
})
