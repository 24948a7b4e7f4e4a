package server

import (
	"html"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/model"
)

// phraseConfig gives a phrase model that is paid to reorder.
func phraseConfig(t *testing.T) Config {
	dir, config := t.TempDir(), model.NewPhraseConfig()
	table := testdir.Write(t, "table", "chat ||| cat ||| 0.5 ||| 0-0\nnoir ||| jet black ||| 0.5 ||| 0-1\n")
	check.OK(t, compile.Model(t.Context(), compile.Sources{
		Tables:  []compile.Table{{Path: table, Table: grammar.Table{Dialect: grammar.MosesPhrase}}},
		LMs:     []string{testdir.Write(t, "lm.arpa", toyLM)},
		Weights: model.Weights{"LanguageModel": 1, config.Phrases.DistortionFeature: -0.1},
	}, config, dir, compile.Options{}))
	return configFor(dir)
}

func TestPythonClient(t *testing.T) {
	python, err := exec.LookPath("python3")
	if err != nil {
		t.Skip("python3 is not installed")
	}
	client := exec.CommandContext(t.Context(), python, "testdata/moses_client.py", start(t, toyConfig(t)).url, start(t, phraseConfig(t)).url)
	if output, err := client.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestCallsThatPythonDoesNotSend(t *testing.T) {
	s := start(t, toyConfig(t))
	s.send(t.Context(), "POST /RPC2", `<methodCall><methodName>translate</methodName><params><param><value><struct>
		<member><name>text</name><value>chat</value></member>
		<member><name>nbest</name><value> <i4>2</i4> </value></member>
	</struct></value></param></params></methodCall>`).want(t, http.StatusOK, "<string>tomcat</string>")
	s.send(t.Context(), "POST /RPC2", "<methodCall><methodName>").want(t, http.StatusOK, "<fault>")
	s.await(t, "stele_xmlrpc_faults_total 1")
}

// mosesCall takes the text, and the names and values of other members.
func mosesCall(text string, others ...string) string {
	var members strings.Builder
	for pair := range slices.Chunk(append(others, "text", text), 2) {
		members.WriteString("<member><name>" + pair[0] + "</name><value>" + html.EscapeString(pair[1]) + "</value></member>")
	}
	return "<methodCall><methodName>translate</methodName><params><param><value><struct>" + members.String() + "</struct></value></param></params></methodCall>"
}
