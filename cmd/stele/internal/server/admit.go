package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// statusClientGone is the customary status, in logs and metrics, of a request that its client gave up.
const statusClientGone = 499

// call is a request that has a place among those under way.
type call struct {
	server  *Server
	ctx     context.Context
	http    *http.Request
	body    []byte
	models  *generation
	account account
	parsing bool // it is its turn to parse
}

// protocol parses a call, and returns the body of its reply.
type protocol func(*call) (net.Buffers, error)

func (s *Server) admitJSON(answer protocol) http.Handler {
	return jsonHandler(func(w http.ResponseWriter, r *http.Request) error { return s.admit(w, r, "application/json", answer) })
}

// admit answers a request within the limits, or returns why not.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, contentType string, answer protocol) error {
	if r.ContentLength > int64(s.config.Limits.BodyBytes) {
		return s.errLargeBody()
	}
	if !s.requests.TryTake() {
		return refuse(http.StatusServiceUnavailable, "the server is busy with its limit of %d requests: try again", cap(s.requests))
	}
	defer s.requests.GiveBack()
	c := &call{server: s, http: r, account: account{pool: &s.pool}}
	defer c.account.release()

	var pieces net.Buffers
	err := c.readBody(w)
	suspendWriting(w)
	if err == nil {
		pieces, err = c.answer(answer)
	}
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	allowWriting(w, size)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(size))
	_, _ = pieces.WriteTo(w) // fails only if the client has gone or stalled
	return nil
}

// suspendWriting stops the time that a client has to read a reply, which is not ready yet.
func suspendWriting(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Time{}) // fails only if the client has gone
}

// allowWriting starts the time that a client has to read a reply: a second more for each megabyte.
func allowWriting(w http.ResponseWriter, size int) {
	deadline := time.Now().Add(transferTime + time.Duration(size)*time.Microsecond)
	_ = http.NewResponseController(w).SetWriteDeadline(deadline) // fails only if the client has gone
}

func (s *Server) errLargeBody() error {
	return refuse(http.StatusRequestEntityTooLarge, "the body is larger than the limit of %d bytes", s.config.Limits.BodyBytes)
}

func (c *call) readBody(w http.ResponseWriter) error {
	body, err := io.ReadAll(heldReader{http.MaxBytesReader(w, c.http.Body, int64(c.server.config.Limits.BodyBytes)), &c.account})
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return c.server.errLargeBody()
	}
	if _, refused := errors.AsType[*refusal](err); err != nil && !refused {
		return refuse(http.StatusBadRequest, "reading the body: %v", err)
	}
	c.body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	return err
}

// answer keeps the models only until the reply is ready, so that a slow reader does not keep them open.
func (c *call) answer(answer protocol) (pieces net.Buffers, err error) {
	s := c.server
	var cancel context.CancelFunc
	c.ctx, cancel = context.WithTimeout(c.http.Context(), s.config.Limits.Timeout)
	defer cancel()
	c.models = s.models.acquire()
	defer c.models.users.Done()
	defer c.endParsing()
	if err = c.beginParsing(); err == nil {
		pieces, err = answer(c)
	}
	_, refused := errors.AsType[*refusal](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		err = refuse(http.StatusGatewayTimeout, "the request took longer than the limit of %v", s.config.Limits.Timeout)
	case errors.Is(err, context.Canceled):
		err = refuse(statusClientGone, "the request was cancelled")
	case err != nil && !refused:
		s.config.Log.Print(err)
		summary, _, _ := strings.Cut(err.Error(), "\n") // the stack of a panic is for the log alone
		err = errors.New(summary)
	}
	return pieces, err
}

// beginParsing waits for the call's turn to parse, which lasts until its next search.
func (c *call) beginParsing() (err error) {
	const smallBody = 8 << 10
	if !c.parsing && len(c.body) > smallBody {
		err = c.server.parsers.take(c.ctx)
		c.parsing = err == nil
	}
	return err
}

func (c *call) endParsing() {
	if c.parsing {
		c.server.parsers.GiveBack()
		c.parsing = false
	}
}

func (c *call) newReply() *reply { return &reply{account: &c.account} }
