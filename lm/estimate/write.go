package estimate

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/lm"
)

// WriteFile replaces the file at path with the model: as ARPA if the name ends
// in .arpa, .arpa.gz or .arpa.zst, and otherwise in binary form.
func (m *Model) WriteFile(ctx context.Context, path string) error {
	write, err := writerFor(path)
	if err != nil {
		return err
	}
	return textio.WriteFile(path, func(w *bufio.Writer) error { return write(m, ctx, w) })
}

// CheckName reports whether WriteFile accepts the name of a file.
func CheckName(path string) error {
	_, err := writerFor(path)
	return err
}

func writerFor(path string) (func(*Model, context.Context, io.Writer) error, error) {
	plain := strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".zst")
	switch {
	case strings.HasSuffix(plain, ".arpa"):
		return (*Model).WriteARPA, nil
	case plain != path:
		return nil, fmt.Errorf("%s: a binary model is mapped, and so cannot be compressed; end the name in .arpa.gz or .arpa.zst for ARPA", path)
	}
	return (*Model).WriteBinary, nil
}

// scores returns the logarithms of an n-gram's probability and back-off.
func (l *level) scores(ngram int) (logProb, backoff float32) {
	if l.backoff != nil && l.backoff[ngram] != 0 {
		backoff = float32(math.Log10(float64(l.backoff[ngram])))
	}
	return float32(min(math.Log10(float64(l.probability[ngram])), 0)), backoff
}

// spell fills words with those of an n-gram of order len(words).
func (m *Model) spell(words []lm.Word, ngram uint32) {
	for i := len(words) - 1; i >= 0; i-- {
		words[i], ngram = lm.Word(m.levels[i].last[ngram]), m.levels[i].context[ngram]
	}
}

// places returns where each n-gram stands once the pruned ones are gone.
func (l *level) places() []uint32 {
	places := make([]uint32, len(l.probability))
	var kept uint32
	for ngram, probability := range l.probability {
		if places[ngram] = kept; probability != 0 {
			kept++
		}
	}
	return places
}

// WriteBinary writes the form that lm.Open maps.
func (m *Model) WriteBinary(ctx context.Context, w io.Writer) error {
	var vocabulary []string
	for word, probability := range m.levels[0].probability {
		if probability != 0 {
			vocabulary = append(vocabulary, m.vocabulary[word])
		}
	}
	var counts []int
	for _, order := range m.Orders {
		counts = append(counts, order.NGrams)
	}
	builder, ids := lm.NewBuilder(vocabulary, counts), m.levels[0].places()
	for i, l := range m.levels {
		var shorter []uint32
		if i > 0 {
			shorter = m.levels[i-1].places()
		}
		for ngram, probability := range l.probability {
			if probability == 0 {
				continue
			}
			word := lm.Word(ids[l.last[ngram]])
			logProb, backoff := l.scores(ngram)
			var err error
			if i == 0 {
				err = builder.Add([]lm.Word{word}, logProb, backoff)
			} else {
				err = builder.Extend(i+1, shorter[l.context[ngram]], shorter[l.suffix[ngram]], word, logProb, backoff)
			}
			if err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return builder.Write(w)
}

// WriteARPA writes the model as text, with numbers that read back exactly.
func (m *Model) WriteARPA(ctx context.Context, w io.Writer) error {
	header := "\\data\\\n"
	for i, order := range m.Orders {
		header += fmt.Sprintf("ngram %d=%d\n", i+1, order.NGrams)
	}
	if _, err := io.WriteString(w, header); err != nil {
		return err
	}
	for order := 1; order <= len(m.levels); order++ {
		if _, err := fmt.Fprintf(w, "\n\\%d-grams:\n", order); err != nil {
			return err
		}
		if err := m.writeSection(ctx, w, order); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, "\n\\end\\\n")
	return err
}

func (m *Model) writeSection(ctx context.Context, w io.Writer, order int) error {
	const window = 2
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	size := len(m.levels[order-1].last)
	return parallel.OrderedFor(ctx, m.threads, window, (size+blockSize-1)/blockSize,
		func(_, block int) (*[]byte, error) {
			buffer, from := buffers.Get().(*[]byte), block*blockSize
			*buffer = m.appendEntries((*buffer)[:0], order, from, min(from+blockSize, size))
			return buffer, nil
		},
		func(buffer *[]byte) error {
			defer buffers.Put(buffer)
			_, err := w.Write(*buffer)
			return err
		})
}

func (m *Model) appendEntries(text []byte, order, from, to int) []byte {
	l := m.levels[order-1]
	words := make([]lm.Word, order)
	for ngram := from; ngram < to; ngram++ {
		if l.probability[ngram] == 0 {
			continue
		}
		logProb, backoff := l.scores(ngram)
		text = strconv.AppendFloat(text, float64(logProb), 'f', -1, 32)
		m.spell(words, uint32(ngram))
		separator := byte('\t')
		for _, word := range words {
			text, separator = append(append(text, separator), m.vocabulary[word]...), ' '
		}
		if backoff != 0 {
			text = strconv.AppendFloat(append(text, '\t'), float64(backoff), 'f', -1, 32)
		}
		text = append(text, '\n')
	}
	return text
}
