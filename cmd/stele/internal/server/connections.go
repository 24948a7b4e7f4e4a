package server

import (
	"net"
	"net/http"
	"sync"
	"time"
)

// patience is how long a connection may wait for a request while others wait to be accepted.
const patience = time.Second

// connections bounds the open connections, since each takes memory. At the
// limit, the one that has gone longest without a request makes room.
type connections struct {
	limit int
	mutex sync.Mutex
	// open has the time since when each has waited for a request, or zero if it has one.
	open map[net.Conn]time.Time
}

func newConnections(limit int) *connections {
	return &connections{limit: limit, open: map[net.Conn]time.Time{}}
}

// track is an http.Server's ConnState. While it waits, the server accepts no more.
func (c *connections) track(conn net.Conn, state http.ConnState) {
	for state == http.StateNew && !c.makeRoom() {
		time.Sleep(10 * time.Millisecond)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch state {
	case http.StateNew, http.StateIdle:
		c.open[conn] = time.Now()
	case http.StateActive:
		c.open[conn] = time.Time{}
	case http.StateClosed, http.StateHijacked:
		delete(c.open, conn)
	}
}

// makeRoom reports whether there is room for another connection.
func (c *connections) makeRoom() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.open) < c.limit {
		return true
	}
	var stalest net.Conn
	earliest := time.Now().Add(-patience)
	for conn, since := range c.open {
		if !since.IsZero() && since.Before(earliest) {
			stalest, earliest = conn, since
		}
	}
	if stalest == nil {
		return false
	}
	delete(c.open, stalest)
	_ = stalest.Close() // fails only if it is closed already
	return true
}
