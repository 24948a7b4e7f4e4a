package align

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/train/corpus"
)

func newText() *corpus.Parallel {
	return &corpus.Parallel{Source: corpus.NewText(), Target: corpus.NewText()}
}

// cipher returns pairs translated word for word with one swap of neighbours, and their true links.
func cipher(seed uint64, pairs, vocabulary int) (*corpus.Parallel, [][]corpus.Link) {
	random, text := rand.New(rand.NewPCG(seed, 0)), newText()
	var truth [][]corpus.Link
	for range pairs {
		n := 3 + random.IntN(12)
		source, target, links := make([]string, n), make([]string, n), make([]corpus.Link, n)
		for i := range links {
			links[i] = corpus.Link{Source: uint16(i), Target: uint16(i)}
		}
		swap := random.IntN(n - 1)
		links[swap].Target, links[swap+1].Target = links[swap+1].Target, links[swap].Target
		for _, link := range links {
			word := random.IntN(vocabulary)
			source[link.Source], target[link.Target] = fmt.Sprint("s", word), fmt.Sprint("t", word)
		}
		text.Source.Add(source)
		text.Target.Add(target)
		truth = append(truth, links)
	}
	return text, truth
}

// errorRate is the alignment error rate of Och and Ney, in per cent, on the first len(sure) pairs.
func errorRate(found, sure, possible [][]corpus.Link) float64 {
	hits, total := 0, 0
	for i := range sure {
		total += len(found[i]) + len(sure[i])
		for _, link := range found[i] {
			for _, gold := range [][]corpus.Link{sure[i], possible[i]} {
				if slices.Contains(gold, link) {
					hits++
				}
			}
		}
	}
	return 100 - 100*float64(hits)/float64(total)
}

func saved(m *Model) []byte {
	var file bytes.Buffer
	return check.Must(&file, m.Write(&file)).Bytes()
}

func TestSavedModelAlignsOldAndNewText(t *testing.T) {
	for _, vocabulary := range []int{26, 500} { // as in characters, and as in words
		for _, hmmIterations := range []int{0, 3} {
			options := DefaultOptions()
			options.HMMIterations = hmmIterations
			text, _ := cipher(1, 1000, vocabulary)
			model := check.Must(Train(t.Context(), text, options))
			loaded := check.Must(Read(testdir.Write(t, "aligner", string(saved(model)))))
			if !slices.EqualFunc(check.Must(model.Align(t.Context(), text, options)), check.Must(loaded.Align(t.Context(), text, options)), slices.Equal) {
				t.Error("the saved model gives other links")
			}
			unseen, truth := cipher(2, 200, vocabulary)
			if rate := errorRate(check.Must(loaded.Align(t.Context(), unseen, options)), truth, truth); rate > 4 {
				t.Errorf("%d words, %d HMM iterations: %.1f%% errors on new text", vocabulary, hmmIterations, rate)
			}
		}
	}
}

func TestUnknownNamesAlignByTheirSpelling(t *testing.T) {
	text, _ := cipher(1, 3000, 3000)
	unseen := newText()
	unseen.Source.Add(textio.Fields("s1 Kyōto Oslo s2"))
	unseen.Target.Add(textio.Fields("t1 oslo kyo\u0304to t2"))
	links := check.Must(check.Must(Train(t.Context(), text, DefaultOptions())).Align(t.Context(), unseen, DefaultOptions()))
	if got := fmt.Sprint(links); got != "[[{0 0} {1 2} {2 1} {3 3}]]" {
		t.Errorf("got %s", got)
	}
}

func TestThreadsAndMemoryDoNotMatter(t *testing.T) {
	text, _ := cipher(1, 600, 300)
	options := DefaultOptions()
	options.Threads = 1
	one := check.Must(train(t.Context(), text, options, 5000))
	links := check.Must(one.Align(t.Context(), text, options))
	options.Threads, options.TempDir = 7, t.TempDir()
	for memory, cells := range map[int64]int{0: maxBlockCells, 1: 20_000, 400_000: 3000} {
		options.Memory = memory
		many := check.Must(train(t.Context(), text, options, cells))
		if !bytes.Equal(saved(one), saved(many)) || !slices.EqualFunc(links, check.Must(many.Align(t.Context(), text, options)), slices.Equal) {
			t.Errorf("1 thread differs from 7 with %d bytes", memory)
		}
	}
	options.Memory, options.TempDir = 1, filepath.Join(options.TempDir, "missing")
	if _, err := Train(t.Context(), text, options); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v with no folder to spill to", err)
	}
}

func TestLimitsOfLength(t *testing.T) {
	text, _ := cipher(1, 100, 20)
	for _, lengths := range [][2]int{{0, 2}, {2, 0}, {corpus.MaxWords + 1, 2}, {1, corpus.MaxWords}, {corpus.MaxWords, 1}, {1, 1}} {
		text.Source.Add(slices.Repeat([]string{"s1"}, lengths[0]))
		text.Target.Add(slices.Repeat([]string{"t1"}, lengths[1]))
	}
	var progress []float64
	options := DefaultOptions()
	options.Progress = func(done float64) { progress = append(progress, done) }
	model := check.Must(Train(t.Context(), text, options))
	if !slices.IsSorted(progress) || progress[len(progress)-1] != 1 {
		t.Errorf("progress was %v", progress)
	}
	links := check.Must(model.Align(t.Context(), text, options))[100:]
	if got := text.Tally(); got.Empty != 2 || got.TooLong != 1 || len(slices.Concat(links[:3]...)) != 0 || len(links[5]) != 1 {
		t.Errorf("skipped %+v, with links %v and %v", got, links[:3], links[5])
	}
}

func TestRefusals(t *testing.T) {
	if _, err := Train(t.Context(), newText(), DefaultOptions()); err == nil {
		t.Error("trained on nothing")
	}
	text, _ := cipher(1, 10, 10)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Train(ctx, text, DefaultOptions()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
	file := saved(check.Must(Train(t.Context(), text, DefaultOptions())))
	file[bytes.Index(file, []byte("Linked"))+10] ^= 1
	if _, err := Read(testdir.Write(t, "aligner", string(file))); err == nil {
		t.Error("read a damaged model")
	}
}

func TestErrorRateOnHansards(t *testing.T) {
	const extraPairs = 10_000
	read := func(set, file string) []string { return check.Must(textio.ReadLines(testdir.Data(t, set, file))) }
	text := newText()
	for language, side := range map[string]*corpus.Text{"fr": text.Source, "en": text.Target} {
		for _, line := range append(read("hansards-gold", "test."+language), read("europarl-fr-en", "train."+language)[:extraPairs]...) {
			side.Add(textio.Fields(line))
		}
	}
	gold := read("hansards-gold", "test.align")
	sure, possible := make([][]corpus.Link, len(gold)), make([][]corpus.Link, len(gold))
	for i, line := range gold {
		for _, field := range textio.Fields(line) {
			var link corpus.Link
			check.Must(fmt.Sscanf(strings.Replace(field, "?", "-", 1), "%d-%d", &link.Source, &link.Target))
			if possible[i] = append(possible[i], link); strings.Contains(field, "-") {
				sure[i] = append(sure[i], link)
			}
		}
	}
	options := DefaultOptions()
	for iterations, most := range map[int]float64{0: 19, options.HMMIterations: 14} {
		options.HMMIterations = iterations
		rate := errorRate(check.Must(check.Must(Train(t.Context(), text, options)).Align(t.Context(), text, options)), sure, possible)
		t.Logf("%d HMM iterations: %.2f%%", iterations, rate)
		if rate > most {
			t.Errorf("want at most %v%%", most)
		}
	}
}

func BenchmarkTrain(b *testing.B) {
	text, _ := cipher(1, 20_000, 5000)
	for b.Loop() {
		check.Must(Train(b.Context(), text, DefaultOptions()))
	}
}
