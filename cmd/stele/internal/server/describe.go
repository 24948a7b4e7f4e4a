package server

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/model"
)

type description struct {
	Version       string                        `json:"version"`
	Generation    int                           `json:"generation"`
	Languages     model.Languages               `json:"languages"`
	System        string                        `json:"system"`
	Labeled       bool                          `json:"labeled"`
	Match         model.Match                   `json:"match"`
	Weights       model.Weights                 `json:"weights"`
	Substitutions []feature.SubstitutionWeights `json:"substitutions"`
	Learns        bool                          `json:"learns"`
	Limits        Limits                        `json:"limits"`
}

func (s *Server) encodeDescription(g *generation, m *served) ([]byte, error) {
	config, substitutions := m.Config(), m.SubstitutionWeights()
	weights := m.Weights()
	if s.config.Learn || m.HasLearnt() {
		maps.Copy(weights, m.LearntWeights())
	}
	body, err := json.Marshal(description{
		Version: s.config.Version, Generation: g.number, Languages: m.Languages(), System: config.System,
		Labeled: len(substitutions) > 0, Match: cmp.Or(s.config.Options.Match, config.Search.Match),
		Weights: weights, Substitutions: substitutions, Learns: s.config.Learn, Limits: s.config.Limits,
	})
	return append(body, '\n'), err
}

func (s *Server) describe(w http.ResponseWriter, r *http.Request) error {
	body, err := s.descriptionOf(languagesInQuery(r))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	allowWriting(w, len(body))
	_, _ = w.Write(body) // fails only if the client has gone or stalled
	return nil
}

func (s *Server) descriptionOf(asked model.Languages) ([]byte, error) {
	g := s.models.acquire()
	defer g.users.Done()
	m, err := g.choose(asked)
	if err != nil {
		return nil, err
	}
	return m.description()
}
