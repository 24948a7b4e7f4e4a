package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stele-mt/stele/model"
)

// libreRequest has the parameters of LibreTranslate's routes. As there, others are ignored.
type libreRequest struct {
	Q query `json:"q"`
	model.Languages
	Format       string      `json:"format"`
	Alternatives json.Number `json:"alternatives"`
	Suggestion   string      `json:"s"`
	Key          string      `json:"api_key"`
}

// query is a text or a list of texts. The reply has the same shape.
type query struct {
	texts
	isList bool
}

func (q *query) UnmarshalJSON(data []byte) error {
	q.isList = data[0] == '['
	return q.texts.UnmarshalJSON(data)
}

// parseLibre reads JSON or a form, and checks the key and q, which every route needs.
func (c *call) parseLibre() (*libreRequest, error) {
	r := new(libreRequest)
	var err error
	mediaType, parameters, _ := mime.ParseMediaType(c.http.Header.Get("Content-Type")) // without one, the body tells
	if strings.HasSuffix(mediaType, "json") || bytes.HasPrefix(c.body, []byte("{")) {
		err = decodeJSON(c.body, r, false)
	} else {
		err = r.readForm(c.body, parameters["boundary"], c.http.URL.Query())
	}
	switch {
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "Invalid request: %.200v", err)
	case !c.server.accepts(r.Key) && !c.server.accepts(keyInHeader(c.http)):
		return nil, refuse(http.StatusForbidden, "Invalid API key")
	case len(r.Q.texts) == 0 || !r.Q.isList && r.Q.texts[0] == "":
		return nil, errMissing("q")
	}
	return r, nil
}

func errMissing(parameter string) error {
	return refuse(http.StatusBadRequest, "Invalid request: missing %s parameter", parameter)
}

// readForm takes each parameter from the address or else from the body.
func (r *libreRequest) readForm(body []byte, boundary string, inAddress url.Values) error {
	values, err := parseForm(body, boundary)
	if err != nil {
		return err
	}
	maps.Copy(values, inAddress)
	r.Q = query{values["q"], len(values["q"]) > 1}
	r.Source, r.Target = values.Get("source"), values.Get("target")
	r.Format, r.Alternatives, r.Key = values.Get("format"), json.Number(values.Get("alternatives")), values.Get("api_key")
	r.Suggestion = values.Get("s")
	if slices.ContainsFunc(r.Q.texts, func(text string) bool { return !utf8.ValidString(text) }) {
		return errors.New("q is not UTF-8")
	}
	return nil
}

// parseForm reads a multipart form if there is a boundary. Unlike net/http, it writes no temporary files.
func parseForm(body []byte, boundary string) (url.Values, error) {
	if boundary == "" {
		return url.ParseQuery(string(body))
	}
	values, parts := url.Values{}, multipart.NewReader(bytes.NewReader(body), boundary)
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // the error of a truncated form wraps it
			return values, nil
		}
		if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		values.Add(part.FormName(), string(content))
	}
}
