package grammar

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/stele-mt/stele/internal/textio"
)

// Dialect names a text format of rule tables.
type Dialect string

// The dialects.
const (
	Cdec   Dialect = "cdec"
	Joshua Dialect = "joshua"
	Moses  Dialect = "moses"
	// MosesPhrase is Moses without labels or gaps.
	MosesPhrase Dialect = "moses-phrase"
)

// ParseDialect returns the dialect with the given name.
func ParseDialect(name string) (Dialect, error) {
	switch d := Dialect(name); d {
	case Cdec, Joshua, Moses, MosesPhrase:
		return d, nil
	}
	return "", fmt.Errorf("unknown rule format %q: want cdec, joshua, moses or moses-phrase", name)
}

// Table says how to read a text table.
type Table struct {
	Dialect Dialect
	// Name prefixes the features that the table leaves unnamed: bare number k is
	// Name_k. It defaults to PhraseModel, tm_pt or TranslationModel0, by dialect.
	Name string
	// Goal is the table's spelling of the goal label, by default GOAL.
	Goal string
	// Unmarked says that its goal rules start the sentence without spelling <s>, as cdec's do.
	Unmarked bool
	// Scores, if not 0, is how many scores each line of a Moses table must have.
	Scores int
	// SourceOnly says that a phrase table has no target field, as some reordering tables do.
	SourceOnly bool
}

// Parser reads the lines of a text table as rules. Feature values come out as
// the decoder that owns the dialect would multiply them with their weights.
type Parser struct {
	table Table
	names *Names
	rule  Rule

	fields, words, targetWords [][]byte
	bareIDs                    []int32        // the feature of each bare number
	recent                     []namedFeature // by position on the previous line, which saves most lookups
	scoreCount                 int            // of the first rule
}

type namedFeature struct {
	name string
	id   int32
}

// NewParser returns a Parser that adds the strings it meets to names.
func NewParser(table Table, names *Names) *Parser {
	table.Name = cmp.Or(table.Name, map[Dialect]string{Cdec: "PhraseModel", Joshua: "tm_pt"}[table.Dialect], "TranslationModel0")
	table.Goal = cmp.Or(table.Goal, GoalName)
	return &Parser{table: table, names: names, scoreCount: -1}
}

// Fork returns a Parser for later lines of the same table, with names of its own.
func (p *Parser) Fork(names *Names) *Parser {
	return &Parser{table: p.table, names: names, scoreCount: p.scoreCount}
}

// Parse returns the rule on a line, which lives until the next call, or nil
// for a line that holds none.
func (p *Parser) Parse(line []byte) (*Rule, error) {
	if len(bytes.TrimSpace(line)) == 0 {
		return nil, nil
	}
	p.split(line)
	p.rule.Reset()
	parse := p.parseBracketed
	switch p.table.Dialect {
	case Moses:
		parse = p.parseMoses
	case MosesPhrase:
		parse = p.parseMosesPhrase
	}
	if err := parse(); errors.Is(err, errSkip) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if p.table.Unmarked {
		p.rule.markStart()
	}
	return &p.rule, p.rule.Validate()
}

// markStart puts <s> before a goal rule that continues no other.
func (r *Rule) markStart() {
	if r.LHS != Goal || len(r.Source) == 0 || r.Source[0] == Begin || slices.Contains(r.Gaps, Goal) {
		return
	}
	r.Source, r.Target = slices.Insert(r.Source, 0, Begin), slices.Insert(r.Target, 0, Begin)
	for i, link := range r.Links {
		r.Links[i] = Link{link.Source + 1, link.Target + 1}
	}
}

var errSkip = errors.New("the line holds no rule")

func (p *Parser) split(line []byte) {
	p.fields = p.fields[:0]
	start := 0
	for from := 0; ; {
		at := bytes.Index(line[from:], []byte("|||"))
		if at < 0 {
			break
		}
		at += from
		from = at + 3
		standsAlone := (at == 0 || line[at-1] <= ' ') && (from == len(line) || line[from] <= ' ')
		if standsAlone || p.table.Dialect != Joshua {
			p.fields, start = append(p.fields, line[start:at]), from
		}
	}
	p.fields = append(p.fields, line[start:])
}

// wordsOf returns the words of a field, or none if the line stops before it.
// They live until the next call.
func (p *Parser) wordsOf(field int) [][]byte {
	p.words = p.words[:0]
	if field < len(p.fields) {
		p.words = textio.AppendFields(p.words, p.fields[field])
	}
	return p.words
}

func unbracket(token []byte) ([]byte, bool) {
	if len(token) < 3 || token[0] != '[' || token[len(token)-1] != ']' {
		return nil, false
	}
	return token[1 : len(token)-1], true
}

func (p *Parser) label(name []byte) Label {
	if string(name) == p.table.Goal {
		return Goal
	}
	return Label(p.names.Labels.AddBytes(name))
}

// word returns the symbol of the word at one position of a side of the given length.
func (p *Parser) word(vocabulary *Vocabulary, token []byte, position, length int) Symbol {
	if p.rule.LHS == Goal {
		if position == 0 && string(token) == "<s>" {
			return Begin
		}
		if position == length-1 && string(token) == "</s>" {
			return End
		}
	}
	return Symbol(vocabulary.AddBytes(token))
}

func (p *Parser) bareFeature(position int) int32 {
	for len(p.bareIDs) <= position {
		p.bareIDs = append(p.bareIDs, -1)
	}
	if p.bareIDs[position] < 0 {
		p.bareIDs[position] = p.names.Features.Add(p.table.Name + "_" + strconv.Itoa(position))
	}
	return p.bareIDs[position]
}

func (p *Parser) namedFeature(name []byte, position int) int32 {
	for len(p.recent) <= position {
		p.recent = append(p.recent, namedFeature{})
	}
	recent := &p.recent[position]
	if recent.name != string(name) {
		recent.id = p.names.Features.AddBytes(name)
		recent.name = p.names.Features.Name(recent.id)
	}
	return recent.id
}

func (p *Parser) addFeature(id int32, value float32) {
	if value != 0 {
		p.rule.Features = append(p.rule.Features, Feature{id, value})
	}
}

// maxFeatureValue leaves room to weigh and sum the values of a sentence's rules in 32 bits.
const maxFeatureValue = float64(float32(1e30))

func parseNumber(text []byte, bitSize int) (float64, error) {
	value, err := strconv.ParseFloat(string(text), bitSize)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("the feature value %q is not a finite number", text)
	}
	if bitSize == 32 && math.Abs(value) > maxFeatureValue {
		return 0, fmt.Errorf("the feature value %s is too large to add up: the limit is %g", text, maxFeatureValue)
	}
	return value, nil
}

// parseIndex reads a position in a rule.
func parseIndex(text []byte) (int, bool) {
	index := 0
	for _, c := range text {
		if index = index*10 + int(c-'0'); c < '0' || c > '9' || index > math.MaxUint16 {
			return 0, false
		}
	}
	return index, len(text) > 0
}

// ParseLink reads a link such as 3-4.
func ParseLink(token []byte) (Link, error) {
	dash := bytes.IndexByte(token, '-')
	source, sourceOK := parseIndex(token[:max(dash, 0)])
	target, targetOK := parseIndex(token[dash+1:])
	if !sourceOK || !targetOK {
		return Link{}, fmt.Errorf("the link %q is not of the form 0-1", token)
	}
	return Link{uint16(source), uint16(target)}, nil
}
