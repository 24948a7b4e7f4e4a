package stele_test

import (
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/model"
)

func TestAModelOfTokensTranslatesTheTextBetweenTags(t *testing.T) {
	dir := t.TempDir()
	sources := compile.Sources{
		Tables:  []compile.Table{{Path: "testdata/example/rules", Table: grammar.Table{Dialect: grammar.Cdec}, MaxSpan: 20}},
		LMs:     []string{"testdata/example/lm.arpa"},
		Weights: model.Weights{"Cost": -1, "LanguageModel": 1, "PassThrough": -5},
	}
	check.OK(t, compile.Model(t.Context(), sources, model.NewConfig(), dir, compile.Options{}))
	m := check.Must(stele.Open(dir))
	defer func() { check.OK(t, m.Close()) }()

	page := stele.Document{Content: []byte(`<p>le <b id="chat">chat noir</b> dort</p>`), Format: stele.FormatOf("page.HTML")}
	result, err := m.TranslateDocument(t.Context(), page, stele.Options{}, 0)
	if want := `<p>the <b id="chat">black cat</b> sleeps</p>`; err != nil || string(result.Content) != want || result.Translated != 1 {
		t.Errorf("got %s, %v; want %s", result.Content, err, want)
	}
	_, err = m.TranslateDocument(t.Context(), page, stele.Options{NBest: -1}, 0)
	check.Fails(t, err, "n-best")
}
