package grammar

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/prefix"
	"github.com/stele-mt/stele/trie"
)

// packedRules are the rules of a grammar of version 2. The functions here undo those of encode.go.
type packedRules struct {
	sides  binfmt.Records
	codes  [fieldCount]prefix.Family
	dense  int // features
	labels uint64

	rows, translations binfmt.Packed // see lexicon
	wordLabels, usual  binfmt.Packed // see labelGuesser
}

func openPacked(g *Grammar) (*packedRules, bool) {
	p := &packedRules{
		sides: g.Records("rules"), dense: min(len(g.Ranges), DenseFeatures), labels: uint64(g.Labels.Len()),
		rows: g.Packed("lexicon.rows"), translations: g.Packed("lexicon.words"),
		wordLabels: g.Packed("guess.words"), usual: g.Packed("guess.table"),
	}
	section := g.Section("codes")
	codes := binfmt.BitReader{Data: section.Bytes(0, section.Size())}
	ok := p.sides.Holds(g.Sides)
	for f := 0; f < int(valueField)+p.dense && ok; f++ {
		p.codes[f], ok = prefix.Load(&codes)
	}
	return p, ok
}

func (p *packedRules) float(in *binfmt.BitReader, f field, context int) float32 {
	return math.Float32frombits(uint32(p.codes[f].In(context).Read(in)))
}

func (p *packedRules) id(in *binfmt.BitReader, f field, context int) int32 {
	return int32(p.codes[f].In(context).Read(in) & math.MaxInt32)
}

// unpack decodes first, which is safe whatever the bits are, and then checks the blocks that it read.
func (r *Reader) unpack(at Offset, key []trie.Symbol, d depth) (next Offset, ok bool) {
	p, rule := r.grammar.packed, &r.rule
	layout, gaps := layoutOf(key)
	in := p.sides.Unchecked(uint64(at))
	r.start = in.At
	head := p.codes[headField].In(layout).Read(&in)
	shape, listed := p.codes[shapeField].In(layout).Listed(&in)
	switch {
	case !listed:
		ok = r.readOrigins(&in, key) && r.readLinks(&in, key, d != toLinks)
	case d != toLinks:
		ok = r.takeOrigins(shape, key)
	default:
		binary.LittleEndian.PutUint64(r.shape[:], shape)
		own := binfmt.BitReader{Data: r.shape[:]}
		ok = r.readOrigins(&own, key) && r.readLinks(&own, key, false)
	}
	ok = ok && r.readTarget(&in, key) == gaps
	if ok {
		p.readLabels(&in, rule, head, gaps)
	}
	if ok && d != toShape {
		ok = r.readFeatures(&in, head) && r.readExtras(&in, head)
	}
	return Offset(in.At), p.sides.Check(uint64(at), in.At) && ok && in.At > uint64(at)
}

// believes reports whether the length of a list, just read, is safe to make room
// for. A long list needs undamaged bits before it, and a bit for each element.
func (r *Reader) believes(in *binfmt.BitReader, count int) bool {
	return count <= MaxSymbols || r.grammar.packed.sides.Check(r.start, in.At+uint64(count))
}

// readTarget turns r.origins into the target side, and returns the number of its gaps.
func (r *Reader) readTarget(in *binfmt.BitReader, key []trie.Symbol) (gaps int) {
	p, target := r.grammar.packed, r.rule.Target[:0]
	for _, origin := range r.origins {
		var symbol Symbol
		switch past := int(origin) - len(key); {
		case past < 0 && key[origin] >= firstWordKey:
			symbol = p.readTranslation(in, key[origin]-firstWordKey)
		case past < 0 && key[origin] <= GoalKey:
			_, before := layoutOf(key[:origin])
			symbol = Gap(before)
			gaps++
		case past == beginOrigin:
			symbol = Begin
		case past == endOrigin:
			symbol = End
		default:
			symbol = Symbol(p.id(in, wordField, unlinkedWord))
		}
		target = append(target, symbol)
	}
	r.rule.Target = target
	return gaps
}

func (p *packedRules) readTranslation(in *binfmt.BitReader, source uint32) Symbol {
	if row := p.rows.Get(uint64(source)); row&maxClass != 0 {
		if rank := p.codes[rankField].In(int(row & maxClass)).Read(in); rank != 0 {
			return Symbol(p.translations.Get(row>>classBits+rank-1) & math.MaxInt32)
		}
	}
	return Symbol(p.id(in, wordField, linkedWord))
}

func (p *packedRules) readGaps(in *binfmt.BitReader, gaps []Label, count int) []Label {
	for range count {
		gaps = append(gaps, Label(p.id(in, gapField, 0)))
	}
	return gaps
}

func (p *packedRules) readLabels(in *binfmt.BitReader, rule *Rule, head uint64, gaps int) {
	if head&hasLabels == 0 {
		rule.LHS, rule.Gaps = X, rule.Gaps[:0]
		for range gaps {
			rule.Gaps = append(rule.Gaps, X)
		}
		return
	}
	rule.Gaps = p.readGaps(in, rule.Gaps[:0], gaps)
	if head&guessedLHS == 0 {
		rule.LHS = Label(p.id(in, lhsField, 0))
		return
	}
	place := endsOf(rule, p.labels, func(word Symbol) uint64 { return p.wordLabels.Get(uint64(word)) })
	rule.LHS = Label(p.usual.Get(place) & math.MaxInt32)
}

func (r *Reader) readFeatures(in *binfmt.BitReader, head uint64) bool {
	p, rule := r.grammar.packed, &r.rule
	present, ones := head>>presentShift&headMask, head>>onesShift
	for i := 1; i*headFeatures < p.dense; i++ {
		more := p.codes[headField+field(i)].In(0).Read(in)
		present |= more >> presentShift & headMask << (i * headFeatures)
		ones |= more >> onesShift << (i * headFeatures)
	}
	if bits.Len64(present) > p.dense {
		return false
	}
	features, context := rule.Features[:0], valueContext(ones)
	for ; present != 0; present &= present - 1 {
		f := Feature{ID: int32(bits.TrailingZeros64(present)), Value: 1}
		if ones&present&-present == 0 {
			f.Value = p.float(in, valueField+field(f.ID), context)
		}
		features = append(features, f)
	}
	if head&hasSparse != 0 {
		count := in.Count()
		if !r.believes(in, count) {
			return false
		}
		for range count {
			features = append(features, Feature{ID: p.id(in, sparseIDField, 0), Value: p.float(in, sparseValueField, 0)})
		}
	}
	rule.Features = features
	return true
}

func (r *Reader) readExtras(in *binfmt.BitReader, head uint64) bool {
	p, rule := r.grammar.packed, &r.rule
	if head&hasExtras == 0 {
		rule.Counts, rule.Labelings = Counts{}, rule.Labelings[:0]
		return true
	}
	rule.Counts = Counts{Joint: p.float(in, countField, 0), Source: p.float(in, countField+1, 0), Target: p.float(in, countField+2, 0)}
	count := in.Count()
	if !r.believes(in, count) {
		return false
	}
	rule.Labelings = slices.Grow(rule.Labelings[:0], count)[:count] // keeps the storage of each Gaps
	for i := range rule.Labelings {
		labeling := &rule.Labelings[i]
		labeling.Gaps = p.readGaps(in, labeling.Gaps[:0], len(rule.Gaps))
		labeling.LHS = Label(p.id(in, lhsField, 0))
		labeling.Probability = p.float(in, probabilityField, 0)
	}
	return true
}
