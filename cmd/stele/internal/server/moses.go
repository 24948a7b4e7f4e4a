package server

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/compat"
	"github.com/stele-mt/stele/model"
)

const closeSession = "close_session"

// mosesRequest is a call of one of Moses's methods.
type mosesRequest struct {
	request
	method                string
	breakdown, allFactors bool
	inSession             bool
	session               int
	scores                *compat.NBestFormat
}

func (s *Server) serveMoses(w http.ResponseWriter, r *http.Request) {
	if err := s.admit(w, r, xmlType, (*call).answerMoses); err != nil {
		s.metrics.faults.Inc()
		writeFault(w, err)
	}
}

func (c *call) answerMoses() (net.Buffers, error) {
	asked, err := parseMoses(c.body)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "bad XML-RPC request: %.200v", err)
	}
	out := c.newReply()
	out.addText(rpcResultStart)
	if asked.method == closeSession {
		out.add(encodeRPC("value", rpcString("Session closed")))
	} else if err := c.translateMoses(asked, out); err != nil {
		return nil, err
	}
	out.addText(rpcResultEnd)
	return out.pieces, out.err
}

func (c *call) translateMoses(asked *mosesRequest, out *reply) error {
	m, err := c.models.choose(languagesInQuery(c.http))
	if err != nil {
		return err
	}
	if asked.allFactors && m.Config().Factors != nil {
		return refuse(http.StatusBadRequest, `"report-all-factors" is not supported: the model says which factors are printed`)
	}
	if asked.scores, err = compat.NewNBestFormat(model.Moses, m.Model); err != nil {
		return err
	}
	asked.markup = cmp.Or(asked.markup, stele.Markup(m.Config().Input.Markup))
	options, err := c.options(m, &asked.request)
	if err != nil {
		return err
	}
	// In Moses, 0 or 1 opens a session. One holds only what models that adapt need, so here it is just a number.
	if asked.inSession && asked.session < 2 {
		asked.session = 2 + int((c.server.sessions.Add(1)-1)%(math.MaxInt32-1))
	}
	return c.translate(m, asked.Text, options, func(result *stele.Result) error {
		// The reply has no place for a failure, and a text with a broken tag would pass for a translation.
		if result.Failure != nil && !errors.Is(result.Failure, stele.ErrNoParse) {
			return refuse(http.StatusBadRequest, "%.200v", result.Failure)
		}
		asked.encode(result.Hypotheses, out)
		return out.err
	})
}

func parseMoses(body []byte) (*mosesRequest, error) {
	call, err := parseCall(body)
	switch {
	case err != nil:
		return nil, err
	case call.Method != "translate" && call.Method != closeSession:
		return nil, fmt.Errorf("the methods are translate and %s, not %q", closeSession, call.Method)
	case len(call.Params) != 1:
		return nil, fmt.Errorf("%s takes one struct, not %d parameters", call.Method, len(call.Params))
	}
	r := &mosesRequest{request: request{AllDerivations: true}, method: call.Method}
	for _, member := range call.Params[0].Members {
		if err := r.set(member.Name, &member.Value); err != nil {
			return nil, fmt.Errorf("%q %w", member.Name, err)
		}
	}
	if r.Text == nil && r.method != closeSession {
		return nil, errNoText
	}
	return r, nil
}

// set takes a switch as Moses does: as a boolean, or as a string that spells one.
func (r *mosesRequest) set(name string, value *rpcScalar) (err error) {
	kind, text := value.read()
	word := strings.ToLower(strings.TrimSpace(text))
	on, isSwitch := word == "1" || word == "true", slices.Contains([]string{"0", "1", "false", "true"}, word)
	switch name {
	case "text":
		r.Text = []string{text}
		if kind != "string" {
			return fmt.Errorf("must be a string, not of type %s", kind)
		}
	case "nbest":
		r.NBest, err = strconv.Atoi(word)
	case "cube-pruning-pop-limit":
		r.PopLimit, err = strconv.Atoi(word)
	case "session-id":
		r.session, err = strconv.Atoi(word)
		r.inSession = true
	case "xml-input":
		r.markup = stele.Markup(word)
	case "align":
		r.Tree = on
	case "word-align":
		r.Links = on
	case "nbest-distinct":
		r.AllDerivations = !on
	case "add-score-breakdown":
		r.breakdown = on
	case "report-all-factors":
		r.allFactors = on
	case "sg", "topt":
		if isSwitch && !on {
			return nil
		}
		fallthrough
	default:
		return errors.New("is not supported")
	}
	if err != nil {
		return errors.New("must be a whole number")
	}
	return nil
}
