package server

import (
	"bytes"
	"encoding/xml"
	"io"
	"net/http"
	"strconv"

	"golang.org/x/text/encoding/htmlindex"
)

// rpcCall is an XML-RPC call whose parameters are structs of scalars.
type rpcCall struct {
	XMLName xml.Name `xml:"methodCall"`
	Method  string   `xml:"methodName"`
	Params  []struct {
		Members []struct {
			Name  string    `xml:"name"`
			Value rpcScalar `xml:"value"`
		} `xml:"value>struct>member"`
	} `xml:"params>param"`
}

// rpcScalar is a value inside an element that names its type or, if it is a string, perhaps bare.
type rpcScalar struct {
	Bare  string `xml:",chardata"`
	Typed *struct {
		XMLName xml.Name
		Text    string `xml:",chardata"`
	} `xml:",any"`
}

func (v *rpcScalar) read() (kind, text string) {
	if v.Typed == nil {
		return "string", v.Bare
	}
	return v.Typed.XMLName.Local, v.Typed.Text
}

func parseCall(body []byte) (call rpcCall, err error) {
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.CharsetReader = func(name string, in io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(in), nil
	}
	err = decoder.Decode(&call)
	return call, err
}

// rpcValue is a value of a reply. Just one field is set.
type rpcValue struct {
	String  *string      `xml:"string"`
	Int     *int         `xml:"int"`
	Double  *string      `xml:"double"`
	Array   *rpcElements `xml:"array>data"`
	Members *rpcMembers  `xml:"struct"`
}

type rpcElements struct {
	Values []rpcValue `xml:"value"`
}

type rpcMembers struct {
	Members []rpcMember `xml:"member"`
}

type rpcMember struct {
	Name  string   `xml:"name"`
	Value rpcValue `xml:"value"`
}

func rpcString(s string) rpcValue { return rpcValue{String: &s} }

func rpcInt(n int) rpcValue { return rpcValue{Int: &n} }

// rpcDouble writes no exponent, for XML-RPC allows none.
func rpcDouble(x float64) rpcValue { return rpcValue{Double: new(strconv.FormatFloat(x, 'f', -1, 64))} }

func rpcArray(values ...rpcValue) rpcValue { return rpcValue{Array: &rpcElements{values}} }

func rpcStruct(members ...rpcMember) rpcValue { return rpcValue{Members: &rpcMembers{members}} }

const xmlType = "text/xml; charset=utf-8"

// What a reply's value stands between.
const (
	rpcResultStart = xml.Header + "<methodResponse><params><param>"
	rpcResultEnd   = "</param></params></methodResponse>"
)

// encodeRPC returns a value or a member as the element of the given name.
func encodeRPC[T rpcValue | rpcMember](name string, content T) ([]byte, error) {
	var out bytes.Buffer
	err := xml.NewEncoder(&out).EncodeElement(content, xml.StartElement{Name: xml.Name{Local: name}})
	return bytes.Clone(out.Bytes()), err
}

// writeFault replies with a fault whose code is the status that the JSON interface would give.
func writeFault(w http.ResponseWriter, err error) {
	r := refusalOf(err)
	// Strings and numbers always encode.
	fault, _ := encodeRPC("value", rpcStruct(rpcMember{"faultCode", rpcInt(r.status)}, rpcMember{"faultString", rpcString(r.Message)}))
	body := xml.Header + "<methodResponse><fault>" + string(fault) + "</fault></methodResponse>"
	w.Header().Set("Content-Type", xmlType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body))) // which XML-RPC requires
	_, _ = io.WriteString(w, body)                            // fails only if the client has gone
}
