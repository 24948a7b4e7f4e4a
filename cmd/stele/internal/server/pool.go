package server

import (
	"io"
	"net"
	"net/http"
	"sync"

	"github.com/dustin/go-humanize"
)

// smallRequest is what each request may hold however full the pool is, so that
// clients who leave large replies unread do not shut the others out.
const smallRequest = 128 << 10

// pool counts the memory that requests hold outside their searches: bodies,
// glossaries, and replies until they have been read. No request waits for
// room, since it would keep what it holds meanwhile.
type pool struct {
	limit, share int64 // for all requests, and for one

	mutex sync.Mutex
	held  int64
}

func newPool(memory int64) pool { return pool{limit: memory / 20 * 3, share: memory / 20} }

func (p *pool) size() int64 {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.held
}

// checkShare refuses a request that needs so many bytes, if that is too many for one.
func (p *pool) checkShare(bytes int64) error {
	if bytes <= p.share {
		return nil
	}
	return refuse(http.StatusRequestEntityTooLarge, "the request and its reply need more than the limit of %s, a twentieth of --max-memory: "+
		"send fewer sentences or terms, or ask for fewer translations", humanize.Bytes(uint64(p.share)))
}

func errNoMemory() error {
	return refuse(http.StatusServiceUnavailable, "the server's memory is taken by other requests: try again")
}

// account is one request's part of a pool. It is safe for concurrent use.
type account struct {
	pool *pool
	held int64
}

// hold counts more bytes until release.
func (a *account) hold(bytes int) error {
	a.pool.mutex.Lock()
	defer a.pool.mutex.Unlock()
	own, all := a.held+int64(bytes), a.pool.held+int64(bytes)
	if err := a.pool.checkShare(own); err != nil {
		return err
	}
	if all > a.pool.limit && own > smallRequest {
		return errNoMemory()
	}
	a.held, a.pool.held = own, all
	return nil
}

func (a *account) release() {
	a.pool.mutex.Lock()
	defer a.pool.mutex.Unlock()
	a.pool.held -= a.held
	a.held = 0
}

// heldReader holds memory for a body as it arrives, and for the strings that are parsed from it.
type heldReader struct {
	io.Reader
	account *account
}

func (r heldReader) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	if err := r.account.hold(2 * n); err != nil {
		return n, err
	}
	return n, err
}

// reply is a body in pieces, which are never copied into one. It keeps its first error.
type reply struct {
	account *account
	pieces  net.Buffers
	err     error
}

// add takes what an encoder returns.
func (r *reply) add(piece []byte, err error) {
	if r.err == nil {
		r.err = err
	}
	if r.err == nil {
		r.err = r.account.hold(cap(piece))
	}
	if r.err == nil {
		r.pieces = append(r.pieces, piece)
	}
}

// addEach adds n pieces with a separator between them, and encodes none after an error.
func (r *reply) addEach(n int, separator string, encode func(i int) ([]byte, error)) {
	for i := 0; i < n && r.err == nil; i++ {
		if i > 0 {
			r.addText(separator)
		}
		r.add(encode(i))
	}
}

func (r *reply) addText(text string) { r.add([]byte(text), nil) }
