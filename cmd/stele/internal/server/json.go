package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/score"
)

// jsonHandler is a handler whose error, if it has one, becomes the reply.
type jsonHandler func(http.ResponseWriter, *http.Request) error

func (h jsonHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h(w, r); err != nil {
		writeRefusal(w, err)
	}
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // fails only if the client has gone
	return nil
}

func writeRefusal(w http.ResponseWriter, err error) {
	r := refusalOf(err)
	if r.status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	_ = writeJSON(w, r.status, r) // a string always encodes
}

// sentences is, in JSON, a string or a list of strings.
type sentences []string

func (s *sentences) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*s = make(sentences, 1)
		return json.Unmarshal(data, &(*s)[0])
	}
	if json.Unmarshal(data, (*[]string)(s)) != nil {
		return errors.New(`"text" must be a string or a list of strings`)
	}
	return nil
}

func parseJSON(body []byte) (*request, error) {
	if !utf8.Valid(body) { // or the decoder would replace the bytes without a word
		return nil, errors.New("the body is not UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	var r request
	err := decoder.Decode(&r)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, errors.New(cmp.Or(mistyped.Field, "the body") + " cannot be this " + mistyped.Value)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	if r.Text == nil {
		return nil, errors.New(`"text" is missing`)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more after the first object")
	}
	return &r, nil
}

func (s *Server) translateJSON(w http.ResponseWriter, r *http.Request) error {
	body, leave, err := s.admit(w, r)
	defer leave()
	if err != nil {
		return err
	}
	asked, err := parseJSON(body)
	if err != nil {
		return refuse(http.StatusBadRequest, "bad JSON request: %.200v", err)
	}
	m := s.models.acquire()
	defer m.users.Done()
	answer, err := s.translate(r.Context(), m, asked)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, answer)
}

type description struct {
	Version       string                      `json:"version"`
	Generation    int                         `json:"generation"`
	System        string                      `json:"system"`
	Labeled       bool                        `json:"labeled"`
	Match         model.Match                 `json:"match"`
	Weights       model.Weights               `json:"weights"`
	Substitutions []score.SubstitutionWeights `json:"substitutions"`
	Limits        Limits                      `json:"limits"`
}

func (s *Server) describe(w http.ResponseWriter, _ *http.Request) error {
	m := s.models.acquire()
	defer m.users.Done()
	scorer := m.Scorer()
	return writeJSON(w, http.StatusOK, description{
		Version: s.config.Version, Generation: m.generation, System: scorer.Config.System,
		Labeled: scorer.Labeled, Match: cmp.Or(s.config.Options.Match, scorer.Config.Search.Match),
		Weights: scorer.Weights, Substitutions: scorer.SubstitutionWeights(), Limits: s.config.Limits,
	})
}

type status struct {
	Status     string `json:"status"`
	Generation int    `json:"generation"`
}

func (s *Server) health(w http.ResponseWriter, _ *http.Request) error {
	m := s.models.acquire()
	defer m.users.Done()
	if err := m.Scorer().Err(); err != nil {
		return refuse(http.StatusServiceUnavailable, "%v", err)
	}
	return writeJSON(w, http.StatusOK, status{"ok", m.generation})
}

func (s *Server) reloadJSON(w http.ResponseWriter, r *http.Request) error {
	if r.ContentLength != 0 || r.URL.RawQuery != "" {
		return refuse(http.StatusBadRequest, "a reload takes no arguments: it reads the folder that the server was started with")
	}
	if !s.models.reloading.TryLock() {
		return refuse(http.StatusConflict, "another reload is under way: try again")
	}
	defer s.models.reloading.Unlock()
	// Verifying a large model can outlast the timeout of a translation.
	if err := http.NewResponseController(w).SetWriteDeadline(time.Time{}); err != nil {
		return err
	}
	generation, err := s.reload()
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, status{"ok", generation})
}
