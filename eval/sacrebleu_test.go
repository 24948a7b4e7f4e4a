package eval

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
)

// perturb returns lines with words dropped, added, changed and moved, and some
// lines blank or cut short.
func perturb(lines []string, seed uint64) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	oddities := []string{"3.5", "1,000.", "..,.", "9-5", "&amp;lt;", "&quot;a", "<skipped>", "a\u00a0b", "x\x1cy", "ΟΔΟΣ", "İ", "«€5»", "—", "𠀀中", ".5", "the", ","}
	changed := make([]string, len(lines))
	for i, line := range lines {
		words := strings.Fields(line)
		for range len(words) / 3 {
			at := random.IntN(len(words))
			switch random.IntN(4) {
			case 0:
				words = slices.Delete(words, at, at+1)
			case 1:
				words = slices.Insert(words, at, oddities[random.IntN(len(oddities))])
			case 2:
				words[at] = strings.ToUpper(words[at])
			default:
				block := slices.Clone(words[at:min(at+1+random.IntN(5), len(words))])
				words = slices.Delete(words, at, at+len(block))
				words = slices.Insert(words, min(max(at+random.IntN(21)-10, 0), len(words)), block...)
			}
		}
		if random.IntN(12) == 0 {
			words = words[:min(random.IntN(3), len(words))]
		}
		changed[i] = strings.Join(words, " ")
	}
	return changed
}

func TestEqualsSacreBLEU(t *testing.T) {
	if _, err := exec.LookPath("sacrebleu"); err != nil {
		t.Skip("sacrebleu is not on PATH")
	}
	read := func(set, name string) []string {
		lines, err := textio.ReadLines(testdir.Data(t, set, name))
		check.OK(t, err)
		return lines
	}
	english := read("news-de-en", "test.raw.en")
	text := slices.Concat(english[:100], read("news-de-en", "test.raw.de")[:20], read("kyoto-ja-en", "test.ja")[:20])
	text = append(text, strings.Join(english[100:104], " "), strings.Join(english[110:130], " "))
	output, references := perturb(text, 1), [][]string{text, perturb(text, 2)}
	write := func(lines []string) string { return testdir.Write(t, "text", strings.Join(lines, "\n")+"\n") }

	for _, c := range []struct {
		metric     Metric
		references int
		options    Options
		flags      string
	}{
		{BLEU, 1, Options{}, ""},
		{BLEU, 2, Options{Lowercase: true}, "-lc"},
		{BLEU, 2, Options{Tokenizer: TokenizeNone}, "-tok none"},
		{BLEU, 2, Options{Tokenizer: TokenizeIntl}, "-tok intl"},
		{BLEU, 1, Options{Tokenizer: TokenizeChar}, "-tok char"},
		{BLEU, 2, Options{Tokenizer: TokenizeZh}, "-tok zh"},
		{ChrF, 1, Options{}, ""},
		{ChrF, 2, Options{Lowercase: true}, "--chrf-lowercase"},
		{TER, 2, Options{}, ""},
	} {
		args := []string{write(references[0]), write(references[1])}[:c.references]
		args = append(args, "-i", write(output), "-m", string(c.metric), "-w", "8")
		printed, err := exec.CommandContext(t.Context(), "sacrebleu", append(args, strings.Fields(c.flags)...)...).Output()
		check.OK(t, err)
		var want struct {
			Score     float64
			Signature string
		}
		check.OK(t, json.Unmarshal(printed, &want))
		if got := c.metric.Signature(c.references, c.options); !strings.HasPrefix(want.Signature, got+"|version:") {
			t.Errorf("the signature is %s, sacreBLEU gives %s", got, want.Signature)
		}
		if got := score(t, c.metric, c.options, output, references[:c.references]...); math.Abs(got-want.Score) > 1e-7 {
			t.Errorf("%s %s with %d references = %.8f, sacreBLEU gives %.8f", c.metric, c.flags, c.references, got, want.Score)
		}
	}
}
