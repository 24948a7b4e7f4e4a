package server

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/stele-mt/stele/model"
)

// How near the language that a client asks for is to that of a model.
const (
	otherLanguage = iota
	otherRegion   // as pt is to pt-BR
	sameLanguage
)

// parseLanguage also reads LibreTranslate's own two codes.
func parseLanguage(code string) (language.Tag, error) {
	return language.Parse(cmp.Or(map[string]string{"pb": "pt-BR", "zt": "zh-Hant"}[code], code))
}

func nearness(asked, code string) int {
	if strings.EqualFold(asked, code) {
		return sameLanguage
	}
	a, errA := parseLanguage(asked)
	b, errB := parseLanguage(code)
	if errA != nil || errB != nil {
		return otherLanguage
	}
	baseA, _ := a.Base()
	baseB, _ := b.Base()
	scriptA, _ := a.Script()
	scriptB, _ := b.Script()
	switch {
	case a == b:
		return sameLanguage
	case baseA == baseB && scriptA == scriptB:
		return otherRegion
	}
	return otherLanguage
}

// languageName is in English. It is the code itself if that is not a standard one.
func languageName(code string) string {
	tag, err := parseLanguage(code)
	if err != nil {
		return code
	}
	return cmp.Or(display.English.Tags().Name(tag), code)
}

func (m *served) hasLanguages() bool { return m.Languages().Source != "" && m.Languages().Target != "" }

// howToNameLanguages is the remedy for a model without them.
const howToNameLanguages = `train with --source-language and --target-language, or add languages = { source = "CODE", target = "CODE" } as the first line of `

// checkLanguages makes sure that a client can name each model.
func (g *generation) checkLanguages() error {
	for i, m := range g.all {
		if len(g.all) > 1 && !m.hasLanguages() {
			return fmt.Errorf("several models are told apart by their languages, and %s does not name its own: %s%s", m.dir, howToNameLanguages, filepath.Join(m.dir, model.ConfigFile))
		}
		for _, other := range g.all[:i] {
			if own := m.Languages(); other.fit(own) == sameLanguage*sameLanguage {
				return fmt.Errorf("%s and %s both translate %s into %s: a server holds one model for each pair of languages", other.dir, m.dir, own.Source, own.Target)
			}
		}
	}
	return nil
}

// fit is 0 unless the model translates what is asked for. An empty code asks for any language.
func (m *served) fit(asked model.Languages) int {
	own := m.Languages()
	return nearness(cmp.Or(asked.Source, own.Source), own.Source) * nearness(cmp.Or(asked.Target, own.Target), own.Target)
}

// choose returns the one model that fits the languages best.
func (g *generation) choose(asked model.Languages) (*served, error) {
	best := slices.MaxFunc(g.all, func(a, b *served) int { return a.fit(asked) - b.fit(asked) })
	fit := best.fit(asked)
	switch {
	case fit == 0:
		return nil, g.errNoModel(asked)
	case slices.ContainsFunc(g.all, func(m *served) bool { return m != best && m.fit(asked) == fit }):
		return nil, refuse(http.StatusBadRequest, "choose a model by its source and target: this server translates %s", g.listPairs())
	}
	return best, nil
}

func (g *generation) errNoModel(asked model.Languages) error {
	if !g.all[0].hasLanguages() {
		return refuse(http.StatusBadRequest, "the model does not name its languages: %s%s", howToNameLanguages, model.ConfigFile)
	}
	return refuse(http.StatusBadRequest, "%.40s into %.40s is not supported: this server translates %s",
		cmp.Or(asked.Source, "any language"), cmp.Or(asked.Target, "any language"), g.listPairs())
}

func (g *generation) listPairs() string {
	var pairs []string
	for _, m := range g.all {
		pairs = append(pairs, m.Languages().Source+" into "+m.Languages().Target)
	}
	return strings.Join(pairs, ", ")
}

// languagesInQuery is for the routes whose body cannot name them.
func languagesInQuery(r *http.Request) model.Languages {
	query := r.URL.Query()
	return model.Languages{Source: query.Get("source"), Target: query.Get("target")}
}
