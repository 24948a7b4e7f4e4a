package lm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/atomicfile"
	"github.com/stele-mt/stele/lm/internal/kenlm"
)

// checkInterval is how many n-grams pass between looks at a context.
const checkInterval = 1 << 16

// Use calls use with the model at path, and then closes it. A file that is not
// in Stele's binary form is first converted, in the folder for temporary files.
func Use(ctx context.Context, path string, use func(*Model) error) error {
	if !binfmt.IsContainer(path) {
		file, err := atomicfile.Create(os.TempDir())
		if err != nil {
			return fmt.Errorf("converting %s: %w", path, err)
		}
		defer file.Discard()
		if err := Convert(ctx, path, file, false); err != nil {
			return err
		}
		path = file.Name()
		debug.FreeOSMemory() // so that the converted file is not mapped on top of its draft
	}
	model, err := Open(path)
	if err != nil {
		return err
	}
	err = binfmt.Guard(func() error { return use(model) })
	if damage := model.Err(); damage != nil {
		err = damage // which may well be the cause of any other error
	}
	return errors.Join(err, model.Close())
}

// Convert writes the model at path in the form that Open maps. The file is ARPA
// text, or a binary file of KenLM or Stele. Scores stay exact unless quantize is
// set; those of KenLM's probing files always do.
func Convert(ctx context.Context, path string, out io.Writer, quantize bool) error {
	switch {
	case binfmt.IsContainer(path):
		return Use(ctx, path, func(m *Model) error { return m.convert(ctx, path, out, quantize) })
	case kenlm.Is(path):
		return convertKenLM(ctx, path, out, quantize)
	}
	builder, err := ReadARPA(ctx, path)
	if err != nil {
		return err
	}
	builder.Quantize = quantize
	return builder.Write(out)
}

func convertKenLM(ctx context.Context, path string, out io.Writer, quantize bool) error {
	file, err := kenlm.Open(path, MaxOrder)
	if err != nil {
		return err
	}
	defer file.Close()
	if file.IsProbing() {
		return writeProbing(ctx, file, out)
	}
	q := queue{builder: builderOver(file.Words, file.Counts, Word(file.Begin), Word(file.End), kenlm.Unknown)}
	q.builder.hashedWords, q.builder.Quantize = file.HashedWords, quantize
	var words []Word
	err = file.EachNGram(ctx, func(ids []uint32, logProb, backoff float32) error {
		words = words[:0]
		for _, id := range ids {
			words = append(words, Word(id))
		}
		return q.add(0, words, finite(logProb), backoff)
	})
	if err == nil {
		err = q.flush()
	}
	if err != nil {
		return err
	}
	return q.builder.Write(out)
}

// convert writes the model, which is open from path, in the current format.
func (m *Model) convert(ctx context.Context, path string, out io.Writer, quantize bool) error {
	if err := m.Verify(); err != nil {
		return err
	}
	old, isOld := m.other.(version1)
	if !isOld && (m.other != nil || !quantize) {
		return copyFile(out, path)
	}
	vocabulary := make([]string, m.counts[0])
	for word := range vocabulary {
		vocabulary[word] = m.vocabulary.Name(int32(word))
	}
	b := builderOver(vocabulary, m.counts, m.Begin, m.End, m.Unknown)
	b.hashedWords, b.Quantize = m.hashedWords, quantize
	if isOld {
		if err := old.addTo(ctx, b); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return b.Write(out)
	}
	b.counts, b.tables, b.current = m.counts, m.tables, m.Order()
	for word := range b.unigrams {
		b.unigrams[word] = m.unigram(Word(word))
	}
	return b.Write(out)
}

func copyFile(out io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, file)
	return errors.Join(err, file.Close())
}
