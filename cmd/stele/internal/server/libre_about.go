package server

import (
	"maps"
	"net/http"
	"slices"
)

type libreLanguage struct {
	Code    string   `json:"code"`
	Name    string   `json:"name"`
	Targets []string `json:"targets,omitzero"`
}

// listLanguages lists the languages that are only targets too, since clients look for both of theirs among the codes.
func (s *Server) listLanguages(w http.ResponseWriter, _ *http.Request) error {
	targets := map[string][]string{}
	for _, m := range s.models.snapshot().all {
		if own := m.Languages(); m.hasLanguages() {
			targets[own.Source] = append(targets[own.Source], own.Target)
			targets[own.Target] = append([]string{}, targets[own.Target]...)
		}
	}
	languages := []libreLanguage{}
	for _, code := range slices.Sorted(maps.Keys(targets)) {
		slices.Sort(targets[code])
		languages = append(languages, libreLanguage{code, languageName(code), targets[code]})
	}
	return writeJSON(w, http.StatusOK, languages)
}

type libreSettings struct {
	CharLimit int `json:"charLimit"`
	// FrontendTimeout is how many milliseconds a client should wait after a key is pressed.
	FrontendTimeout      int      `json:"frontendTimeout"`
	APIKeys              bool     `json:"apiKeys"`
	KeyRequired          bool     `json:"keyRequired"`
	Suggestions          bool     `json:"suggestions"`
	FilesTranslation     bool     `json:"filesTranslation"`
	SupportedFilesFormat []string `json:"supportedFilesFormat"`
	Language             struct {
		Source libreLanguage `json:"source"`
		Target libreLanguage `json:"target"`
	} `json:"language"`
}

func (s *Server) frontendSettings(w http.ResponseWriter, _ *http.Request) error {
	hasKey, first := s.config.Key != "", s.models.snapshot().all[0].Languages()
	settings := libreSettings{
		CharLimit: s.config.Limits.Characters, FrontendTimeout: 500, APIKeys: hasKey, KeyRequired: hasKey, SupportedFilesFormat: []string{},
		Suggestions: s.config.Learn,
	}
	settings.Language.Source = libreLanguage{Code: first.Source, Name: languageName(first.Source)}
	settings.Language.Target = libreLanguage{Code: first.Target, Name: languageName(first.Target)}
	return writeJSON(w, http.StatusOK, settings)
}
