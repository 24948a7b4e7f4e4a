package compile

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/model"
)

// ReorderingTable is a Moses table of lexicalised reordering. Its values are
// compiled into the phrase pairs that they are for, so a decoder looks nothing up.
type ReorderingTable struct {
	Path string
	// Name prefixes its features: Name_0, Name_1 and so on.
	Name string
	// Type is as Moses spells it, such as model.DefaultReorderingType.
	Type string
	// TargetFactors are those of its target words, in a model with factors. Its
	// source words have the factors of the phrase table's.
	TargetFactors model.FactorList
}

// reorderingJoin gives phrase pairs their reordering values. The lines of the
// reordering tables are sorted with the rules, just ahead of those with the same
// source side, so only one side's are ever in memory.
type reorderingJoin struct {
	table  Table
	types  []model.ReorderingType
	names  *grammar.Names
	words  grammar.Vocabulary // the target words of the reordering tables
	source []grammar.Symbol
	rows   map[string][]grammar.Feature // by table and target side
	key    []byte
	word   []byte
}

func newReorderingJoin(table Table, names *grammar.Names) (*reorderingJoin, error) {
	j := &reorderingJoin{table: table, names: names, rows: map[string][]grammar.Feature{}}
	for _, r := range table.Reorderings {
		t, err := model.ParseReorderingType(r.Type)
		if err != nil {
			return nil, err
		}
		if !t.SourceOnly && !r.TargetFactors.Within(table.TargetFactors) {
			return nil, fmt.Errorf("%s has target factors that %s lacks", r.Path, table.Path)
		}
		j.types = append(j.types, t)
	}
	return j, nil
}

// part returns how to read a reordering table or, after the last, the rules.
func (j *reorderingJoin) part(i int) (Table, *grammar.Names) {
	if i == len(j.types) {
		return j.table, j.names
	}
	r, part, names := j.table.Reorderings[i], j.table, *j.names
	part.Path, part.TargetFactors, names.Target = r.Path, r.TargetFactors, &j.words
	part.Table = grammar.Table{Dialect: grammar.MosesPhrase, Name: r.Name, Scores: j.types[i].Columns(), SourceOnly: j.types[i].SourceOnly}
	return part, &names
}

// take takes the next sorted rule of the given part, and reports whether it is one to compile.
func (j *reorderingJoin) take(part int, rule *grammar.Rule) bool {
	if len(j.types) == 0 {
		return true
	}
	if !slices.Equal(rule.Source, j.source) {
		j.source = append(j.source[:0], rule.Source...)
		if len(j.rows) > 0 {
			j.rows = map[string][]grammar.Feature{} // clearing would cost the size of the largest side
		}
	}
	if part < len(j.types) {
		j.key = append(j.key[:0], byte(part))
		for _, word := range rule.Target {
			j.key = binary.AppendVarint(j.key, int64(word))
		}
		j.rows[string(j.key)] = slices.Clone(rule.Features)
		return false
	}
	for i, t := range j.types {
		if j.key = append(j.key[:0], byte(i)); !t.SourceOnly {
			for _, word := range rule.Target {
				j.key = binary.AppendVarint(j.key, int64(j.wordIn(i, word)))
			}
		}
		rule.Features = append(rule.Features, j.rows[string(j.key)]...)
	}
	return true
}

// wordIn returns how a reordering table numbers a target word of the rules, or -1.
func (j *reorderingJoin) wordIn(part int, word grammar.Symbol) int32 {
	spelling := j.names.Target.Name(int32(word))
	if j.table.Factors != nil {
		j.word = j.table.Reorderings[part].TargetFactors.Append(j.word[:0], spelling, j.table.TargetFactors)
		spelling = string(j.word)
	}
	if id, ok := j.words.ID(spelling); ok {
		return id
	}
	return -1
}
