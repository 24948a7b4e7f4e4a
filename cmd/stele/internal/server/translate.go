package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"unicode/utf8"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/model"
)

// request is all that a client can choose, in any protocol.
type request struct {
	Text texts `json:"text"`
	model.Languages
	NBest          int          `json:"nbest"`
	AllDerivations bool         `json:"all_derivations"`
	Links          bool         `json:"links"`
	Tree           bool         `json:"tree"`
	PopLimit       int          `json:"pop_limit"`
	Glossary       []stele.Term `json:"glossary"`

	markup stele.Markup
}

// leastReplyBytes is a low estimate, by which a request that has no chance is refused before any search.
func (r *request) leastReplyBytes() int64 {
	perByte := 2 // as text and as tokens
	if r.Links {
		perByte += 3
	}
	if r.Tree {
		perByte += 15
	}
	var bytes int64
	for _, text := range r.Text {
		bytes += int64(len(text))
	}
	return bytes * int64(perByte) * int64(max(r.NBest, 1))
}

// glossaryBytes is a high estimate of what the terms take once they are split
// into tokens, of which each character can be one, and indexed by every prefix.
func glossaryBytes(terms []stele.Term) (bytes int) {
	for _, term := range terms {
		source := min(utf8.RuneCountInString(term.Source), stele.MaxTermLength)
		bytes += 400 + source*(100+len(term.Source)) + 32*len(term.Target)
	}
	return bytes
}

// options checks a request against the limits and the model.
func (c *call) options(m *served, r *request) (o stele.Options, err error) {
	s := c.server
	if err := cmp.Or(s.config.Limits.check(r), s.pool.checkShare(r.leastReplyBytes()), c.account.hold(glossaryBytes(r.Glossary))); err != nil {
		return o, err
	}
	o = s.config.Options
	o.NBest, o.AllDerivations, o.Links, o.Tree = r.NBest, r.AllDerivations, r.Links, r.Tree
	o.PopLimit, o.Input.Markup = cmp.Or(r.PopLimit, o.PopLimit), cmp.Or(r.markup, o.Input.Markup)
	if len(r.Glossary) > 0 {
		o.Glossary, err = stele.NewGlossary(r.Glossary)
	}
	if err = cmp.Or(err, m.CheckOptions(o)); err != nil {
		return o, refuse(http.StatusBadRequest, "%v", err)
	}
	return o, nil
}

// translate hands keep the result for each text, in any order and on several
// goroutines. Requests take turns at the threads text by text, so a short one
// does not wait for a long batch to end. keep runs before the thread is given
// up, so that no more results are in memory than there are threads.
func (c *call) translate(m *served, texts []string, options stele.Options, keep func(*stele.Result) error) error {
	c.endParsing()
	ctx, cancel := context.WithCancelCause(c.ctx)
	defer cancel(nil)
	err := parallel.For(ctx, c.server.config.Threads, len(texts), func(_, i int) error {
		err := c.server.searches.run(ctx, func(ctx context.Context) error {
			result, err := m.Translate(ctx, texts[i], options)
			if err != nil {
				return err
			}
			result.ID = i
			c.server.metrics.count(&result)
			return keep(&result)
		})
		if err != nil {
			cancel(err) // the other searches are now in vain
		}
		return err
	})
	if err == nil {
		return nil
	}
	err = cmp.Or(context.Cause(ctx), err)
	switch {
	case errors.Is(err, binfmt.ErrDamaged):
		m.damage.Store(&err)
	case errors.Is(err, errOutOfMemory) && c.server.pool.size() > c.server.pool.share:
		return errNoMemory()
	case errors.Is(err, errOutOfMemory):
		return refuse(http.StatusRequestEntityTooLarge, "a search needs more memory than --max-memory leaves for it: "+
			"send a shorter text, or lower nbest or the pop limit")
	}
	return err
}
