package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/stele-mt/stele"
)

// jsonHandler is a handler whose error, if it has one, becomes the reply.
type jsonHandler func(http.ResponseWriter, *http.Request) error

func (h jsonHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h(w, r); err != nil {
		writeRefusal(w, err)
	}
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // fails only if the client has gone
	return nil
}

func writeRefusal(w http.ResponseWriter, err error) {
	r := refusalOf(err)
	if r.status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	_ = writeJSON(w, r.status, r) // a string always encodes
}

// texts is, in JSON, a string or a list of strings.
type texts []string

func (s *texts) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*s = make(texts, 1)
		return json.Unmarshal(data, &(*s)[0])
	}
	if json.Unmarshal(data, (*[]string)(s)) != nil {
		return errors.New(`the text must be a string or a list of strings`)
	}
	return nil
}

// decodeJSON reads a body that is one object.
func decodeJSON[T any](body []byte, into *T, strict bool) error {
	if !utf8.Valid(body) { // or the decoder would replace the bytes without a word
		return errors.New("the body is not UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	if strict {
		decoder.DisallowUnknownFields()
	}
	err := decoder.Decode(into)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return errors.New(cmp.Or(mistyped.Field, "the body") + " cannot be this " + mistyped.Value)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("there is more after the first object")
	}
	return nil
}

var errNoText = errors.New(`"text" is missing`)

func errBadJSON(cause error) error {
	return refuse(http.StatusBadRequest, "bad JSON request: %.200v", cause)
}

func (c *call) translateJSON() (net.Buffers, error) {
	var asked request
	if err := decodeJSON(c.body, &asked, true); err != nil {
		return nil, errBadJSON(err)
	}
	if asked.Text == nil {
		return nil, errBadJSON(errNoText)
	}
	m, err := c.models.choose(asked.Languages)
	if err != nil {
		return nil, err
	}
	options, err := c.options(m, &asked)
	if err != nil {
		return nil, err
	}
	reports := make([]net.Buffers, len(asked.Text))
	err = c.translate(m, asked.Text, options, func(result *stele.Result) (err error) {
		reports[result.ID], err = c.encodeReport(result.Report())
		return err
	})
	if err != nil {
		return nil, err
	}
	pieces := net.Buffers{fmt.Appendf(nil, `{"generation":%d,"translations":[`, c.models.number)}
	for i, report := range reports {
		if i > 0 {
			pieces = append(pieces, []byte(","))
		}
		pieces = append(pieces, report...)
	}
	return append(pieces, []byte("]}\n")), nil
}

// encodeReport is json.Marshal one hypothesis at a time, so that it stops as soon as the reply is too large.
func (c *call) encodeReport(report stele.Report) (net.Buffers, error) {
	const list = `"hypotheses":[` // which no string can hold, since its quotes are escaped
	hypotheses := report.Hypotheses
	report.Hypotheses = []stele.Hypothesis{}
	frame, err := json.Marshal(report)
	if err != nil {
		return nil, err
	}
	before, after, _ := strings.Cut(string(frame), list)
	out := c.newReply()
	out.addText(before + list)
	out.addEach(len(hypotheses), ",", func(i int) ([]byte, error) { return json.Marshal(&hypotheses[i]) })
	out.addText(after)
	return out.pieces, out.err
}
