package lm_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/lm"
)

const (
	fixtureARPA     = "testdata/kenlm/lm.arpa"
	fixtureVersion1 = "testdata/version1.stele"
)

func kenLMFixture(name string) string { return filepath.Join("testdata", "kenlm", name+".klm") }

// queryScores returns what KenLM's query gives for the fixtures' text, by file.
func queryScores() map[string][]float64 {
	scores := map[string][]float64{}
	for _, line := range check.Must(textio.ReadLines("testdata/kenlm/scores")) {
		fields := strings.Fields(line)
		for _, score := range fields[1:] {
			scores[fields[0]] = append(scores[fields[0]], check.Must(strconv.ParseFloat(score, 64)))
		}
	}
	return scores
}

func fixtureText() []string { return check.Must(textio.ReadLines("testdata/kenlm/text")) }

func converted(t testing.TB, path string, quantize bool) []byte {
	t.Helper()
	var file bytes.Buffer
	check.OK(t, lm.Convert(t.Context(), path, &file, quantize))
	return file.Bytes()
}

// scoreEachWay returns a sentence's score as a whole, word by word, and under some random bracketings.
func scoreEachWay(m *lm.Model, sentence string) []float64 {
	words := ids(m, strings.Fields(sentence))
	scores := []float64{m.ScoreSentence(words), tallyWordByWord(m, words).LogProb}
	j := joining{
		Rand: rand.New(rand.NewPCG(1, 1)), Joiner: lm.NewJoiner([]*lm.Model{m}, []float32{1}),
		words: [][]lm.Word{slices.Concat([]lm.Word{m.Begin}, words, []lm.Word{m.End})},
	}
	for range 10 {
		_, score := j.span(0, len(words)+2)
		scores = append(scores, score)
	}
	return scores
}

func checkScores(t *testing.T, path string, want []float64) {
	t.Helper()
	check.OK(t, lm.Use(t.Context(), path, func(m *lm.Model) error {
		for i, sentence := range fixtureText() {
			for _, got := range scoreEachWay(m, sentence) {
				if !oracle.Near(got, want[i]) {
					t.Fatalf("%s, %q: got %v, want %v", path, sentence, got, want[i])
				}
			}
		}
		return nil
	}))
}

func TestKenLMFilesScoreAsQueryDoes(t *testing.T) {
	scores := queryScores()
	for _, path := range check.Must(filepath.Glob(kenLMFixture("*"))) {
		name, order := strings.TrimSuffix(filepath.Base(path), ".klm"), 4
		if strings.HasSuffix(name, "bigram") {
			order = 2
		}
		checkScores(t, path, scores[name])
		if got := check.Must(lm.Describe(path)); got.Order != order {
			t.Errorf("%s is described as %v", path, got)
		}
	}
	checkScores(t, fixtureARPA, scores["probing"])
}

func TestVersion1ScoresTheSameDirectlyAndConverted(t *testing.T) {
	want := queryScores()["probing"]
	checkScores(t, fixtureVersion1, want)
	current := converted(t, fixtureVersion1, false)
	checkScores(t, testdir.Write(t, "lm", string(current)), want)
	if old := check.Must(os.ReadFile(fixtureVersion1)); len(current) >= len(old) {
		t.Errorf("%d bytes became %d", len(old), len(current))
	}
}

func TestQuantizedScoresStayWithinTheirStep(t *testing.T) {
	exact := testdir.Write(t, "lm", string(converted(t, fixtureARPA, false)))
	want := queryScores()["probing"]
	for _, source := range []string{fixtureARPA, fixtureVersion1, exact, kenLMFixture("trie")} {
		moved := false
		check.OK(t, lm.Use(t.Context(), testdir.Write(t, "lm", string(converted(t, source, true))), func(m *lm.Model) error {
			for i, sentence := range fixtureText() {
				// Each word adds at most three scores that are not those of unigrams.
				bound := float64(len(strings.Fields(sentence))+1) * 3 * lm.QuantizationStep / 2
				scores := scoreEachWay(m, sentence)
				if math.Abs(scores[0]-want[i]) > bound || !oracle.Near(slices.Min(scores), slices.Max(scores)) {
					t.Errorf("%s, %q: got %v, want about %v", source, sentence, scores, want[i])
				}
				moved = moved || !oracle.Near(scores[0], want[i])
			}
			return nil
		}))
		if !moved {
			t.Errorf("%s was not quantised", source)
		}
	}
}

func TestDamageNeverChangesAScoreSilently(t *testing.T) {
	text := fixtureText()
	scoreAll := func(m *lm.Model) (scores []float64) {
		for _, sentence := range text[:6] {
			scores = append(scores, scoreEachWay(m, sentence)[:3]...)
		}
		return scores
	}
	// Opening reads a few blocks, so the tables must fill many more.
	r, words := rand.New(rand.NewPCG(1, 1)), strings.Fields(strings.Join(text, " "))
	sentences := [][]string{words}
	for range 20 {
		words = slices.Clone(words)
		r.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		sentences = append(sentences, words)
	}
	slow := oracle.RandomLM(r, 6, sentences)
	for name, file := range map[string][]byte{
		"tables":    converted(t, testdir.Write(t, "lm.arpa", slow.ARPA()), false),
		"probing":   converted(t, kenLMFixture("probing-rest"), false),
		"version 1": check.Must(os.ReadFile(fixtureVersion1)),
	} {
		intact := check.Must(lm.OpenLazily(testdir.Write(t, "lm", string(file))))
		want := scoreAll(intact)
		check.OK(t, errors.Join(intact.Err(), intact.Close()))
		lateReports := 0
		for at := 64; at+512 < len(file); at += len(file) / 12 {
			damaged := slices.Clone(file)
			copy(damaged[at:], bytes.Repeat([]byte{0xbe}, 512))
			path := testdir.Write(t, "lm", string(damaged))
			if _, err := lm.Open(path); !errors.Is(err, binfmt.ErrDamaged) {
				t.Fatalf("%s, byte %d: opening a small file gives %v", name, at, err)
			}
			m, err := lm.OpenLazily(path)
			if err != nil {
				continue
			}
			if got := scoreAll(m); m.Err() != nil {
				lateReports++
			} else if !slices.Equal(got, want) {
				t.Errorf("%s, byte %d: the scores changed, and no damage was reported", name, at)
			}
			check.OK(t, m.Close())
		}
		if lateReports == 0 {
			t.Errorf("%s: no damage was found by a lookup in %d bytes", name, len(file))
		}
	}
}

func TestBadKenLMFileNamesItsCause(t *testing.T) {
	cut := func(size int) func([]byte) []byte {
		return func(file []byte) []byte { return file[:(size+len(file))%len(file)] }
	}
	set := func(at int, text string) func([]byte) []byte {
		return func(file []byte) []byte {
			copy(file[(at+len(file))%len(file):], text)
			return file
		}
	}
	const vocabularyAt = 144
	unigramsOfTrie := func(offset int, text string) func([]byte) []byte {
		return func(file []byte) []byte {
			return set(vocabularyAt+8+8*int(binary.LittleEndian.Uint64(file[108:]))+offset, text)(file)
		}
	}
	for _, c := range []struct {
		fixture string
		edit    func([]byte) []byte
		want    string
	}{
		{"probing", set(34, "incomplete\n"), "build_binary did not finish"},
		{"probing", set(49, "4"), `format version "4"`},
		{"probing", set(50, "\r\n"), "line ends were changed"},
		{"probing", set(60, "\x3f\x80\x00\x00"), "big-endian"},
		{"probing", set(88, "\x30"), "order 48"},
		{"probing", set(92, "\x00\x00\x00\x00"), "multiplier"},
		{"probing", set(96, "\x09"), "unknown model type 9"},
		{"probing", set(104, "\x03"), "version 3 of its data structure"},
		{"probing", set(123, "\x01"), "too large"},
		{"probing", cut(60), "cut short"},
		{"probing", cut(3000), "cut short"},
		{"probing", cut(-9), "list of words ends"},
		{"probing", set(-3, "#"), "does not match its hash"},
		{"probing", set(2000, strings.Repeat("\x01", 400)), "out of place"},
		{"probing-wordless", set(-600, strings.Repeat("\x00", 600)), "damaged"},
		{"trie", cut(3000), "cut short"},
		{"trie", set(vocabularyAt, "\x03"), "number of words"},
		{"trie", set(vocabularyAt+23, "\xff"), "vocabulary is out of order"},
		{"trie", unigramsOfTrie(16, "\xff\xff\xff\xff"), "not a number"},
		{"trie", unigramsOfTrie(16+10, "\x01"), "pointer to its 2-grams"},
		{"trie", set(2000, strings.Repeat("\xff", 100)), "damaged"},
		{"trie-quantized", unigramsOfTrie(0, "\x01"), "version 1 of quantisation"},
		{"trie-quantized", unigramsOfTrie(1, "\x40"), "64 and 3 bits"},
	} {
		path := testdir.Write(t, "lm.klm", string(c.edit(check.Must(os.ReadFile(kenLMFixture(c.fixture))))))
		check.Fails(t, lm.Use(t.Context(), path, func(*lm.Model) error { return nil }), "lm.klm", c.want)
	}
}

func FuzzKenLM(f *testing.F) {
	for _, path := range check.Must(filepath.Glob(kenLMFixture("*"))) {
		f.Add(check.Must(os.ReadFile(path)))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		err := lm.Use(t.Context(), testdir.Write(t, "lm.klm", string(file)), func(m *lm.Model) error {
			if scores := scoreEachWay(m, "the black cat sees a zebra ."); slices.ContainsFunc(scores, math.IsNaN) {
				t.Errorf("the scores are %v", scores)
			}
			return nil
		})
		if err != nil {
			check.Fails(t, err, "lm.klm")
		}
	})
}

// FuzzSections replaces one section, under checksums that are right.
func FuzzSections(f *testing.F) {
	names := strings.Fields("summary unigrams")
	for _, kind := range strings.Fields("logprobs backoffs tags entries") {
		names = append(names, kind+".2", kind+".3", kind+".4")
	}
	original := check.Must(lm.Open(testdir.Write(f, "lm", string(converted(f, fixtureARPA, true)))))
	f.Cleanup(func() { check.OK(f, original.Close()) })
	var words []string
	for id, list := int32(0), original.Strings("words"); int(id) < list.Len(); id++ {
		words = append(words, list.Name(id))
	}
	for i, name := range names {
		f.Add(uint8(i), original.Section(name).Copy())
		f.Add(uint8(i), bytes.Repeat([]byte{0xff}, int(original.Section(name).Size())))
	}
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		var file bytes.Buffer
		w := binfmt.NewWriter(&file, binfmt.Format{Kind: "lm", Version: 2})
		w.WriteStrings("words", words)
		for i, name := range names {
			w.Section(name)
			if i == int(which)%len(names) {
				w.Append(content)
			} else {
				w.Append(original.Section(name).Copy())
			}
		}
		check.Must(w.Finish())
		err := lm.Use(t.Context(), testdir.Write(t, "lm", file.String()), func(m *lm.Model) error {
			m.ScoreSentence(ids(m, words))
			tallyWordByWord(m, ids(m, words))
			lm.NewJoiner([]*lm.Model{m}, []float32{1}).Phrase([][]lm.Word{ids(m, strings.Fields(fixtureText()[0]))})
			return nil
		})
		if err != nil && !errors.Is(err, binfmt.ErrDamaged) {
			t.Error(err)
		}
	})
}
