package server

import (
	"html"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/compat"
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

func TestImportedModelAnswersAsMosesDoes(t *testing.T) {
	ini := testdir.Write(t, "moses.ini", `[xml-input]
exclusive
[feature]
UnknownWordPenalty
WordPenalty
PhraseDictionaryMemory name=TM0 num-features=2 path=`+testdir.Write(t, "table", "chat ||| the ||| 0.5 1\n")+`
Distortion
KENLM name=LM0 order=1 path=`+testdir.Write(t, "lm.arpa", toyLM)+`
[weight]
UnknownWordPenalty0= 1
WordPenalty0= -1
TM0= 0.2 0.2
Distortion0= 0.3
LM0= 0.5
`)
	system, err := compat.Read(ini, "")
	check.OK(t, err)
	dir := t.TempDir()
	check.OK(t, system.Compile(t.Context(), dir, compile.Options{}))
	s := start(t, configFor(dir))
	call := func(text string, others ...string) response {
		return s.send(t.Context(), "POST /RPC2", mosesCall(text, others...))
	}

	call("chat", "nbest", "1", "add-score-breakdown", "1").want(t, http.StatusOK, "<string> Distortion0= 0 LM0= -4.60517 WordPenalty0= -1 TM0= -0.693147 0</string>")
	const marked = `<n translation="given">chat</n>`
	call(marked).want(t, http.StatusOK, "<string>given</string>")
	call(marked, "xml-input", "ignore").want(t, http.StatusOK, "<string>the</string>")
	call(marked, "xml-input", "pass-through").want(t, http.StatusOK, "chat&lt;/n&gt;")
	call(`<n translation="given">chat`).want(t, http.StatusOK, "<fault>")
	s.send(t.Context(), translateRoute, asJSON(t, request{Text: []string{marked}})).want(t, http.StatusOK, `"source":["\u003cn",`)

	result, err := s.models.current.all[0].Translate(t.Context(), marked, stele.Options{})
	if check.OK(t, err); result.Text() != "given" {
		t.Errorf("by default, the library gives %q", result.Text())
	}
}
