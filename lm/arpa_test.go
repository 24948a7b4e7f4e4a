package lm_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
)

const plainARPA = `\data\
ngram 1=5
ngram 2=2

\1-grams:
-99	<s>	-0.5
-1	</s>
-4	<unk>
-2	a	-0.25
-3	b

\2-grams:
-0.125	<s> a
-0.75	a b

\end\
`

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plainARPA) }

func TestARPAOddities(t *testing.T) {
	const plain = -0.125 - 0.75 - 2 - (0.25 + 4) - 1 // of "a b a z"
	for name, c := range map[string]struct {
		arpa string
		want float64
	}{
		"plain":                      {plainARPA, plain},
		"padded counts":              {edited("ngram 1=", "ngram  1=   "), plain},
		"no blank lines":             {edited("\n\n", "\n"), plain},
		"no final newline":           {strings.TrimSpace(plainARPA), plain},
		"CRLF and a mark":            {"\ufeff" + edited("\n", "\r\n"), plain},
		"spaces for tabs":            {edited("\t", "  ", "\n", " \n"), plain},
		"leading comment":            {"\n# made today\n" + plainARPA, plain},
		"text before the header":     {"Built by a script.\nngram 1=7\n\\1-grams:\n" + plainARPA, plain},
		"<UNK>":                      {edited("<unk>", "<UNK>"), plain},
		"empty top order":            {edited("2=2\n", "2=2\nngram 3=0\n", `\end`, "\\3-grams:\n\n\\end"), plain},
		"empty top order, unlisted":  {edited("2=2\n", "2=2\nngram 3=0\n"), plain},
		"real probability of <s>":    {edited("-99", "-1.5"), plain},
		"back-off at the top order":  {edited("a b\n", "a b\t-7\n"), plain},
		"back-off after </s>":        {edited("</s>\n", "</s>\t-7\n"), plain},
		"no <unk>":                   {edited("1=5", "1=4", "-4\t<unk>\n", ""), plain + 4 - 100},
		"-inf":                       {edited("-4\t", "-inf\t"), plain + 4 - 99},
		"rounded above 0":            {edited("-0.125", "1e-7"), plain + 0.125},
		"pruned suffix":              {edited("2=2\n", "2=2\nngram 3=1\n", `\end`, "\\3-grams:\n-0.5\ta b a\n\\end"), plain + 2 - 0.5},
		"pruned prefix and suffix":   {edited("2=2\n", "2=2\nngram 3=1\n", `\end`, "\\3-grams:\n-0.5\tb a <unk>\n\\end"), plain + 4.25 - 0.5},
		"word that starts with hash": {edited("1=5", "1=7", "-3\tb\n", "-3\tb\n-1\t#\n-1\t\\end\\\n"), plain},
	} {
		m, err := convert(t, c.arpa)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := m.ScoreSentence(ids(m, strings.Fields("a b a z"))); !oracle.Near(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestBadARPANamesLineAndCause(t *testing.T) {
	var orders strings.Builder
	for _, order := range strings.Fields("3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21") {
		orders.WriteString("ngram " + order + "=0\n")
	}
	for arpa, want := range map[string]string{
		"":            `ends before \data\`,
		"some text\n": `:1: expected \data\`,
		"mmap lm http://kheafield.com/code format version 5\n\x00": "neither compressed nor through a pipe",
		"\niARPA\n\n" + plainARPA:                                  "compile-lm",
		"blmt 3 10 20 30\n\x00":                                    "compile-lm",
		edited("ngram 2", "ngram 3"):                               `:3: expected "ngram 2=COUNT"`,
		edited("2=2\n", "2=2\n"+orders.String()):                   ":22: the order is above the limit of 20",
		edited("2=2", "2=99999999999"):                             ":16: the header promises 99999999999 2-grams, but 2",
		edited("-2\t", "-2,5\t"):                                   ":9: the log probability \"-2,5\" is not a number",
		edited("-2\t", "0.5\t"):                                    ":9: the log probability 0.5 is above 0",
		edited("-0.25", "nan"):                                     ":9: the back-off \"nan\"",
		edited("\tb\n", "\ta\n"):                                   ":10: the word \"a\" is listed twice",
		edited("a b", "<s> a"):                                     ":14: the n-gram is listed twice",
		edited("a b", "a c"):                                       ":14: the word \"c\" is not among the 1-grams",
		edited("a b", "a"):                                         ":14: expected a log probability, 2 words",
		edited("</s>", "c"):                                        "lack </s>",
		edited(`\end\`, ""):                                        `ends before \end\`,
		plainARPA + plainARPA:                                      `:17: text follows \end\`,
	} {
		_, err := convert(t, arpa)
		check.Fails(t, err, "lm.arpa", want)
	}
}

func TestWrongChecksumOfACompressedFileIsAnError(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(plainARPA + strings.Repeat("\n", 1<<18)))
	check.OK(t, errors.Join(err, w.Close()))
	packed.Bytes()[packed.Len()-8]++
	_, err = convert(t, packed.String())
	check.Fails(t, err, "checksum")
}

func FuzzARPA(f *testing.F) {
	f.Add(plainARPA)
	f.Add(edited("2=2\n", "2=2\nngram 3=1\n", `\end`, "\\3-grams:\n-0.5\tb a <unk>\n\\end"))
	f.Fuzz(func(t *testing.T, arpa string) {
		m, err := convert(t, arpa)
		if err != nil {
			check.Fails(t, err, "lm.arpa")
		} else if score := m.ScoreSentence(ids(m, strings.Fields(arpa))); math.IsNaN(score) {
			t.Errorf("the score is %v", score)
		}
	})
}
