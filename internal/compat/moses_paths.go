package compat

import (
	"fmt"
	"slices"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
)

// paths returns the table of each decoding path.
func (r *mosesReader) paths() (tables []int) {
	mapping := r.values("mapping")
	if len(mapping) == 0 {
		mapping = []setting{r.value("mapping", "0 T 0")}
	}
	for _, s := range mapping {
		fields, table := textio.Fields(s.text), -1
		if len(fields) == 2 && isOneOf(fields[0], "T G") {
			fields = append([]string{"0"}, fields...)
		}
		switch {
		case len(fields) == 2:
			table = slices.IndexFunc(r.tables, func(t compile.Table) bool { return t.Name == fields[1] })
		case len(fields) == 3 && fields[1] == "T":
			table = r.integer(s.with(fields[2]), 0)
		case len(fields) == 3 && fields[1] == "G":
			r.fail(s.unsupported("a generation step", oneTable))
			continue
		}
		switch {
		case table < 0 || table >= len(r.tables):
			r.fail(s.errorf("the mapping %.40q names no table; tables count from 0, in the order of [feature]", s.text))
		case fields[0] != fmt.Sprint(len(tables)):
			r.fail(s.unsupported("a decoding path of several steps", oneTable))
		default:
			tables = append(tables, table)
		}
	}
	return tables
}

func (r *mosesReader) addTables() {
	paths, length := r.paths(), r.integer(r.value("max-phrase-length", fmt.Sprint(mosesMaxSpan)), 1)
	r.values("max-chart-span") // known settings, even if there is no table to use them
	r.values("decoding-graph-backoff")
	for path, table := range paths {
		t := r.tables[table]
		if path == 0 {
			r.Config.Search.TableLimit = *t.TableLimit
		}
		if *t.TableLimit == r.Config.Search.TableLimit {
			t.TableLimit = nil
		}
		span, backoff := r.integerAt("max-chart-span", path, mosesMaxSpan), r.integerAt("decoding-graph-backoff", path, 0)
		if r.chart {
			t.Dialect, t.MaxSpan, t.MaxGoalSpan = grammar.Moses, span, span
		} else {
			t.Dialect, t.MaxSpan, t.Backoff = grammar.MosesPhrase, length, backoff
		}
		for _, m := range r.reorderings {
			if t.Reorderings = append(t.Reorderings, m.ReorderingTable); !slices.Equal(m.sourceFactors, t.SourceFactors) {
				r.fail(m.unsupported("a reordering table with other input factors than "+t.Name, removeFeature))
			}
		}
		r.Sources.Tables = append(r.Sources.Tables, t)
	}
	if !r.chart || len(paths) == 0 || slices.ContainsFunc(r.tables, func(t compile.Table) bool { return t.Path == "" }) {
		return
	}
	if len(paths) != len(r.tables) || !slices.IsSorted(paths) {
		r.fail(fmt.Errorf("%s: a chart system needs a line of [mapping] for each table, in order", r.path))
	}
	goal, err := mosesGoal(r.Sources.Tables)
	if r.fail(err); err == nil && goal == "" {
		r.fail(fmt.Errorf("%s: no table has a glue rule that starts with <s>; add the system's glue grammar as a table", r.path))
	}
	for i := range r.Sources.Tables {
		r.Sources.Tables[i].Goal = goal
	}
}
