package grammar

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

func printerOf(dialect Dialect, names *Names) *Printer {
	return &Printer{Dialect: dialect, Source: names.Source, Target: names.Target, Labels: names.Labels, Features: names.Features}
}

func TestDialectsReadAsTheirDecodersDo(t *testing.T) {
	const swap = "[X] ||| [X,1] de [X,2] ||| [X,2] of [X,1] ||| "
	for _, c := range []struct {
		table      Table
		line, want string
	}{
		{Table{Dialect: Cdec}, swap + "Cost=0.3 Rare=1 ||| 1-1", swap + "Cost=0.3 Rare=1 ||| 1-1"},
		{Table{Dialect: Cdec}, "[X]|||[X] de [X]|||[2] of [1]|||0.3;A=2;1 ||| 0-2 1-1 ||| (tree)", swap + "PhraseModel_0=0.3 A=2 PhraseModel_2=1 ||| 1-1"},
		{Table{Dialect: Cdec}, " [X] \t|||  a  []\t||| \r", "[X] ||| a &#91;&#93; ||| |||"},
		{Table{Dialect: Joshua}, "[X] ||| [X,2] de [X,1] ||| [X,2] of [X,1] ||| 0.3 rare=1 -1", swap + "tm_pt_0=-0.3 rare=1 tm_pt_1=1"},
		{Table{Dialect: Joshua, Name: "tm_a"}, "[A+,] ||| [,,1] a|b ||| [,,1] ||| 1", "[A+&#44;] ||| [&#44;,1] a|b ||| [&#44;,1] ||| tm_a_0=-1"},
		{Table{Dialect: Joshua}, "[GOAL] ||| [GOAL,1] </s> ||| [GOAL,1] </s> ||| 0", "[GOAL] ||| [GOAL,1] </s> ||| [GOAL,1] </s> |||"},
		{Table{Dialect: Joshua}, "[X] ||| <s> ||| </s>", "[X] ||| &lt;s&gt; ||| &lt;/s&gt; |||"},
		{Table{Dialect: Moses, Name: "TM"}, "[X][X] de [X][X] [X] ||| [X][X] of [X][X] [X] ||| 0.5 1 0 ||| 0-2 1-1 2-0 ||| 8 6 4 ||| rare 1 ||| {{Tree x}}",
			swap + "TM_0=-0.6931472 TM_2=-100 TM_rare=1 ||| 1-1"},
		{Table{Dialect: Moses}, "le [X][NN] [X]|||the [X][NN] [NP]|||1|||0-0 1-1", "[NP] ||| le [NN,1] ||| the [NN,1] ||| ||| 0-0"},
		{Table{Dialect: Moses, Goal: "S"}, "<s> [X] ||| <s> [S] ||| 1", "[GOAL] ||| <s> ||| <s> |||"},
		{Table{Dialect: Moses, Goal: "S"}, "[ok] [X] ||| [GOAL] ||| 1", "[GOAL] ||| &#91;ok&#93; ||| |||"},
		{Table{Dialect: Moses}, " [X] ||| a [X] ||| 1", ""},
		{Table{Dialect: Cdec}, " \t", ""},
	} {
		names, got := NewNames(), ""
		rule, err := NewParser(c.table, names).Parse([]byte(c.line))
		if rule != nil {
			got = string(printerOf(Cdec, names).AppendRule(nil, rule))
		}
		if err != nil || got != c.want {
			t.Errorf("%s %q:\ngot  %q, %v\nwant %q", c.table.Dialect, c.line, got, err, c.want)
		}
	}
}

func badLines() map[Dialect]map[string]string {
	return map[Dialect]map[string]string{
		Cdec: {
			"a b c":                                      "expected [LABEL] |||",
			"a [X] ||| b [X] ||| 1":                      "is this a cdec table?",
			"[X] |||  ||| b":                             "source side is empty",
			"[X] ||| [X,2] a [X,1] ||| [1] [2]":          "numbered 1, 2",
			"[X] ||| a [X,1] ||| [2]":                    "does not number one of the 1",
			"[X] ||| a [X,1] ||| [1] [1]":                "uses gap 1 twice",
			"[X] ||| a [X,1] ||| b":                      "does not use gap 1",
			"[X] ||| a [X,1] ||| [Y,1]":                  "another label",
			"[X] ||| a ||| b ||| F=0,5":                  "not a finite number",
			"[X] ||| a ||| b ||| F=nan":                  "not a finite number",
			"[X] ||| a ||| b ||| F=-3e38":                "too large to add up",
			"[X] ||| a ||| b ||| 1e39":                   "not a finite number",
			"[X] ||| a ||| b ||| =1":                     "has no name",
			"[X] ||| a ||| b ||| ||| 0:0":                "not of the form 0-1",
			"[X] ||| a ||| b ||| ||| 0-1":                "outside the rule",
			"[X] ||| a [X,1] ||| b [1] ||| ||| 0-1":      "touches a gap",
			"[X] ||| [GOAL,1] a ||| [1]":                 "only a rule for the goal label",
			"[GOAL] ||| [X,1] ||| [1]":                   "must start, on both sides",
			"[GOAL] ||| [GOAL,1] </s> ||| [1]":           "on both sides or on neither",
			"[GOAL] ||| [GOAL,1] ||| [1]":                "more than its goal gap",
			"[X] ||| a |||" + strings.Repeat(" b", 1001): "the limit is 1000",
		},
		Joshua: {"[X]|||a|||b|||1": "expected [LABEL] |||"},
		Moses: {
			"a ||| b ||| 1":                                  "hierarchical Moses table",
			"a [NP] ||| b [X] ||| 1":                         "source syntax is not supported",
			"a [X][X] [X] ||| [X][X] [X] ||| 1":              "no link pairs",
			"a [X][A] [X] ||| [X][B] [X] ||| 1 ||| 1-0":      "different labels",
			"a [X] ||| b [X] ||| -1":                         "not their logarithms",
			"a [X] ||| b [X] ||| 1 ||| ||| ||| rare":         "pairs of name and value",
			"a [X] ||| b [X] ||| 1\na [X] ||| c [X] ||| 1 1": "has 2 scores, but the first rule has 1",
		},
	}
}

func TestBadRulesGiveTheirCause(t *testing.T) {
	for dialect, cases := range badLines() {
		for text, cause := range cases {
			parser := NewParser(Table{Dialect: dialect}, NewNames())
			var err error
			for line := range strings.Lines(text) {
				_, err = parser.Parse([]byte(line))
			}
			check.Fails(t, err, cause)
		}
	}
}

// Whatever one dialect accepts can be stored, and printed in every dialect as a rule of the same shape.
func FuzzRules(f *testing.F) {
	f.Add("[X] ||| [A,1] de [B,2] ||| [B,2] of [A,1] ||| 0.5 F=1 ||| 1-1")
	f.Add("[ok] [X][A] <s> [X] ||| [X][A] [] ||a [B] ||| 0.5 ||| 1-0 0-1 ||| 1 1 1 ||| a;b 1")
	f.Add("[GOAL] ||| <s> [X,1] </s> ||| <s> [X,1] </s> ||| a|||b=1")
	f.Add("[X] ||| a|||b ||| ||| F=1 F=2")
	dialects := []Dialect{Cdec, Joshua, Moses}
	f.Fuzz(func(t *testing.T, line string) {
		for _, from := range dialects {
			names := NewNames()
			rule, err := NewParser(Table{Dialect: from}, names).Parse([]byte(line))
			if rule == nil || err != nil {
				continue
			}
			stored := Rule{Source: rule.Source}
			if !stored.ReadRecord(rule.AppendRecord(nil)) || !reflect.DeepEqual(shapeOf(&stored), shapeOf(rule)) {
				t.Errorf("%+v is stored as %+v", rule, stored)
			}
			for _, to := range dialects {
				printed := printerOf(to, names).AppendRule(nil, rule)
				again, err := NewParser(Table{Dialect: to}, NewNames()).Parse(printed)
				if err != nil || again == nil || !reflect.DeepEqual(shapeOf(again), shapeOf(rule)) || len(again.Features) != len(rule.Features) {
					t.Errorf("from %s to %s, %q reads as %+v, %v", from, to, printed, again, err)
				}
			}
		}
	})
}

// shapeOf returns the sides of a rule with all words alike, and its links.
func shapeOf(r *Rule) (shape [3][]int) {
	for i, side := range [][]Symbol{r.Source, r.Target} {
		for _, symbol := range side {
			shape[i] = append(shape[i], int(min(symbol, 0)))
		}
	}
	for _, link := range r.Links {
		shape[2] = append(shape[2], int(link.Source), int(link.Target))
	}
	return shape
}
