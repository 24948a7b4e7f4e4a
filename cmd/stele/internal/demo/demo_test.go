package demo

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/train"
)

func TestTheModelTranslatesUnseenSentences(t *testing.T) {
	out := filepath.Join(t.TempDir(), "model")
	if _, err := Train(t.Context(), out, t.TempDir(), train.Resources{}); err != nil {
		t.Fatal(err)
	}
	m, err := stele.Open(out)
	check.OK(t, err)
	defer func() { _ = m.Close() }()
	var wrong []string
	for _, pair := range Unseen() {
		if strings.Contains(corpus, pair.German) || strings.Contains(corpus, pair.English) {
			t.Errorf("the corpus has %q", pair)
		}
		result, err := m.Translate(t.Context(), pair.German, stele.Options{})
		check.OK(t, err)
		if result.Text() != pair.English {
			wrong = append(wrong, result.Text())
		}
	}
	if len(wrong) > len(Unseen())/4 {
		t.Errorf("these differ from their references: %q", wrong)
	}
}
