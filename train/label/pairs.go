package label

import (
	"iter"

	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/train/corpus"
)

// side numbers the aligned words of one sentence, skipping the others.
type side struct {
	rank     []int // for each position, and the end: the aligned words before it
	position []int // of each aligned word
	links    []int // for each aligned word, and the end: the links before it
}

// reset starts a sentence. The caller counts each word's links in rank, then calls index.
func (s *side) reset(length int) { s.rank = flat.Zeroed(s.rank, length+1) }

func (s *side) index() {
	s.position, s.links = s.position[:0], append(s.links[:0], 0)
	for position, links := range s.rank {
		rank := len(s.position)
		s.rank[position] = rank
		if links > 0 {
			s.position = append(s.position, position)
			s.links = append(s.links, s.links[rank]+links)
		}
	}
}

func (s *side) length() int { return len(s.rank) - 1 }

// core returns the aligned words of a span of the sentence.
func (s *side) core(span Span) Span { return Span{s.rank[span.Start], s.rank[span.End]} }

// tight returns the narrowest span of the sentence with the given core.
func (s *side) tight(core Span) Span { return Span{s.position[core.Start], s.position[core.End-1] + 1} }

// tightPair is a phrase pair in the numbering of aligned words.
type tightPair struct{ source, target Span }

// pairTable holds all tight phrase pairs of a sentence pair, of any length.
// With the unaligned words skipped, every phrase pair is one of them.
type pairTable struct {
	source, target side
	reach          []Span      // for each aligned source word, the target words that it links to
	pairs          []tightPair // by source start, then source end
	first          []int       // for each source start, and the end: its first index in pairs
}

func (t *pairTable) load(links []corpus.Link, sourceLen, targetLen int) {
	t.source.reset(sourceLen)
	t.target.reset(targetLen)
	for _, link := range links {
		t.source.rank[link.Source]++
		t.target.rank[link.Target]++
	}
	t.source.index()
	t.target.index()
	t.reach = t.reach[:0]
	for i := range t.source.position {
		own := links[t.source.links[i]:t.source.links[i+1]]
		t.reach = append(t.reach, Span{t.target.rank[own[0].Target], t.target.rank[own[len(own)-1].Target] + 1})
	}

	t.pairs, t.first = t.pairs[:0], append(t.first[:0], 0)
	for start, target := range t.reach {
		for last := start; last < len(t.reach); last++ {
			target = Span{min(target.Start, t.reach[last].Start), max(target.End, t.reach[last].End)}
			// The source's links all end in target, so equal counts mean that no other link does.
			if t.source.links[last+1]-t.source.links[start] == t.target.links[target.End]-t.target.links[target.Start] {
				t.pairs = append(t.pairs, tightPair{Span{start, last + 1}, target})
			}
		}
		t.first = append(t.first, len(t.pairs))
	}
}

// from returns the pairs that start at an aligned source word, narrowest first.
func (t *pairTable) from(start int) []tightPair { return t.pairs[t.first[start]:t.first[start+1]] }

// all yields every target span that is part of a phrase pair, with its tight
// source span, if that has at most maxSpan words. No label depends on the
// unaligned words at the edges of the source.
func (t *pairTable) all(maxSpan int) iter.Seq2[Span, Span] {
	return func(yield func(source, target Span) bool) {
		rank := t.target.rank
		for _, pair := range t.pairs {
			source := t.source.tight(pair.source)
			if source.End-source.Start > maxSpan {
				continue
			}
			target := t.target.tight(pair.target)
			for start := target.Start; start >= 0 && rank[start] == pair.target.Start; start-- {
				for end := target.End; end < len(rank) && rank[end] == pair.target.End; end++ {
					if !yield(source, Span{start, end}) {
						return
					}
				}
			}
		}
	}
}
