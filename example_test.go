package stele_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/model"
)

// Compile a rule table and an ARPA file once, then open the model and translate.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "model")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	sources := compile.Sources{
		Tables:  []compile.Table{{Path: "testdata/example/rules", Table: grammar.Table{Dialect: grammar.Cdec}, MaxSpan: 20}},
		LMs:     []string{"testdata/example/lm.arpa"},
		Weights: model.Weights{"Cost": -1, "LanguageModel": 1, "PassThrough": -5},
	}
	if err := compile.Model(ctx, sources, model.NewConfig(), dir, compile.Options{}); err != nil {
		log.Fatal(err)
	}

	m, err := stele.Open(dir)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = m.Close() }()
	result, err := m.Translate(ctx, "le chat noir dort", stele.Options{NBest: 2, Links: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, h := range result.Hypotheses {
		fmt.Printf("%.2f %s %v\n", h.Score, h.Text, h.Links)
	}
	// Output:
	// -3.30 the black cat sleeps [{0 0} {1 2} {2 1} {3 3}]
	// -5.50 the black cat is asleep [{0 0} {1 2} {2 1} {3 3} {3 4}]
}
