package estimate

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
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

// IsARPA reports whether WriteFile writes ARPA under the given name.
func IsARPA(path string) bool { return strings.HasSuffix(plainName(path), ".arpa") }

func plainName(path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".zst")
}

func writerFor(path string) (func(*Model, context.Context, io.Writer) error, error) {
	switch {
	case IsARPA(path):
		return (*Model).WriteARPA, nil
	case plainName(path) != path:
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

// WriteBinary writes the form that lm.Open maps.
func (m *Model) WriteBinary(ctx context.Context, w io.Writer) error {
	var counts []int
	for _, order := range m.Orders {
		counts = append(counts, order.NGrams)
	}
	builder := lm.NewBuilder(m.vocabulary, counts)
	builder.Quantize = m.quantize
	for word := range m.vocabulary {
		logProb, backoff := m.levels[0].scores(word)
		if err := builder.Add([]lm.Word{lm.Word(word)}, logProb, backoff); err != nil {
			return err
		}
	}
	for order := 2; order <= len(m.levels); order++ {
		l, starts := &m.levels[order-1], m.levels[order-2].starts
		var context uint32
		for ngram, word := range l.last {
			for starts[context+1] <= uint32(ngram) {
				context++
			}
			if ngram%blockSize == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			logProb, backoff := l.scores(ngram)
			if err := builder.Extend(order, context, l.suffix[ngram], lm.Word(word), logProb, backoff); err != nil {
				return err
			}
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
	// path holds the n-gram's place, and those of its prefixes. They only move forward.
	path := make([]int, order)
	path[order-1] = from
	for i := order - 2; i >= 0; i-- {
		after, _ := slices.BinarySearch(m.levels[i].starts, uint32(path[i+1]+1))
		path[i] = after - 1
	}
	for ; path[order-1] < to; path[order-1]++ {
		for i := order - 2; i >= 0; i-- {
			for int(m.levels[i].starts[path[i]+1]) <= path[i+1] {
				path[i]++
			}
		}
		logProb, backoff := m.levels[order-1].scores(path[order-1])
		text = strconv.AppendFloat(text, float64(logProb), 'f', -1, 32)
		separator := byte('\t')
		for i, prefix := range path {
			text, separator = append(append(text, separator), m.vocabulary[m.levels[i].last[prefix]]...), ' '
		}
		if backoff != 0 {
			text = strconv.AppendFloat(append(text, '\t'), float64(backoff), 'f', -1, 32)
		}
		text = append(text, '\n')
	}
	return text
}
