package server

import (
	"mime/multipart"
	"net/http"
	"strings"
	"testing"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/model"
)

const libreRoute = "POST /translate"

// oneWordModel translates word as translation, and its LM knows "the".
func oneWordModel(t *testing.T, source, target, word, translation string) string {
	dir, config := t.TempDir(), model.NewConfig()
	config.Languages = model.Languages{Source: source, Target: target}
	rules := testdir.Write(t, "rules", "[X] ||| "+word+" ||| "+translation+" ||| Cost=1\n")
	check.OK(t, compile.Model(t.Context(), compile.Sources{
		Tables:  []compile.Table{{Path: rules, Table: grammar.Table{Dialect: grammar.Cdec}}},
		LMs:     []string{testdir.Write(t, "lm.arpa", toyLM)},
		Weights: model.Weights{"Cost": -1, "LanguageModel": 1, "LanguageModel_OOV": -1},
	}, config, dir, compile.Options{}))
	return dir
}

func severalConfig(t *testing.T) Config {
	config := toyConfig(t)
	config.Dirs = append(config.Dirs, oneWordModel(t, "de", "en", "katze", "cat"),
		oneWordModel(t, "fr", "pt-BR", "train", "trem"), oneWordModel(t, "fr", "pt-PT", "train", "comboio"), oneWordModel(t, "fr", "zh", "chat", "猫"))
	return config
}

func TestLibreTranslate(t *testing.T) {
	s := start(t, toyConfig(t))
	const languages = `, "source": "fr", "target": "en"}`
	for _, c := range []struct {
		body   string
		status int
		want   string
	}{
		{`{"q": "le chat noir dort", "api_key": "any", "secret": 1, "format": null` + languages, 200, `{"translatedText":"the black cat sleeps"}`},
		{`{"q": ["chat", ""]` + languages, 200, `{"translatedText":["cat",""]}`},
		{`{"q": "chat", "alternatives": 3` + languages, 200, `{"translatedText":"cat","alternatives":["tomcat"]}`},
		{`{"q": ["chat", "x"], "alternatives": "1"` + languages, 200, `{"translatedText":["cat","x"],"alternatives":[["tomcat"],[]]}`},
		{`{"q": ["chat"], "source": "auto", "target": "en"}`, 200, `{"translatedText":["cat"],"detectedLanguage":[{"confidence":100,"language":"fr"}]}`},
		{`{"q": "chat", "source": "fr", "target": "fr"}`, 200, `{"translatedText":"chat"}`},
		{`{"q": ["test"], "source": "en", "target": "de"}`, 200, `{"translatedText":["test"]}`},
		{"q=le+chat%20noir+dort&source=fr&target=en&api_key=", 200, `{"translatedText":"the black cat sleeps"}`},
		{`{"q": "tests", "source": "en", "target": "de"}`, 400, "en into de is not supported: this server translates fr into en"},
		{`{"q": "chat", "source": "auto", "target": "de"}`, 400, "any language into de is not supported"},
		{`{"q": ""` + languages, 400, "missing q parameter"},
		{`{"q": null` + languages, 400, "missing q parameter"},
		{`{"q": [1]` + languages, 400, "a string or a list of strings"},
		{`{"q": "chat", "target": "en"}`, 400, "missing source parameter"},
		{`{"q": "chat", "source": "fr"}`, 400, "missing target parameter"},
		{`{"q": "chat", "format": "pdf"` + languages, 400, "pdf format is not supported"},
		{`{"q": "chat", "alternatives": 1000` + languages, 400, "999"},
		{"q=chat&source=fr&target=en&alternatives=many", 400, "not a number"},
		{"q=caf%E9&source=fr&target=en", 400, "not UTF-8"},
		{`{"q": "` + strings.Repeat("a", 5001) + `"` + languages, 413, "the limit is 5000"},
	} {
		s.send(t.Context(), libreRoute, c.body).want(t, c.status, c.want)
	}
	s.send(t.Context(), libreRoute+"?q=chat&source=fr&target=en", "").want(t, http.StatusOK, `"cat"`)
	s.send(t.Context(), "POST /suggest", "q=chat&s=puss&source=fr&target=en").want(t, http.StatusForbidden, "Suggestions are disabled")
	s.send(t.Context(), "GET /frontend/settings", "").want(t, http.StatusOK, `"source":{"code":"fr","name":"French"}`)
}

func TestLibreHTML(t *testing.T) {
	s := start(t, severalConfig(t))
	long := strings.Repeat("<p>katze</p>", 500)
	q := asJSON(t, []string{`<p title="katze">katze &amp; <b>katze</b></p><code>katze</code>`, long, "<br>"})
	body := `{"q": ` + q + `, "source": "auto", "target": "en", "format": "html"}`
	want := asJSON(t, []string{`<p title="katze">cat &amp; <b>cat</b></p><code>katze</code>`, strings.ReplaceAll(long, "katze", "cat"), "<br>"})
	s.send(t.Context(), libreRoute, body).want(t, http.StatusOK, `{"translatedText":`+want+`,"detectedLanguage":[{"confidence":100,"language":"de"}`)
	s.send(t.Context(), libreRoute, "source=de&target=en&format=html&q="+strings.Repeat("a", 5001)).want(t, http.StatusRequestEntityTooLarge, "the limit is 5000")
}

func TestMultipartForm(t *testing.T) {
	var body strings.Builder
	form := multipart.NewWriter(&body)
	for name, value := range map[string]string{"q": "chat", "source": "fr", "target": "en"} {
		check.OK(t, form.WriteField(name, value))
	}
	s := start(t, toyConfig(t))
	s.send(t.Context(), libreRoute, body.String(), "Content-Type", form.FormDataContentType()).want(t, http.StatusBadRequest, "EOF")
	check.OK(t, form.Close())
	s.send(t.Context(), libreRoute, body.String(), "Content-Type", form.FormDataContentType()).want(t, http.StatusOK, `"cat"`)
}

func TestLanguagesChooseTheModel(t *testing.T) {
	s := start(t, severalConfig(t))
	for form, want := range map[string]string{
		"q=katze&source=DE&target=en_US":    `"cat"`,
		"q=katze&source=auto&target=en":     `"cat","detectedLanguage":{"confidence":100,"language":"de"}`,
		"q=the&source=auto&target=en":       `"the","detectedLanguage":{"confidence":100,"language":"en"}`,
		"q=train&source=fr&target=pt_br":    `"trem"`,
		"q=train&source=fr&target=pb":       `"trem"`,
		"q=train&source=fr-CA&target=pt-PT": `"comboio"`,
		"q=chat&source=fr&target=zh-Hans":   `"猫"`,
	} {
		s.send(t.Context(), libreRoute, form).want(t, http.StatusOK, want)
	}
	s.send(t.Context(), libreRoute, "q=chat&source=fr&target=zh-Hant").want(t, http.StatusBadRequest, "not supported")
	s.send(t.Context(), libreRoute, "q=train&source=fr&target=pt").want(t, http.StatusBadRequest, "choose a model")
	s.send(t.Context(), translateRoute, chat).want(t, http.StatusBadRequest, "choose a model")
	s.send(t.Context(), translateRoute, `{"text": "katze", "source": "de"}`).want(t, http.StatusOK, `"text":"cat"`)
	s.send(t.Context(), "GET /v1/model?target=zh", "").want(t, http.StatusOK, `"languages":{"source":"fr","target":"zh"}`)
	s.send(t.Context(), "POST /RPC2?target=zh", mosesCall("chat")).want(t, http.StatusOK, "猫")
	s.send(t.Context(), "GET /languages", "").want(t, http.StatusOK, `[{"code":"de","name":"German","targets":["en"]},{"code":"en","name":"English","targets":[]},`+
		`{"code":"fr","name":"French","targets":["en","pt-BR","pt-PT","zh"]},{"code":"pt-BR","name":"Brazilian Portuguese","targets":[]},`)
	s.send(t.Context(), "POST /detect", "q=le+chat+noir+dort").want(t, http.StatusOK, `[{"confidence":100,"language":"fr"}`)
	s.send(t.Context(), "POST /detect", "q=123").want(t, http.StatusOK, `[{"confidence":0,`)
}

func TestModelsMustBeToldApart(t *testing.T) {
	named, unnamed := oneWordModel(t, "de", "en", "a", "b"), oneWordModel(t, "", "", "a", "b")
	for want, dirs := range map[string][]string{"both translate de into en": {named, named}, "--source-language": {named, unnamed}} {
		if _, err := New(configFor(dirs...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	s := start(t, configFor(unnamed))
	s.send(t.Context(), translateRoute, `{"text": "a"}`).want(t, http.StatusOK, `"text":"b"`)
	s.send(t.Context(), libreRoute, "q=a&source=de&target=en").want(t, http.StatusBadRequest, "does not name its languages")
	s.send(t.Context(), "GET /languages", "").want(t, http.StatusOK, "[]")
}
