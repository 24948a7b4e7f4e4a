package server

import (
	"encoding/json"
	"net"

	"github.com/stele-mt/stele/model"
)

type splitRequest struct {
	Text texts `json:"text"`
	model.Languages
}

// splitJSON lists the sentences of each text, for a client that wants to ask about them one by one.
func (c *call) splitJSON() (net.Buffers, error) {
	var asked splitRequest
	if err := decodeJSON(c.body, &asked, true); err != nil {
		return nil, errBadJSON(err)
	}
	if asked.Text == nil {
		return nil, errBadJSON(errNoText)
	}
	if err := c.server.config.Limits.check(&request{Text: asked.Text}); err != nil {
		return nil, err
	}
	m, err := c.models.choose(asked.Languages)
	if err != nil {
		return nil, err
	}
	out := c.newReply()
	out.addText(`{"sentences":[`)
	out.addEach(len(asked.Text), ",", func(i int) ([]byte, error) { return json.Marshal(m.Sentences(asked.Text[i])) })
	out.addText("]}\n")
	return out.pieces, out.err
}
