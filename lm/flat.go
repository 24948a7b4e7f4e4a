package lm

import (
	"context"
	"io"
	"slices"
)

// ConvertFlatUnknown is Convert for an ARPA file, as BerkeleyLM reads one. If the file
// lists no <unk>, an unknown word scores -100 after any context, with no back-off added.
// The model gets an n-gram that says so for each context with a back-off, so it scores as fast as any.
func ConvertFlatUnknown(ctx context.Context, path string, out io.Writer, quantize bool) error {
	builder, err := readARPA(ctx, path, new(flatUnknown))
	if err != nil {
		return err
	}
	builder.Quantize = quantize
	return builder.Write(out)
}

// flatUnknown holds the n-grams of one order that have a back-off, end to end. A nil one does nothing.
type flatUnknown struct{ contexts []Word }

func (f *flatUnknown) note(words []Word, backoff float32) {
	if f != nil && backoff != 0 {
		f.contexts = append(f.contexts, words...)
	}
}

// addTo starts the given order, with an unknown word after each context of the order below.
func (f *flatUnknown) addTo(q *queue, order int) error {
	if f == nil || order == 1 {
		return nil
	}
	var words []Word
	for context := range slices.Chunk(f.contexts, order-1) {
		words = append(append(words[:0], context...), q.builder.unknown)
		if err := q.add(0, words, absentLogProb, 0); err != nil {
			return err
		}
	}
	f.contexts = f.contexts[:0]
	return q.flush()
}
