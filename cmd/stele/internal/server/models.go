package server

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/stele-mt/stele"
)

// served is an open model.
type served struct {
	*stele.Model
	dir    string
	damage atomic.Pointer[error] // that a translation has met
	// description is encoded once, since it can be large and any number of clients can ask for it.
	description func() ([]byte, error)
}

// generation is the models that were opened together. They stay open for as long as a request uses them.
type generation struct {
	number int // from 1
	all    []*served
	users  sync.WaitGroup
}

// models hands out the generation that is current.
type models struct {
	mutex   sync.Mutex
	current *generation

	reloading sync.Mutex
	learning  sync.RWMutex // read-locked while a model learns, so that it stays current
	retiring  sync.WaitGroup
}

// acquire returns the current generation. Call its users.Done after use.
func (m *models) acquire() *generation {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.current.users.Add(1)
	return m.current
}

// snapshot returns the current generation to a caller that reads none of its files, and so need not keep it open.
func (m *models) snapshot() *generation {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.current
}

func (m *models) freeIdleMemory() {
	for _, one := range m.snapshot().all {
		one.FreeIdleMemory()
	}
}

func (s *Server) open(verify bool) (*generation, error) {
	g := new(generation)
	for _, dir := range s.config.Dirs {
		if err := s.openInto(g, dir, verify); err != nil {
			return nil, errors.Join(err, g.retire())
		}
	}
	if err := g.checkLanguages(); err != nil {
		return nil, errors.Join(err, g.retire())
	}
	return g, nil
}

func (s *Server) openInto(g *generation, dir string, verify bool) error {
	opened, err := stele.Open(dir)
	if err != nil {
		return err
	}
	m := &served{Model: opened, dir: dir}
	m.description = sync.OnceValues(func() ([]byte, error) { return s.encodeDescription(g, m) })
	g.all = append(g.all, m)
	if err := m.CheckOptions(s.config.Options); err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	if verify {
		return m.Check()
	}
	return nil
}

// install makes next current, and gives it its number.
func (s *Server) install(next *generation) {
	s.models.mutex.Lock()
	defer s.models.mutex.Unlock()
	next.number = 1
	if old := s.models.current; old != nil {
		next.number += old.number
		s.models.retiring.Go(func() {
			if err := old.retire(); err != nil {
				s.config.Log.Printf("closing the previous model: %v", err)
			}
		})
	}
	s.models.current = next
	s.metrics.generation.Set(float64(next.number))
}

func (g *generation) retire() (err error) {
	g.users.Wait()
	for _, m := range g.all {
		err = errors.Join(err, m.Close())
	}
	return err
}

// Reload serves what the models' folders hold now, and logs the outcome.
// Requests under way finish with the models that they began with.
func (s *Server) Reload() {
	s.models.reloading.Lock()
	defer s.models.reloading.Unlock()
	_, _ = s.reload() // logged
}

// reload verifies every byte first, so that a damaged model never replaces a sound one.
func (s *Server) reload() (number int, err error) {
	g, err := s.open(true)
	if err == nil {
		err = s.catchUpAndInstall(g)
	}
	if err != nil {
		err = fmt.Errorf("the reload failed, and the previous model stays: %w", err)
		s.metrics.failedReloads.Inc()
		s.config.Log.Print(err)
		return 0, err
	}
	s.config.Log.Printf("reloaded %s", strings.Join(s.config.Dirs, ", "))
	return g.number, nil
}
