package eval

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"
)

// stemmer returns the Snowball stemmer of a language. That of "none" changes nothing.
func stemmer(language string) (func(words []string) []string, error) {
	language = strings.ToLower(cmp.Or(language, "en"))
	var codes []string
	for _, known := range []struct {
		code, name string
		stem       func(*snowballstem.Env) bool
	}{
		{"ar", "arabic", arabic.Stem},
		{"da", "danish", danish.Stem},
		{"nl", "dutch", dutch.Stem},
		{"en", "english", english.Stem},
		{"fi", "finnish", finnish.Stem},
		{"fr", "french", french.Stem},
		{"de", "german", german.Stem},
		{"hu", "hungarian", hungarian.Stem},
		{"ga", "irish", irish.Stem},
		{"it", "italian", italian.Stem},
		{"no", "norwegian", norwegian.Stem},
		{"pt", "portuguese", portuguese.Stem},
		{"ro", "romanian", romanian.Stem},
		{"ru", "russian", russian.Stem},
		{"es", "spanish", spanish.Stem},
		{"sv", "swedish", swedish.Stem},
		{"ta", "tamil", tamil.Stem},
		{"tr", "turkish", turkish.Stem},
		{"none", "none", func(*snowballstem.Env) bool { return true }},
	} {
		if language != known.code && language != known.name {
			codes = append(codes, known.code)
			continue
		}
		return func(words []string) []string {
			stems := make([]string, len(words))
			for i, word := range words {
				env := snowballstem.NewEnv(word)
				known.stem(env)
				stems[i] = env.Current()
			}
			return stems
		}, nil
	}
	return nil, fmt.Errorf("METEOR has no stemmer for %q: want one of %s", language, strings.Join(codes, ", "))
}
