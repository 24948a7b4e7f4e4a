package compile

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/trie"
)

// batchBits is about how much of a grammar one goroutine prints at a time.
const batchBits = 200_000

// sideBatch is some source sides, with their keys end to end.
type sideBatch struct {
	sides []grammar.Side
	keys  []trie.Symbol
	ends  []int
	bits  grammar.Offset
}

// sidePrinter prints the rules of a side, for one goroutine.
type sidePrinter func(side grammar.Side, key []trie.Symbol, text *bytes.Buffer) error

// printSides writes the text of the sides to keep in the order of their keys, and prints on several goroutines.
func printSides(ctx context.Context, out io.Writer, g *grammar.Grammar, keeps func([]trie.Symbol) bool, threads int, newPrinter func() sidePrinter) error {
	group, ctx := errgroup.WithContext(ctx)
	batches := make(chan *sideBatch)
	group.Go(func() error {
		defer close(batches)
		return binfmt.Guard(func() error { return sendSides(ctx, g, keeps, batches) })
	})
	printers := make([]sidePrinter, parallel.Threads(threads))
	texts := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	work := func(worker int, batch *sideBatch) (*bytes.Buffer, error) {
		if printers[worker] == nil {
			printers[worker] = newPrinter()
		}
		text, start := texts.Get().(*bytes.Buffer), 0
		for i, end := range batch.ends {
			if err := printers[worker](batch.sides[i], slices.Clip(batch.keys[start:end]), text); err != nil {
				return nil, err
			}
			start = end
		}
		return text, nil
	}
	group.Go(func() error {
		return parallel.Ordered(ctx, threads, 2, receiver(batches), work, func(text *bytes.Buffer) error {
			defer texts.Put(text)
			_, err := text.WriteTo(out)
			return err
		})
	})
	return group.Wait()
}

func receiver(batches <-chan *sideBatch) func() (*sideBatch, bool, error) {
	return func() (*sideBatch, bool, error) {
		batch, ok := <-batches
		return batch, ok, nil
	}
}

func sendSides(ctx context.Context, g *grammar.Grammar, keeps func([]trie.Symbol) bool, batches chan<- *sideBatch) error {
	batch, reader := new(sideBatch), g.Reader()
	send := func() error {
		select {
		case batches <- batch:
			batch = new(sideBatch)
		case <-ctx.Done():
		}
		return ctx.Err()
	}
	err := g.EachSide(func(side grammar.Side, key []trie.Symbol) error {
		if !keeps(key) {
			return ctx.Err()
		}
		first, end := reader.Rules(side)
		batch.sides, batch.keys = append(batch.sides, side), append(batch.keys, key...)
		batch.ends, batch.bits = append(batch.ends, len(batch.keys)), batch.bits+end-first
		if batch.bits < batchBits {
			return nil
		}
		return send()
	})
	if err != nil {
		return err
	}
	return send()
}
