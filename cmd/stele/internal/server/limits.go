package server

import (
	"errors"
	"fmt"
	"net/http"
	"time"
	"unicode/utf8"
)

// Limits bound what clients can ask for. Their JSON names are those of the flags that set them.
type Limits struct {
	BodyBytes int `json:"max-body"`
	// Batch counts the sentences of a request, and Characters those of one sentence.
	Batch      int `json:"max-batch"`
	Characters int `json:"max-characters"`
	NBest      int `json:"max-nbest"`
	// Hypotheses bounds the size of a reply: its sentences times the length of their lists.
	Hypotheses int `json:"max-hypotheses"`
	PopLimit   int `json:"max-pop-limit"`
	// Requests counts those that are being read, waiting for a thread, or being answered.
	Requests int `json:"max-requests"`
	// Memory bounds the bytes that the process takes beyond its models.
	Memory int64 `json:"max-memory"`
	// Timeout is the longest that a request may wait and search.
	Timeout time.Duration `json:"-"`
}

// DefaultLimits returns limits that suit a server on a small machine.
func DefaultLimits() Limits {
	return Limits{
		BodyBytes: 1 << 20, Batch: 1000, Characters: 5000, NBest: 1000, Hypotheses: 10_000,
		PopLimit: 5000, Requests: 128, Memory: 1_000_000_000, Timeout: 2 * time.Minute,
	}
}

func (l *Limits) validate() error {
	if min(l.BodyBytes, l.Batch, l.Characters, l.NBest, l.Hypotheses, l.PopLimit, l.Requests) < 1 || l.Timeout <= 0 {
		return errors.New("the server's limits and its timeout must be above 0")
	}
	if l.Memory < 100_000_000 {
		return errors.New("--max-memory must be at least 100MB")
	}
	return nil
}

// connections is the most that are open at once.
func (l *Limits) connections() int { return max(4*l.Requests, 64) }

func (l *Limits) check(r *request) error {
	if err := l.checkBatch(r.Text); err != nil {
		return err
	}
	switch {
	case r.NBest < 0 || r.NBest > l.NBest:
		return refuse(http.StatusBadRequest, "nbest must be from 1 to %d, not %d", l.NBest, r.NBest)
	case len(r.Text)*max(r.NBest, 1) > l.Hypotheses:
		return refuse(http.StatusRequestEntityTooLarge, "the request asks for %d translations in all, and the limit is %d", len(r.Text)*max(r.NBest, 1), l.Hypotheses)
	case r.PopLimit < 0 || r.PopLimit > l.PopLimit:
		return refuse(http.StatusBadRequest, "the pop limit must be from 1 to %d, not %d", l.PopLimit, r.PopLimit)
	}
	return l.checkLengths(r.Text)
}

func (l *Limits) checkBatch(texts []string) error {
	if len(texts) > l.Batch {
		return refuse(http.StatusRequestEntityTooLarge, "the batch has %d sentences, and the limit is %d", len(texts), l.Batch)
	}
	return nil
}

func (l *Limits) checkLengths(texts []string) error {
	for i, sentence := range texts {
		if length := utf8.RuneCountInString(sentence); length > l.Characters {
			return refuse(http.StatusRequestEntityTooLarge, "sentence %d has %d characters, and the limit is %d", i+1, length, l.Characters)
		}
	}
	return nil
}

// refusal is an error for the client to read.
type refusal struct {
	status  int
	Message string `json:"error"`
}

func (r *refusal) Error() string { return r.Message }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// refusalOf counts any other error as the server's own fault.
func refusalOf(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	return &refusal{http.StatusInternalServerError, err.Error()}
}
