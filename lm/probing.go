package lm

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/lm/internal/kenlm"
)

// KenLM's probing files keep only a hash of each n-gram, so their n-grams cannot
// be listed and put into a table. Their hash tables are copied into a container as
// they are, and looked up here. An n-gram's id is its slot.

type probing struct {
	tables []probingTable // by order from 1
	end    Word
}

type probingTable struct {
	region
	entrySize, slots uint64
	top              bool
}

func writeProbing(ctx context.Context, file *kenlm.File, out io.Writer) error {
	w := binfmt.NewWriter(out, format())
	w.WriteStrings("words", file.Words)
	counts := make([]int, len(file.Counts))
	for i := range counts {
		var err error
		w.Section(fmt.Sprint("probing.", i+1))
		if counts[i], err = file.CopyProbing(ctx, i+1, w); err != nil {
			return err
		}
	}
	binfmt.WriteJSON(w, "summary", summary{
		Counts: counts, Begin: Word(file.Begin), End: Word(file.End), Unknown: kenlm.Unknown,
		HashedWords: file.HashedWords, Probing: file.ScoresSize(),
	})
	_, err := w.Finish()
	return err
}

func (o opener) probing(s summary) *probing {
	p := &probing{end: s.End}
	if !o.require(s.Probing == kenlm.PlainScores || s.Probing == kenlm.RestScores) {
		return p
	}
	for i := range s.Counts {
		t := probingTable{region: o.region(fmt.Sprint("probing.", i+1)), top: i > 0 && i == len(s.Counts)-1}
		t.entrySize = kenlm.ProbingEntrySize(i+1, len(s.Counts), s.Probing)
		t.slots = uint64(len(t.data)) / t.entrySize
		o.require(t.slots >= 1 && t.slots <= math.MaxUint32 && (i > 0 || t.slots == uint64(s.Counts[0])))
		p.tables = append(p.tables, t)
	}
	return p
}

func (p *probing) unigram(word Word) ngram {
	t := &p.tables[0]
	at := uint64(word) * t.entrySize
	if !t.sound(at, t.entrySize) {
		return ngram{}
	}
	return p.scores(t, uint32(word), at, word)
}

func (p *probing) find(q query) ngram {
	suffixHash := uint64(q.suffix)
	if q.order > 2 {
		shorter := &p.tables[q.order-2]
		suffixHash = shorter.uint64(uint64(q.suffix) * shorter.entrySize) // checked when the suffix was found
	}
	t, hash := &p.tables[q.order-1], kenlm.ExtendHash(suffixHash, uint32(q.first))
	slot := hash % t.slots
	for range t.slots {
		at := slot * t.entrySize
		if !t.sound(at, t.entrySize) {
			break
		}
		switch t.uint64(at) {
		case 0:
			return ngram{}
		case hash:
			return p.scores(t, uint32(slot), at+8, q.last)
		}
		slot++
		if slot == t.slots {
			slot = 0
		}
	}
	return ngram{}
}

// scores reads the floats at an offset. KenLM keeps its flags in their signs: a
// log probability that extends left is stored as positive, and an n-gram that
// does not extend right has a back-off of minus zero.
func (p *probing) scores(t *probingTable, id uint32, at uint64, last Word) ngram {
	const sign = 1 << 31
	logProb := t.uint32(at)
	n := ngram{id: id, flags: listed, logProb: finite(math.Float32frombits(logProb | sign))}
	if t.top {
		return n
	}
	if logProb&sign == 0 {
		n.flags |= extendsLeft
	}
	if t.uint32(at+4) != sign && last != p.end {
		n.flags |= extendsRight
		n.backoff = t.float(at + 4)
	}
	return n
}
