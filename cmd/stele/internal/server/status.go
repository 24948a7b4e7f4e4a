package server

import (
	"net/http"
)

type status struct {
	Status     string `json:"status"`
	Generation int    `json:"generation"`
}

func (s *Server) health(w http.ResponseWriter, _ *http.Request) error {
	g := s.models.snapshot()
	for _, m := range g.all {
		if damage := m.damage.Load(); damage != nil {
			return refuse(http.StatusServiceUnavailable, "%v", *damage)
		}
	}
	return writeJSON(w, http.StatusOK, status{"ok", g.number})
}

func (s *Server) reloadJSON(w http.ResponseWriter, r *http.Request) error {
	if r.ContentLength != 0 || r.URL.RawQuery != "" {
		return refuse(http.StatusBadRequest, "a reload takes no arguments: it reads the folders that the server was started with")
	}
	if !s.models.reloading.TryLock() {
		return refuse(http.StatusConflict, "another reload is under way: try again")
	}
	defer s.models.reloading.Unlock()
	suspendWriting(w) // verifying a large model takes a while
	number, err := s.reload()
	allowWriting(w, 0)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, status{"ok", number})
}
