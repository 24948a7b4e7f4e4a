package grammar

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/internal/prefix"
	"github.com/stele-mt/stele/trie"
)

// Packing reads a plain grammar three times. One sample of its rules gives the
// lexicon and the guesses of labels, another gives the codes, and then all the
// rules are written. Any value can be written in full, so a sample need not hold it.

const (
	// The samples hold about so many rules at most, which bounds the memory for counting.
	codeSample    = 1 << 18
	lexiconSample = 1 << 23
	// A grammar too large to count whole gives the lexicon one rule in lexiconStride, or fewer.
	lexiconStride = 3
	// sampleCells is how many neighbouring cells of the trie a sample takes or leaves together.
	sampleCells = 8
)

type packer struct {
	staged   *Grammar
	keys     *trie.Keys
	steps    []float32 // by dense feature; nil keeps the values exact
	encoders []*encoder

	lexicon *lexicon
	guesser *labelGuesser
	codes   []prefix.Encoders // by field
}

func newPacker(staged *Grammar, steps []float32, threads int) *packer {
	p := &packer{staged: staged, steps: steps, keys: staged.Trie.Keys(staged.symbols(), MaxSymbols)}
	for range min(parallel.Threads(threads), p.batches()) {
		p.encoders = append(p.encoders, &encoder{packer: p, reader: staged.Reader()})
	}
	return p
}

func (p *packer) batches() int { return int((p.staged.Trie.Cells() + batchCells - 1) / batchCells) }

func (p *packer) pack(ctx context.Context, out io.Writer, names *Names, words wordLabels) (identity uint64, err error) {
	p.guesser = newLabelGuesser(p.staged, words)
	stride := p.staged.Rules/codeSample + 1
	if err := p.learnWords(ctx, max(min(stride, lexiconStride), p.staged.Rules/lexiconSample)); err != nil {
		return 0, err
	}
	if err := p.fitCodes(ctx, stride); err != nil {
		return 0, err
	}
	file := binfmt.NewWriter(out, format(packedVersion))
	// What every sentence reads comes first, where the kernel can map it in huge pages.
	p.staged.Trie.Pack(file, "trie")
	p.lexicon.write(file, p.widthOf(wordField))
	p.guesser.write(file)
	file.Section("codes")
	var codes binfmt.BitWriter
	for _, family := range p.codes {
		family.Store(&codes)
	}
	codes.EndIn(file)
	writeNames(file, names)
	if err := cmp.Or(p.writeRules(ctx, file), p.staged.Err()); err != nil {
		return 0, err
	}
	summary := p.staged.Summary
	for id, step := range p.steps {
		summary.Ranges[id] = [2]float32{round(summary.Ranges[id][0], step), round(summary.Ranges[id][1], step)}
	}
	binfmt.WriteJSON(file, "summary", summary)
	return file.Finish()
}

// sample calls visit, on several goroutines, for the rules in every stride-th run of cells from the given one.
func (p *packer) sample(ctx context.Context, first, stride int64, visit func(worker int, r *Rule, key []trie.Symbol)) error {
	return parallel.For(ctx, len(p.encoders), p.batches(), func(worker, batch int) (err error) {
		visitSide := func(side Side, key []trie.Symbol) error {
			return p.encoders[worker].reader.Each(side, key, func(r *Rule) error {
				visit(worker, r, key)
				return nil
			})
		}
		for cell := int64(batch) * batchCells; cell < int64(batch+1)*batchCells && err == nil; cell += sampleCells {
			if cell/sampleCells%stride == first {
				err = p.keys.Each(cell, cell+sampleCells, visitSide)
			}
		}
		return err
	})
}

func (p *packer) learnWords(ctx context.Context, stride int64) error {
	pairs, labels := make([]prefix.Counts, len(p.encoders)), make([]prefix.Counts, len(p.encoders))
	for worker := range p.encoders {
		pairs[worker], labels[worker] = prefix.Counts{}, prefix.Counts{}
	}
	err := p.sample(ctx, 0, stride, func(worker int, r *Rule, _ []trie.Symbol) {
		shaper := &p.encoders[worker].shaper
		shaper.findOrigins(r)
		for i, origin := range shaper.origins {
			if r.Target[i] >= 0 && int(origin) < len(r.Source) {
				pairs[worker][wordPair(r.Source[origin], r.Target[i])]++
			}
		}
		p.guesser.count(r, labels[worker])
	})
	for worker := 1; worker < len(p.encoders); worker++ {
		pairs[0].Add(pairs[worker])
		labels[0].Add(labels[worker])
	}
	// A pair that only one rule has saves no more than its place in the lexicon costs.
	p.lexicon = newLexicon(pairs[0], max(3-stride, 1), p.staged.Source.Len())
	p.guesser.learn(labels[0])
	return err
}

func (p *packer) widthOf(f field) uint {
	switch {
	case f == shapeField:
		return shapeWidth
	case f == rankField:
		return rankWidth
	case f == wordField:
		return binfmt.Width(p.staged.Target.Len())
	case f == lhsField || f == gapField:
		return binfmt.Width(p.staged.Labels.Len())
	case f == sparseIDField:
		return binfmt.Width(p.staged.Features.Len())
	case f >= headField && f < valueField:
		return headWidth
	}
	return floatWidth
}

// fitCodes samples other rules than learnWords where it can, so as to see how often the lexicon lacks a word.
func (p *packer) fitCodes(ctx context.Context, stride int64) error {
	err := p.sample(ctx, min(stride-1, 1), stride, func(worker int, r *Rule, key []trie.Symbol) { p.encoders[worker].encode(r, key) })
	if err != nil {
		return err
	}
	codes, all := make([]prefix.Encoders, int(valueField)+len(p.staged.Ranges)), p.encoders[0]
	err = parallel.For(ctx, len(p.encoders), len(codes), func(_, index int) error {
		f := field(index)
		for _, e := range p.encoders[1:] {
			for context, counts := range e.counts[f] {
				all.countsOf(f, context).Add(counts)
			}
			e.counts[f] = nil
		}
		codes[f] = prefix.Fit(all.counts[f], p.widthOf(f), int(stride))
		all.counts[f] = nil
		return nil
	})
	p.codes = codes
	return err
}

// writeRules writes the sides in the order of their cells, which is how the packed trie numbers them.
func (p *packer) writeRules(ctx context.Context, file *binfmt.Writer) error {
	type packedSides struct {
		bits binfmt.BitReader
		ends []uint64
	}
	records := file.Records("rules")
	err := parallel.OrderedFor(ctx, len(p.encoders), 4, p.batches(),
		func(worker, batch int) (sides packedSides, err error) {
			e := p.encoders[worker]
			e.out.Reset()
			err = p.keys.Each(int64(batch)*batchCells, int64(batch+1)*batchCells, func(side Side, key []trie.Symbol) error {
				err := e.reader.Each(side, key, func(r *Rule) error {
					e.encode(r, key)
					return nil
				})
				sides.ends = append(sides.ends, e.out.Len())
				return err
			})
			sides.bits.Data = slices.Clone(e.out.Reader().Data)
			return sides, err
		},
		func(sides packedSides) error {
			records.Add(sides.bits, sides.ends)
			return file.Err()
		})
	records.Finish()
	return err
}
