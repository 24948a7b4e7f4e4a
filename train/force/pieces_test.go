package force

import (
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/label"
)

// tangled has a pair whose first word is linked to both ends of the target, and then the pair z / Z.
func tangled(t *testing.T) trained {
	t.Helper()
	text := &corpus.Parallel{Source: corpus.NewText(), Target: corpus.NewText()}
	text.Source.Add(strings.Fields("a b c d e f g h i j k l"))
	text.Target.Add(strings.Fields("A B C D E F G H I J K L A"))
	links := []corpus.Link{{Source: 0, Target: 0}, {Source: 0, Target: 12}}
	for i := uint16(1); i < 12; i++ {
		links = append(links, corpus.Link{Source: i, Target: i})
	}
	text.Source.Add([]string{"z"})
	text.Target.Add([]string{"Z"})
	text.Links = [][]corpus.Link{links, {{}}}
	return trainOn(t, text, label.None)
}

// wordsKept returns the source words that have a rule of their own after re-estimation.
func (m trained) wordsKept(t *testing.T, counts *Counts, how Combination) string {
	t.Helper()
	var words []string
	_, err := counts.Reestimate(t.Context(), m.forcer.model.Grammars[0], how, DefaultWeight, func(r *grammar.Rule) error {
		if len(r.Source) == 1 {
			words = append(words, m.text.Source.Vocabulary.Name(int32(r.Source[0])))
		}
		return nil
	})
	check.OK(t, err)
	slices.Sort(words)
	return strings.Join(words, "")
}

func TestAPairWithNoParseIsCountedByItsPieces(t *testing.T) {
	m := tangled(t)
	cutter := newCutter()
	span := func(start, end int) piece {
		return piece{label.Span{Start: start, End: end}, label.Span{Start: start, End: end}}
	}
	if got, want := cutter.cut(m.text, 0), []piece{span(1, 11), span(11, 12)}; !slices.Equal(got, want) {
		t.Errorf("the pieces are %v, want %v", got, want)
	}
	counts := m.count(t, CountOptions{}, 0)
	if got := m.wordsKept(t, counts, Replace); counts.Unparsed != 1 || got != "bcdefghijkl" {
		t.Errorf("%v, and the words %q were used", counts.Tally, got)
	}
}

func TestInterpolationLosesNoWord(t *testing.T) {
	m := tangled(t)
	if got := m.wordsKept(t, m.count(t, CountOptions{}, 1), Interpolate); got != "bcdefghijklz" {
		t.Errorf("the words %q remain", got)
	}
}
