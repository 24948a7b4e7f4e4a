package server

import (
	"errors"
	"fmt"
	"sync"

	"github.com/stele-mt/stele"
)

// loaded is a model that stays open for as long as a request uses it.
type loaded struct {
	*stele.Model
	generation int // counts the models served, from 1
	users      sync.WaitGroup
}

// models hands out the model that is current.
type models struct {
	mutex   sync.Mutex
	current *loaded

	reloading sync.Mutex
	retiring  sync.WaitGroup
}

// acquire returns the current model. Call its users.Done after use.
func (m *models) acquire() *loaded {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.current.users.Add(1)
	return m.current
}

func (s *Server) open(verify bool) (*stele.Model, error) {
	m, err := stele.Open(s.config.Dir)
	if err != nil {
		return nil, err
	}
	if err = m.CheckOptions(s.config.Options); err == nil && verify {
		err = m.Check()
	}
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// install makes m current, and returns its generation.
func (s *Server) install(m *stele.Model) int {
	s.models.mutex.Lock()
	defer s.models.mutex.Unlock()
	next := &loaded{Model: m, generation: 1}
	if old := s.models.current; old != nil {
		next.generation += old.generation
		s.models.retiring.Go(func() {
			if err := old.retire(); err != nil {
				s.config.Log.Printf("closing the previous model: %v", err)
			}
		})
	}
	s.models.current = next
	s.metrics.generation.Set(float64(next.generation))
	return next.generation
}

func (m *loaded) retire() error {
	m.users.Wait()
	return m.Close()
}

// Reload serves what the model's folder holds now, and logs the outcome.
// Requests under way finish with the model that they began with.
func (s *Server) Reload() {
	s.models.reloading.Lock()
	defer s.models.reloading.Unlock()
	_, _ = s.reload() // logged
}

// reload verifies every byte first, so that a damaged model never replaces a sound one.
func (s *Server) reload() (generation int, err error) {
	m, err := s.open(true)
	if err != nil {
		err = fmt.Errorf("the reload failed, and the previous model stays: %w", err)
		s.metrics.failedReloads.Inc()
		s.config.Log.Print(err)
		return 0, err
	}
	generation = s.install(m)
	s.config.Log.Printf("reloaded %s", s.config.Dir)
	return generation, nil
}

// Close closes the model. Call it once Serve and any Reload have returned.
func (s *Server) Close() error {
	s.models.retiring.Wait()
	return s.models.current.retire()
}
