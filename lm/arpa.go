package lm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/lm/internal/kenlm"
)

const (
	// impossibleLogProb stands for -inf, as it does in SRILM's own files.
	impossibleLogProb = -99
	// A score beyond largestScore counts as infinite, since a sum of a few would be.
	largestScore = 1e30
	// roundingSlack is how far above 0 an estimator's rounding can put a log probability.
	roundingSlack = 1e-3
)

func finite(logProb float32) float32 {
	if logProb < -largestScore {
		return impossibleLogProb
	}
	return logProb
}

// ReadARPA reads the ARPA file at path, which may be compressed.
func ReadARPA(ctx context.Context, path string) (*Builder, error) { return readARPA(ctx, path, nil) }

func readARPA(ctx context.Context, path string, unknown *flatUnknown) (*Builder, error) {
	lines, err := textio.OpenLines(path)
	if err != nil {
		return nil, err
	}
	defer lines.Close()
	r := arpaReader{lines: lines, unknown: unknown}
	if err := r.read(ctx); err != nil {
		return nil, cmp.Or(lines.Err(), err)
	}
	return r.queue.builder, nil
}

type arpaReader struct {
	lines   *textio.Lines
	fields  [][]byte // of the current line, which is not blank; none at the end of the file
	counts  []int
	ids     flat.Table // from the wordKey of a word to its id, plus 1
	queue   queue
	unknown *flatUnknown

	// The words of the current n-gram.
	keys  [MaxOrder]uint64
	words [MaxOrder]Word
}

func (r *arpaReader) next() {
	for r.fields = r.fields[:0]; len(r.fields) == 0 && r.lines.Next(); {
		r.fields = textio.AppendFields(r.fields, r.lines.Bytes())
	}
}

func (r *arpaReader) expect(marker string) error {
	if len(r.fields) == 0 {
		return r.lines.Errorf("the file ends before %s", marker)
	}
	if len(r.fields) > 1 || string(r.fields[0]) != marker {
		return r.lines.Errorf("expected %s, as in an ARPA file, not %.40q", marker, r.lines.Bytes())
	}
	r.next()
	return nil
}

func (r *arpaReader) read(ctx context.Context) error {
	if err := r.readHeader(); err != nil {
		return err
	}
	for order := 1; order <= len(r.counts); order++ {
		if err := r.unknown.addTo(&r.queue, order); err != nil {
			return err
		}
		if r.counts[order-1] == 0 && order > 1 && len(r.fields) == 1 && string(r.fields[0]) == `\end\` {
			continue
		}
		if err := r.expect(fmt.Sprintf(`\%d-grams:`, order)); err != nil {
			return err
		}
		if err := r.readSection(ctx, order); err != nil {
			return err
		}
	}
	if err := r.expect(`\end\`); err != nil {
		return err
	}
	if len(r.fields) > 0 {
		return r.lines.Errorf(`text follows \end\; is this two models in one file?`)
	}
	return r.lines.Err() // a compressed file's checksum comes last
}

// skipPreamble passes over any text before \data\, unless it shows that the file is of another kind.
func (r *arpaReader) skipPreamble() error {
	for r.next(); len(r.fields) != 1 || string(r.fields[0]) != `\data\`; r.next() {
		line := string(bytes.TrimSpace(r.lines.Bytes()))
		switch {
		case r.lines.Number() == 0:
			return r.expect(`\data\`)
		case len(r.fields) == 0:
			cause := errors.New(`expected \data\ here or further on, as in an ARPA file; nor is this a binary language model of Stele or KenLM`)
			return &textio.Error{File: r.lines.Name(), Line: 1, Cause: cause}
		case strings.HasPrefix(line, kenlm.Magic):
			return r.lines.Errorf("this is a KenLM binary file, which must be given as a plain file, neither compressed nor through a pipe")
		case line == "iARPA" || r.lines.Number() == 1 && slices.Contains([]string{"qARPA", "blmt", "blmtI", "Qblmt", "QblmtI"}, string(r.fields[0])):
			return r.lines.Errorf("this is IRSTLM's %s format; make an ARPA file of it with IRSTLM's compile-lm --text=yes", r.fields[0])
		}
	}
	r.next()
	return nil
}

func (r *arpaReader) readHeader() error {
	if err := r.skipPreamble(); err != nil {
		return err
	}
	for ; len(r.fields) > 0 && string(r.fields[0]) == "ngram"; r.next() {
		order := len(r.counts) + 1
		text, ok := strings.CutPrefix(string(bytes.Join(r.fields[1:], nil)), fmt.Sprint(order, "="))
		count, err := strconv.Atoi(text)
		if !ok || err != nil || count < 0 {
			return r.lines.Errorf("expected \"ngram %d=COUNT\"", order)
		}
		if order > MaxOrder {
			return r.lines.Errorf("the order is above the limit of %d", MaxOrder)
		}
		r.counts = append(r.counts, count)
	}
	if len(r.counts) == 0 {
		return r.lines.Errorf("expected \"ngram 1=COUNT\"")
	}
	return nil
}

func (r *arpaReader) readSection(ctx context.Context, order int) error {
	var vocabulary []string
	var unigrams [][2]float32
	count := 0
	for ; len(r.fields) > 0 && r.fields[0][0] != '\\'; r.next() {
		count++
		if count%checkInterval == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		logProb, backoff, err := r.scores(order)
		if err != nil {
			return err
		}
		if order == 1 {
			id := r.ids.At(wordKey(r.fields[1]))
			if *id != 0 {
				return r.lines.Errorf("the word %q is listed twice", r.fields[1])
			}
			vocabulary, unigrams = append(vocabulary, string(r.fields[1])), append(unigrams, [2]float32{logProb, backoff})
			*id = int32(len(vocabulary))
			continue
		}
		if err := r.addNGram(r.fields[1:order+1], logProb, backoff); err != nil {
			return err
		}
	}
	if order > 1 {
		if err := r.queue.flush(); err != nil {
			return err
		}
	}
	if count != r.counts[order-1] {
		return r.lines.Errorf("the header promises %d %d-grams, but %d are listed", r.counts[order-1], order, count)
	}
	if order == 1 {
		return r.start(vocabulary, unigrams)
	}
	return nil
}

func (r *arpaReader) addNGram(words [][]byte, logProb, backoff float32) error {
	// With all keys at hand, the lookups wait for memory together.
	keys, ids := r.keys[:len(words)], r.words[:len(words)]
	for i, word := range words {
		keys[i] = wordKey(word)
	}
	for i, key := range keys {
		id := r.ids.Get(key)
		if id == 0 {
			return r.lines.Errorf("the word %q is not among the 1-grams", words[i])
		}
		ids[i] = Word(id - 1)
	}
	r.unknown.note(ids, backoff)
	return r.queue.add(r.lines.Number(), ids, logProb, backoff)
}

func (r *arpaReader) start(vocabulary []string, unigrams [][2]float32) error {
	for _, marker := range [...]string{BeginName, EndName} {
		if !slices.Contains(vocabulary, marker) {
			return r.lines.Errorf("the 1-grams lack %s", marker)
		}
	}
	if id := slices.Index(vocabulary, "<UNK>"); id >= 0 && !slices.Contains(vocabulary, UnknownName) {
		vocabulary[id] = UnknownName
	}
	if slices.Contains(vocabulary, UnknownName) {
		r.unknown = nil
	}
	r.queue = queue{builder: NewBuilder(vocabulary, r.counts), blame: func(line int, err error) error {
		return &textio.Error{File: r.lines.Name(), Line: line, Cause: err}
	}}
	for id, scores := range unigrams {
		r.unknown.note([]Word{Word(id)}, scores[1])
		if err := r.queue.builder.Add([]Word{Word(id)}, scores[0], scores[1]); err != nil {
			return r.lines.Errorf("%w", err)
		}
	}
	return nil
}

func (r *arpaReader) scores(order int) (logProb, backoff float32, err error) {
	if len(r.fields) != order+1 && len(r.fields) != order+2 {
		return 0, 0, r.lines.Errorf("expected a log probability, %d words and perhaps a back-off, not %d fields", order, len(r.fields))
	}
	value, err := parseScore(r.fields[0])
	if err != nil || math.IsNaN(value) {
		return 0, 0, r.lines.Errorf("the log probability %q is not a number", r.fields[0])
	}
	if value > roundingSlack {
		return 0, 0, r.lines.Errorf("the log probability %v is above 0", float32(value))
	}
	logProb = finite(float32(min(value, 0)))
	if len(r.fields) == order+1 {
		return logProb, 0, nil
	}
	value, err = parseScore(r.fields[order+1])
	if err != nil || math.IsNaN(value) || math.Abs(value) > largestScore {
		return 0, 0, r.lines.Errorf("the back-off %q is not a finite number", r.fields[order+1])
	}
	return logProb, float32(value), nil
}
