package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/parallel"
)

// statusClientGone is the customary status, in logs and metrics, of a request that its client gave up.
const statusClientGone = 499

// request is all that a client can choose, in either protocol.
type request struct {
	Text           sentences    `json:"text"`
	NBest          int          `json:"nbest"`
	AllDerivations bool         `json:"all_derivations"`
	Links          bool         `json:"links"`
	Tree           bool         `json:"tree"`
	PopLimit       int          `json:"pop_limit"`
	Glossary       []stele.Term `json:"glossary"`
}

type reply struct {
	Generation   int            `json:"generation"`
	Translations []stele.Report `json:"translations"`
}

// admit gives a request a place until it has been answered, and reads its body.
func (s *Server) admit(w http.ResponseWriter, r *http.Request) (body []byte, leave func(), err error) {
	limit := int64(s.config.Limits.BodyBytes)
	tooLarge := func() error {
		return refuse(http.StatusRequestEntityTooLarge, "the body is larger than the limit of %d bytes", limit)
	}
	if r.ContentLength > limit {
		return nil, func() {}, tooLarge()
	}
	select {
	case s.requests <- struct{}{}:
	default:
		return nil, func() {}, refuse(http.StatusServiceUnavailable, "the server is busy with its limit of %d requests: try again", cap(s.requests))
	}
	body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		err = tooLarge()
	} else if err != nil {
		err = refuse(http.StatusBadRequest, "reading the body: %v", err)
	}
	return bytes.TrimPrefix(body, []byte("\uFEFF")), func() { <-s.requests }, err
}

func (s *Server) options(r *request) (o stele.Options, err error) {
	if err := s.config.Limits.check(r); err != nil {
		return o, err
	}
	o = s.config.Options
	o.NBest, o.AllDerivations, o.Links, o.Tree = r.NBest, r.AllDerivations, r.Links, r.Tree
	o.PopLimit = cmp.Or(r.PopLimit, o.PopLimit)
	if len(r.Glossary) > 0 {
		if o.Glossary, err = stele.NewGlossary(r.Glossary); err != nil {
			return o, refuse(http.StatusBadRequest, "%v", err)
		}
	}
	return o, nil
}

// translate answers a whole request with one model. Requests take turns at the
// threads sentence by sentence, so a short one does not wait for a long batch to end.
func (s *Server) translate(ctx context.Context, m *loaded, r *request) (reply, error) {
	options, err := s.options(r)
	if err != nil {
		return reply{}, err
	}
	if err := m.CheckOptions(options); err != nil {
		return reply{}, refuse(http.StatusBadRequest, "%v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, s.config.Limits.Timeout)
	defer cancel()
	reports := make([]stele.Report, len(r.Text))
	err = parallel.For(ctx, s.config.Threads, len(reports), func(_, i int) error {
		select {
		case s.searches <- struct{}{}:
			defer func() { <-s.searches }()
		case <-ctx.Done():
			return ctx.Err()
		}
		result, err := m.Translate(ctx, r.Text[i], options)
		if err == nil {
			result.ID = i
			reports[i] = result.Report()
			s.metrics.count(&result)
		}
		return err
	})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		err = refuse(http.StatusGatewayTimeout, "the request took longer than the limit of %v", s.config.Limits.Timeout)
	case errors.Is(err, context.Canceled):
		err = refuse(statusClientGone, "the request was cancelled")
	case err != nil:
		s.config.Log.Print(err)
	}
	return reply{m.generation, reports}, err
}
