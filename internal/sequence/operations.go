package sequence

import "github.com/stele-mt/stele/internal/flat"

// The kinds of operation. A token's key hashes its kind and what it acts on.
const (
	generate uint64 = iota + 1 // a target word, from any number of source words
	goOn                       // the same, starting at the source word that was read last
	write                      // the target half of either, if they are split
	skip                       // a source word with no link
	jump
)

// Operations spells a pair as the steps that write its target from left to right,
// after the operation sequence model of Durrani et al.
//
// For each target word there is a jump, unless its first source word is the next one
// with a link; then the word together with its source words; then each source word
// with no link that follows those. A jump is known by its direction and its size class.
type Operations struct {
	// Split makes two tokens of a target word and its source words, the source first.
	Split bool

	sources []sources // by target word
	// linkedBefore counts the words with links before each source position.
	linkedBefore []int
	skipped      []bool
}

// sources are the source words of a target word. There are none if end is 0.
type sources struct {
	first, end int
	key        uint64
}

// Append implements Speller.
func (o *Operations) Append(tokens []Token, p *Pair) []Token {
	o.readLinks(p)
	tokens = o.appendSkips(tokens, p, 0)
	next := 0 // the position after the source word that was read last
	for t, unit := range p.Target {
		from, kind := &o.sources[t], generate
		if from.end > 0 {
			distance := o.linkedBefore[from.first] - o.linkedBefore[next]
			if from.first < next {
				distance++
			}
			if from.first == next-1 {
				kind = goOn
			}
			if distance != 0 {
				tokens = append(tokens, Token{flat.Mix(jump, uint64(SizeClass(distance))), JumpPart})
			}
			next = from.end
		}
		key := flat.Mix(flat.Mix(kind, from.key), 0)
		if o.Split {
			tokens, key = append(tokens, Token{key, SourcePart}), write
		}
		tokens = append(tokens, Token{flat.Mix(key, uint64(unit)), TargetPart})
		tokens = o.appendSkips(tokens, p, next)
	}
	return tokens
}

func (o *Operations) readLinks(p *Pair) {
	o.sources, o.skipped = flat.Zeroed(o.sources, len(p.Target)), flat.Zeroed(o.skipped, len(p.Source))
	o.linkedBefore = flat.Zeroed(o.linkedBefore, len(p.Source)+1)
	for _, link := range p.Links {
		from := &o.sources[link.Target]
		if from.end == 0 {
			from.first = link.Source
		}
		from.end, from.key = link.Source+1, flat.Mix(from.key, uint64(p.Source[link.Source]))
		o.linkedBefore[link.Source+1] = 1
	}
	for at := range p.Source {
		o.linkedBefore[at+1] += o.linkedBefore[at]
	}
}

// appendSkips spells the run of words with no link that starts at a position, the first time that it is reached.
func (o *Operations) appendSkips(tokens []Token, p *Pair, at int) []Token {
	for ; at < len(p.Source) && o.linkedBefore[at+1] == o.linkedBefore[at] && !o.skipped[at]; at++ {
		tokens, o.skipped[at] = append(tokens, Token{flat.Mix(skip, uint64(p.Source[at])), SourcePart}), true
	}
	return tokens
}
