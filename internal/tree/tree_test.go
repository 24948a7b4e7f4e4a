package tree

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
)

func (p *Parser) spell(t Tree) string {
	var nodes []string
	for _, node := range t {
		nodes = append(nodes, fmt.Sprintf("%s:%d-%d", p.Labels.Name(node.Label), node.Start, node.End))
	}
	return strings.Join(nodes, " ")
}

func sentences(lines ...string) Sentences {
	vocabulary := new(grammar.Vocabulary)
	ids := make([][]int32, len(lines))
	for i, line := range lines {
		for _, word := range textio.Fields(line) {
			ids[i] = append(ids[i], vocabulary.Add(word))
		}
	}
	return Sentences{len(lines), func(i int) []int32 { return ids[i] }, vocabulary}
}

type parseCase struct{ line, words, want string }

func goodTrees() []parseCase {
	const cat = "NP:0-2 DT:0-1 N:1-2 NN:1-2"
	return []parseCase{
		{"(NP (DT the) (N (NN cat)))", "the cat", cat},
		{" (ROOT\t( NP(DT the)(N (NN cat ) ) ) )\r", "the cat", cat},
		{"( (NP (DT the) (N (NN cat))) )", "the cat", cat},
		{"(TOP (A a) (B b))", "a b", "TOP:0-2 A:0-1 B:1-2"},
		{`<tree label="TOP"><tree label="NP"> <tree label="DT">the</tree> <tree label="N" pcfg="-1"> <tree label="NN"> cat </tree> </tree> </tree></tree>`, "the cat", cat},
		{`the cat <tree span="0-0" label="DT"/> <tree span="1" label="NN"/> <tree span="1-1" label="N"/> <tree span="0-1" label="NP"/>`, "the cat", cat},
		{`( <tree label="&apos;&apos;"> &lt; & &#91; &bar; &amp;lt; </tree>`, "( < & &#91; | &amp;lt;", "'':1-6"},
		{"(S (-LRB- -LRB-) (X f-LRB-x-RRB-) (X -LSB-) (X 1\\/2) (X ``))", `( f(x) -lsb- 1/2 "`, "S:0-5 -LRB-:0-1 X:1-2 X:2-3 X:3-4 X:4-5"},
		{"(S (X <tree) (E))", "<tree", "S:0-1 X:0-1"},
		{"", "a", ""}, {"(())", "a", ""}, {"(ROOT ())", "a", ""}, {"( a )", "( a )", ""}, {"a b", "a b", ""},
	}
}

func badTrees() []parseCase {
	return []parseCase{
		{"(S (A a) (B c))", "a b", `word 2 is "c" here but "b"`},
		{"(S (A A))", "a", `word 1 is "A"`},
		{"(S (A a))", "a b", "1 words here but 2"},
		{"(S (A a)", "a", "not closed"},
		{"(S a))", "a", "text follows"},
		{"(S a) (S b)", "a b", "text follows"},
		{"a c", "a b", "want a tree"},
		{strings.Repeat("(A a ", MaxDepth+1), "a", "deeper than"},
		{strings.Repeat(`<tree label="A">`, MaxDepth+1), "a", "deeper than"},
		{strings.Repeat("(A ", MaxChain+1) + "a" + strings.Repeat(")", MaxChain+1), "a", "over the same words"},
		{"(A" + strings.Repeat(" a", MaxWords+1) + ")", "a", "longer than"},
		{`<tree label="A"> a`, "a", "not closed"},
		{`<tree label="A"> a </tree> </tree>`, "a", "closes nothing"},
		{`<tree label="A"> < </tree>`, "<", "malformed XML"},
		{`<tree label="A B"> a </tree>`, "a", "no blank"},
		{`a <tree label="A" span="0-1"/>`, "a", "out of range"},
		{`a b <tree label="A" span="1-0"/>`, "a b", "first and a last"},
	}
}

func TestParse(t *testing.T) {
	var p Parser
	for _, c := range goodTrees() {
		if tree, err := p.Parse(c.line, textio.Fields(c.words)); err != nil || p.spell(tree) != c.want {
			t.Errorf("%s: got %q, %v, want %q", c.line, p.spell(tree), err, c.want)
		}
	}
	for _, c := range badTrees() {
		if _, err := p.Parse(c.line, textio.Fields(c.words)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60s: got %v, want %q", c.line, err, c.want)
		}
	}
	p.IgnoreCase = true
	if _, err := p.Parse("(S (A Über) (B F-LRB-))", []string{"über", "f("}); err != nil {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range append(goodTrees(), badTrees()...) {
		if len(c.line) < 1000 {
			f.Add(c.line)
		}
	}
	f.Fuzz(func(t *testing.T, line string) {
		var p Parser
		_, _ = p.Parse(line, nil) // finds the leaves, so that the second try gets past their check
		words := slices.Clone(p.leaves)
		tree, err := p.Parse(line, words)
		if err != nil {
			return
		}
		checkTree(t, tree, len(words))
		var index Index
		index.Load(tree, len(words))
		for _, node := range tree {
			if !slices.Contains(index.At(int(node.Start), int(node.End)), node) {
				t.Errorf("%v is not in the index", node)
			}
		}
	})
}

func checkTree(t *testing.T, tree Tree, words int) {
	sorted := slices.Clone(tree)
	sorted.Sort()
	if !slices.Equal(tree, sorted) || slices.ContainsFunc(tree, func(n Node) bool { return n.Label < 0 || n.Start >= n.End || int(n.End) > words }) {
		t.Errorf("%v is no tree over %d words", tree, words)
	}
}

func TestReadTrees(t *testing.T) {
	text := sentences("a", "", "b")
	for content, want := range map[string]string{
		"\ufeff(A a) \r\n\r\n(B b)": "",
		"(A a)\n\n(B c)\n":          `trees:3: word 1 is "c"`,
		"(A a)\n\n":                 "has 2 sentences but the corpus has 3",
		"(A a)\n\n(B b)\n(C c)\n":   "has 4 sentences but the corpus has 3",
		"a\n\nb\n":                  "no annotation",
		"":                          "has 0 sentences",
	} {
		var p Parser
		trees, err := p.ReadTrees(t.Context(), testdir.Write(t, "trees", content), text)
		if want == "" && (err != nil || p.spell(trees[2]) != "B:0-1") || want != "" && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, %v, want %q", content, trees, err, want)
		}
	}
}

func TestReadsTheDataSets(t *testing.T) {
	for _, name := range []string{"news-de-en/train.en", "news-de-en/dev.en", "news-de-en/test.en", "kyoto-ja-en/train.en"} {
		path := testdir.Data(t, name)
		lines, err := textio.ReadLines(path)
		check.OK(t, err)
		if _, err := new(Parser).ReadTrees(t.Context(), path+".tree", sentences(lines...)); err != nil {
			t.Error(err)
		}
	}
}

func TestAppendAll(t *testing.T) {
	var p Parser
	tree, err := p.Parse("(SBAR (WHNP (WDT which)) (VP (VBZ is) (NP (DT the) (NN problem))))", textio.Fields("which is the problem"))
	check.OK(t, err)
	var index Index
	index.Load(tree, 4)
	for span, want := range map[[2]int]string{
		{0, 1}: "WHNP WDT SBAR/VP",
		{1, 3}: "VBZ+DT VP/NN",
		{1, 4}: `VP VBZ+NP VBZ+DT+NN SBAR\WHNP SBAR\WDT`,
	} {
		var names []string
		for _, label := range index.AppendAll(nil, span[0], span[1]) {
			names = append(names, label.Name(&p.Labels))
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%v: got %s, want %s", span, got, want)
		}
	}
}

// slowLabels tries every choice of nodes.
func slowLabels(tree Tree, start, end uint16) map[Category]bool {
	labels := map[Category]bool{}
	addIf := func(applies bool, c Category) {
		if applies {
			labels[c] = true
		}
	}
	for _, a := range tree {
		addIf(a.Start == start && a.End == end, Category{A: a.Label})
		for _, b := range tree {
			addIf(a.Start == start && a.End == b.Start && b.End == end, Category{Plus, a.Label, b.Label, 0})
			addIf(a.Start == start && b.Start == end && b.End == a.End, Category{Slash, a.Label, b.Label, 0})
			addIf(a.End == end && b.End == start && b.Start == a.Start, Category{Backslash, a.Label, b.Label, 0})
			for _, c := range tree {
				addIf(a.Start == start && a.End == b.Start && b.End == c.Start && c.End == end, Category{DoublePlus, a.Label, b.Label, c.Label})
			}
		}
	}
	return labels
}

func TestAppendAllEqualsBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	var index Index
	for range 300 {
		words := 1 + random.IntN(7)
		tree := make(Tree, random.IntN(14))
		for i := range tree {
			start := random.IntN(words)
			tree[i] = Node{random.Int32N(5), uint16(start), uint16(start + 1 + random.IntN(words-start))}
		}
		tree.Sort()
		index.Load(tree, words)
		for start := range words {
			for end := start + 1; end <= words; end++ {
				got, want := index.AppendAll(nil, start, end), slowLabels(tree, uint16(start), uint16(end))
				if len(got) != len(want) || slices.ContainsFunc(got, func(c Category) bool { return !want[c] }) {
					t.Fatalf("%v, [%d,%d): got %v, want %v", tree, start, end, got, want)
				}
			}
		}
	}
}
