package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/phrase"
	"github.com/stele-mt/stele/score"
)

// mosesRequest is a call of Moses's translate.
type mosesRequest struct {
	request
	breakdown, allFactors bool
}

func (s *Server) serveMoses(w http.ResponseWriter, r *http.Request) {
	body, leave, err := s.admit(w, r)
	defer leave()
	var result rpcValue
	if err == nil {
		result, err = s.translateMoses(r.Context(), body)
	}
	if err != nil {
		s.metrics.faults.Inc()
	}
	writeRPC(w, result, err)
}

func (s *Server) translateMoses(ctx context.Context, body []byte) (rpcValue, error) {
	asked, err := parseMoses(body)
	if err != nil {
		return rpcValue{}, refuse(http.StatusBadRequest, "bad XML-RPC request: %.200v", err)
	}
	m := s.models.acquire()
	defer m.users.Done()
	if asked.allFactors && m.Scorer().Config.Factors != nil {
		return rpcValue{}, refuse(http.StatusBadRequest, `"report-all-factors" is not supported: the model says which factors are printed`)
	}
	answer, err := s.translate(ctx, m, &asked.request)
	if err != nil {
		return rpcValue{}, err
	}
	hypotheses := answer.Translations[0].Hypotheses
	members := asked.pack("text", &hypotheses[0])
	if asked.NBest > 0 {
		var list []rpcValue
		for i := range hypotheses {
			list = append(list, asked.packListed(&hypotheses[i]))
		}
		members = append(members, rpcMember{"nbest", rpcArray(list...)})
	}
	return rpcStruct(members...), nil
}

func parseMoses(body []byte) (*mosesRequest, error) {
	call, err := parseCall(body)
	switch {
	case err != nil:
		return nil, err
	case call.Method != "translate":
		return nil, fmt.Errorf("the only method is translate, not %q", call.Method)
	case len(call.Params) != 1:
		return nil, fmt.Errorf("translate takes one struct, not %d parameters", len(call.Params))
	}
	r := &mosesRequest{request: request{AllDerivations: true}}
	for _, member := range call.Params[0].Members {
		if err := r.set(member.Name, &member.Value); err != nil {
			return nil, fmt.Errorf("%q %w", member.Name, err)
		}
	}
	if r.Text == nil {
		return nil, errors.New(`"text" is missing`)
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
		if r.Text = []string{text}; kind != "string" {
			return fmt.Errorf("must be a string, not of type %s", kind)
		}
	case "nbest":
		r.NBest, err = strconv.Atoi(word)
	case "cube-pruning-pop-limit":
		r.PopLimit, err = strconv.Atoi(word)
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

func (r *mosesRequest) pack(key string, h *stele.Hypothesis) []rpcMember {
	members := []rpcMember{{key, rpcString(h.Text)}}
	if r.Tree {
		var spans []rpcValue
		if h.Tree != nil {
			spans, _ = appendSpans(nil, h.Tree, 0)
		}
		members = append(members, rpcMember{"align", rpcArray(spans...)})
	}
	if r.Links {
		var links []rpcValue
		for _, link := range h.Links {
			links = append(links, rpcStruct(rpcMember{"source-word", rpcInt(link.Source)}, rpcMember{"target-word", rpcInt(link.Target)}))
		}
		members = append(members, rpcMember{"word-align", rpcArray(links...)})
	}
	return members
}

func (r *mosesRequest) packListed(h *stele.Hypothesis) rpcValue {
	members := append(r.pack("hyp", h), rpcMember{"totalScore", rpcDouble(h.Score)})
	if r.breakdown {
		var values []string
		for _, f := range h.Features {
			values = append(values, f.Name+"= "+strconv.FormatFloat(f.Value, 'g', -1, 32))
		}
		members = append(members, rpcMember{"fvals", rpcString(strings.Join(values, " "))})
	}
	return rpcStruct(members...)
}

// appendSpans lists the phrases of a translation, or the spans that its glue
// joins, in the order of the output and with both ends included. It takes the
// number of output words before the tree, and returns the number after it.
func appendSpans(spans []rpcValue, t *stele.Tree, written int) ([]rpcValue, int) {
	joins := t.Label == grammar.GoalName || t.Label == phrase.ChunkLabel
	if joins && !slices.ContainsFunc(t.Target, func(e score.Element) bool { return e.Gap == 0 }) {
		for _, gap := range t.Target {
			spans, written = appendSpans(spans, t.Children[gap.Gap-1], written)
		}
		return spans, written
	}
	end := written + outputWords(t)
	return append(spans, rpcStruct(
		rpcMember{"src-start", rpcInt(t.Start)}, rpcMember{"src-end", rpcInt(t.End - 1)},
		rpcMember{"tgt-start", rpcInt(written)}, rpcMember{"tgt-end", rpcInt(end - 1)},
	)), end
}

func outputWords(t *stele.Tree) int {
	words := len(t.Target) - len(t.Children)
	for _, child := range t.Children {
		words += outputWords(child)
	}
	return words
}
