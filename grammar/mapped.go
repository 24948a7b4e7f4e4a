package grammar

import (
	"errors"
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/trie"
)

// Side numbers an unlabelled source side. It is the trie's value.
type Side = uint32

// Offset locates a rule in a compiled grammar.
type Offset int64

// Grammar is a compiled grammar, mapped and safe for concurrent use. As with
// any binfmt.File, check Err before trusting what was read.
type Grammar struct {
	*binfmt.File
	Summary
	Trie                             trie.Trie
	Source, Target, Labels, Features *binfmt.Strings

	rules, starts binfmt.Section
	book          Codebook
}

// Open maps the grammar at path, in time that does not depend on its size.
func Open(path string) (*Grammar, error) {
	file, err := binfmt.OpenInPlace(path, format())
	if err != nil {
		return nil, err
	}
	g := &Grammar{
		File: file, Summary: binfmt.ReadJSON[Summary](file, "summary"), Trie: trie.Open(file.Section("trie")),
		Source: file.Strings("source"), Target: file.Strings("target"),
		Labels: file.Strings("labels"), Features: file.Strings("features"),
		rules: file.Section("rules"), starts: file.Section("sides"),
	}
	codes := binfmt.Cursor{Data: file.Section("codebook").Copy()}
	for feature := range g.book.values {
		values := make([]float32, codes.Count())
		for i := range values {
			values[i] = codes.Float()
		}
		g.book.values[feature] = values
	}
	if codes.Overrun() || g.Sides != g.starts.Size()/8-1 || g.Labels.Len() <= int(X) || len(g.Ranges) > g.Features.Len() {
		file.Damaged("its sections disagree")
	}
	if err := file.Err(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return g, nil
}

// Reader reads rules of a Grammar for one goroutine. The rules that it returns
// live until its next call. A damaged rule comes back as nil.
type Reader struct {
	grammar *Grammar
	rule    Rule
	chunk   []byte // of the rules section
	start   int64  // of chunk
}

// Reader returns a new Reader.
func (g *Grammar) Reader() *Reader { return &Reader{grammar: g} }

// record returns the length-prefixed record at the given offset, and the offset
// of the next. If it has to copy from the file, it copies ahead bytes at least.
func (r *Reader) record(at, ahead int64) ([]byte, int64) {
	rules := r.grammar.rules
	for range 3 { // the chunk in hand, then one that holds the length, then one that holds the record
		if at >= r.start && at < r.start+int64(len(r.chunk)) {
			c := binfmt.Cursor{Data: r.chunk[at-r.start:]}
			length := int64(c.Uint() & (1<<40 - 1))
			if end := int64(c.At) + length; end <= int64(len(c.Data)) {
				return c.Data[c.At:end], at + end
			}
			ahead = max(ahead, length+8)
		}
		r.chunk, r.start = rules.Append(r.chunk[:0], at, min(at+max(ahead, 8), rules.Size())), at
	}
	return nil, rules.Size()
}

func (r *Reader) checked(wellFormed bool) *Rule {
	if !wellFormed {
		r.grammar.Damaged("a rule is malformed")
		return nil
	}
	return &r.rule
}

// Rule returns the rule at an offset, without its source side.
func (r *Reader) Rule(at Offset) *Rule {
	record, _ := r.record(int64(at), 64)
	return r.checked(r.rule.ReadRecord(record, &r.grammar.book))
}

// Shape is Rule for the labels and the target side alone.
func (r *Reader) Shape(at Offset) *Rule {
	record, _ := r.record(int64(at), 64)
	_, ok := r.rule.readShape(&binfmt.Cursor{Data: record})
	return r.checked(ok)
}

const maxChunk = 1 << 16

// Rules returns the offsets of a side's first rule and of the end of its last.
func (r *Reader) Rules(side Side) (first, end Offset) {
	start, limit := r.grammar.starts.Range(int64(side))
	_, start = r.record(start, min(limit-start, maxChunk))
	return Offset(start), Offset(min(limit, r.grammar.rules.Size()))
}

// Next returns one rule of a side, without its links, and the offset of the next.
func (r *Reader) Next(at, end Offset) (*Rule, Offset) {
	record, next := r.record(int64(at), min(int64(end-at), maxChunk))
	return r.checked(r.rule.readScored(&binfmt.Cursor{Data: record}, &r.grammar.book)), Offset(next)
}

// Whole is Rule with the source side of the given key. It also checks the rule
// against the vocabularies.
func (r *Reader) Whole(at Offset, key []trie.Symbol) *Rule {
	record, _ := r.record(int64(at), 64)
	r.rule.Source = AppendSource(r.rule.Source[:0], key)
	return r.checked(r.rule.ReadRecord(record, &r.grammar.book) && r.grammar.holds(&r.rule))
}

// Each calls visit for each whole rule of a side, which has the given key.
func (r *Reader) Each(side Side, key []trie.Symbol, visit func(*Rule) error) error {
	for at, end := r.Rules(side); at < end; {
		_, next := r.record(int64(at), min(int64(end-at), maxChunk))
		rule := r.Whole(at, key)
		if err := r.grammar.Err(); err != nil {
			return err
		}
		if err := visit(rule); err != nil {
			return err
		}
		at = Offset(next)
	}
	return r.grammar.Err()
}

// EachSide calls visit for every source side, in the order that they were written.
func (g *Grammar) EachSide(visit func(Side, []trie.Symbol) error) error {
	r := g.Reader()
	var key []trie.Symbol
	for side := range Side(g.Sides) {
		start, _ := g.starts.Range(int64(side))
		header, _ := r.record(start, maxChunk)
		c := binfmt.Cursor{Data: header}
		key = key[:min(c.Uint(), uint64(len(key)))]
		for c.At < len(header) {
			key = append(key, trie.Symbol(c.Uint()))
		}
		if err := g.Err(); err != nil {
			return err
		}
		if err := visit(side, key); err != nil {
			return err
		}
	}
	return nil
}

// Key returns the trie's symbols for a source side, if the grammar knows its
// words. A token in brackets that is no such word is a gap.
func (g *Grammar) Key(tokens []string) ([]trie.Symbol, bool) {
	var key []trie.Symbol
	for _, token := range tokens {
		word, isWord := g.Source.Find([]byte(token))
		inside, isGap := unbracket([]byte(token))
		switch label, _ := splitGap(inside); {
		case isWord:
			key = append(key, WordKey(Symbol(word)))
		case !isGap:
			return nil, false
		case string(label) == GoalName:
			key = append(key, GoalKey)
		default:
			key = append(key, GapKey)
		}
	}
	return key, true
}

// holds reports whether a rule is valid and all its ids have names.
func (g *Grammar) holds(r *Rule) bool {
	unknownLabel := func(l Label) bool { return int(l) >= g.Labels.Len() }
	return r.Validate() == nil && !unknownLabel(r.LHS) && !slices.ContainsFunc(r.Gaps, unknownLabel) &&
		!slices.ContainsFunc(r.Source, func(s Symbol) bool { return int(s) >= g.Source.Len() }) &&
		!slices.ContainsFunc(r.Target, func(s Symbol) bool { return int(s) >= g.Target.Len() }) &&
		!slices.ContainsFunc(r.Features, func(f Feature) bool { return int(f.ID) >= g.Features.Len() })
}

// Check verifies every checksum and every rule.
func (g *Grammar) Check() error {
	if err := g.Verify(); err != nil {
		return err
	}
	var rules int64
	reader := g.Reader()
	err := g.EachSide(func(side Side, key []trie.Symbol) error {
		if found, ok := g.Trie.Find(key); !ok || found != side {
			g.Damaged("the trie does not lead to a source side")
		}
		return reader.Each(side, key, func(*Rule) error { rules++; return nil })
	})
	if err == nil && rules != g.Rules {
		g.Damaged("its summary counts other rules than it holds")
	}
	return g.Err()
}
