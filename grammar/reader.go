package grammar

import "github.com/stele-mt/stele/trie"

// Offset locates a rule in a compiled grammar. It counts bits.
type Offset int64

// depth says how much of a rule to read.
type depth uint8

const (
	toShape  depth = iota // the labels and the target side
	toScores              // and the features, counts and labellings
	toLinks               // and the links
)

// Reader reads rules of a Grammar for one goroutine. A rule is stored relative
// to its source side, so reading one takes that side's key. The rules that it
// returns live until its next call. A damaged rule comes back as nil.
type Reader struct {
	grammar *Grammar
	rule    Rule
	start   uint64   // the offset of a packed rule
	shape   [16]byte // a listed one, with padding
	origins []uint16 // of the rule's shape
}

// Reader returns a new Reader.
func (g *Grammar) Reader() *Reader { return &Reader{grammar: g} }

// Rules returns the offsets of a side's first rule and of the end of its last.
func (r *Reader) Rules(side Side) (first, end Offset) {
	if r.grammar.plain != nil {
		return r.grammar.plain.span(side)
	}
	start, limit := r.grammar.packed.sides.Range(side)
	return Offset(start), Offset(limit)
}

// read returns the offset of the next rule too, unless it reads only toShape.
func (r *Reader) read(at Offset, key []trie.Symbol, d depth) (rule *Rule, next Offset) {
	var ok bool
	if r.grammar.plain != nil {
		next, ok = r.grammar.plain.read(&r.rule, at, d)
	} else {
		next, ok = r.unpack(at, key, d)
	}
	if !ok {
		r.grammar.Damaged("a rule is malformed")
		return nil, 1<<63 - 1
	}
	return &r.rule, next
}

// Shape returns the labels and the target side of the rule at an offset.
func (r *Reader) Shape(at Offset, key []trie.Symbol) *Rule {
	rule, _ := r.read(at, key, toShape)
	return rule
}

// Next returns the rule at an offset, without its links and source side, and the offset of the next.
func (r *Reader) Next(at Offset, key []trie.Symbol) (*Rule, Offset) { return r.read(at, key, toScores) }

// Rule returns the rule at an offset, without its source side.
func (r *Reader) Rule(at Offset, key []trie.Symbol) *Rule {
	rule, _ := r.read(at, key, toLinks)
	return rule
}

// Whole is Rule with the source side. It also checks the rule against the vocabularies.
func (r *Reader) Whole(at Offset, key []trie.Symbol) *Rule {
	rule, _ := r.whole(at, key)
	return rule
}

func (r *Reader) whole(at Offset, key []trie.Symbol) (*Rule, Offset) {
	r.rule.Source = AppendSource(r.rule.Source[:0], key)
	rule, next := r.read(at, key, toLinks)
	if rule != nil && !r.grammar.holds(rule) {
		r.grammar.Damaged("a rule is malformed")
		return nil, next
	}
	return rule, next
}

// Each calls visit for each whole rule of a side, which has the given key.
func (r *Reader) Each(side Side, key []trie.Symbol, visit func(*Rule) error) error {
	for at, end := r.Rules(side); at < end; {
		rule, next := r.whole(at, key)
		if err := r.grammar.Err(); err != nil {
			return err
		}
		if err := visit(rule); err != nil {
			return err
		}
		at = next
	}
	return r.grammar.Err()
}
