package server

import (
	"slices"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/decode"
)

// encode adds the struct that translate returns, one hypothesis at a time, so that it stops as soon as the reply is too large.
func (r *mosesRequest) encode(hypotheses []stele.Hypothesis, out *reply) {
	members := r.pack("text", &hypotheses[0])
	if r.inSession {
		members = append(members, rpcMember{"session-id", rpcInt(r.session)})
	}
	out.addText("<value><struct>")
	for _, member := range members {
		out.add(encodeRPC("member", member))
	}
	if r.NBest > 0 {
		out.addText("<member><name>nbest</name><value><array><data>")
		out.addEach(len(hypotheses), "", func(i int) ([]byte, error) { return encodeRPC("value", r.packListed(&hypotheses[i])) })
		out.addText("</data></array></value></member>")
	}
	out.addText("</struct></value>")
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
		members = append(members, rpcMember{"fvals", rpcString(string(r.scores.AppendFeatures(nil, h.Features)))})
	}
	return rpcStruct(members...)
}

// appendSpans lists the phrases of a translation, or the spans that its glue
// joins, in the order of the output and with both ends included. It takes the
// number of output words before the tree, and returns the number after it.
func appendSpans(spans []rpcValue, t *stele.Tree, written int) ([]rpcValue, int) {
	joins := t.Label == grammar.GoalName || t.Label == decode.ChunkLabel
	if joins && !slices.ContainsFunc(t.Target, func(e stele.Element) bool { return e.Gap == 0 }) {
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
