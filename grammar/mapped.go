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
	file, err := binfmt.Open(path, format())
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

// EachOf calls visit for each whole rule with the given unlabelled source side.
func (g *Grammar) EachOf(key []trie.Symbol, visit func(*Rule) error) error {
	if side, ok := g.Trie.Find(key); ok {
		return g.Reader().visit(side, key, visit)
	}
	return g.Err()
}

func (r *Reader) visit(side Side, key []trie.Symbol, visit func(*Rule) error) error {
	g := r.grammar
	r.rule.Source = AppendSource(r.rule.Source[:0], key)
	for at, end := r.Rules(side); at < end; {
		record, next := r.record(int64(at), min(int64(end-at), maxChunk))
		r.checked(r.rule.ReadRecord(record, &g.book) && g.holds(&r.rule))
		if err := g.Err(); err != nil {
			return err
		}
		if err := visit(&r.rule); err != nil {
			return err
		}
		at = Offset(next)
	}
	return g.Err()
}

// Each calls visit for every whole rule, in the order that they were written.
// On the way it checks each against the vocabularies and the trie.
func (g *Grammar) Each(visit func(*Rule) error) error {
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
		if found, ok := g.Trie.Find(key); !ok || found != side {
			g.Damaged("the trie does not lead to a source side")
		}
		if err := r.visit(side, key, visit); err != nil {
			return err
		}
	}
	return g.Err()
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
	err := g.Each(func(*Rule) error { rules++; return nil })
	if err == nil && rules != g.Rules {
		g.Damaged("its summary counts other rules than it holds")
	}
	return g.Err()
}
