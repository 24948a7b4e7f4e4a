package server

import (
	"context"
	"errors"
	"net"
	"net/http"

	"github.com/stele-mt/stele"
)

// suggestLibre is LibreTranslate's /suggest. It answers once the pair is on disk and in use.
func (c *call) suggestLibre() (net.Buffers, error) {
	if !c.server.config.Learn {
		return nil, refuse(http.StatusForbidden, "Suggestions are disabled on this server.")
	}
	asked, err := c.parseLibre()
	switch {
	case err != nil:
		return nil, err
	case asked.Q.isList:
		return nil, refuse(http.StatusBadRequest, "Invalid request: q must be one text")
	case asked.Suggestion == "":
		return nil, errMissing("s")
	}
	pair := stele.Pair{Source: asked.Q.texts[0], Target: asked.Suggestion}
	if err := pair.Validate(); err != nil {
		return nil, refuse(http.StatusBadRequest, "Invalid request: %v", err)
	}
	if err := c.server.config.Limits.checkLengths([]string{pair.Source, pair.Target}); err != nil {
		return nil, err
	}
	if asked.Source == autoSource {
		detected, err := c.detectSource(asked)
		if err != nil {
			return nil, err
		}
		asked.Source = detected.Language
	}
	c.endParsing()
	if err := c.learn(asked, pair); err != nil {
		return nil, err
	}
	return net.Buffers{[]byte(`{"success":true}` + "\n")}, nil
}

// learn teaches the model that is current, which after a reload is not the one that the call began with.
func (c *call) learn(asked *libreRequest, pair stele.Pair) error {
	models := &c.server.models
	models.learning.RLock()
	defer models.learning.RUnlock()
	m, err := models.snapshot().choose(asked.Languages)
	if err != nil {
		return err
	}
	return m.Learn(c.ctx, pair)
}

// catchUpAndInstall makes next current, with the pairs that were learnt while it was being opened.
func (s *Server) catchUpAndInstall(next *generation) error {
	s.models.learning.Lock()
	defer s.models.learning.Unlock()
	for _, m := range next.all {
		if err := m.Refresh(context.Background()); err != nil {
			return errors.Join(err, next.retire())
		}
	}
	s.install(next)
	return nil
}
