package label

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/train/corpus"
)

// monotone returns a corpus that translates each sentence word for word into itself.
func monotone(sentences ...string) *corpus.Parallel {
	text := &corpus.Parallel{Source: corpus.NewText(), Target: corpus.NewText()}
	for _, sentence := range sentences {
		words := strings.Fields(sentence)
		text.Source.Add(words)
		text.Target.Add(words)
		links := make([]corpus.Link, len(words))
		for i := range links {
			links[i] = corpus.Link{Source: uint16(i), Target: uint16(i)}
		}
		text.Links = append(text.Links, links)
	}
	return text
}

func newLabeler(t testing.TB, spec string, text *corpus.Parallel, options Options) *Labeler {
	t.Helper()
	labeler, err := New(t.Context(), spec, text, options)
	if err != nil {
		t.Fatal(err)
	}
	return labeler
}

func spell(w *Worker, source, target Span) string {
	var names []string
	for _, label := range w.Labels(source, target) {
		names = append(names, w.labeler.Names().Name(int32(label)))
	}
	return strings.Join(names, " ")
}

func TestAnnotatedLabels(t *testing.T) {
	const (
		knowWords = "we do not know what is happening ."
		know      = "(S (NP (PRP we)) (VP (VBP do) (RB not) (VP (VB know) (SBAR (WHNP (WP what)) (S (VP (VBZ is) (VP (VBG happening))))))) (. .))"
		wallWords = "the very great wall"
		wall      = "(ROOT (NP (DT the) (JJ very) (JJ great) (NN wall)))"
		sawWords  = "I saw him"
		saw       = "(S (NP (PRP I)) (VP (VBD saw) (NP (PRP him))))"
	)
	type spans = map[Span]string
	for i, c := range []struct {
		spec, words, tree, tags string
		options                 Options
		want                    spans
	}{
		{spec: None, words: sawWords, want: spans{{0, 2}: "X"}},
		{spec: SAMT, words: knowWords, tree: know,
			want: spans{{0, 1}: "NP:PRP", {1, 4}: "VP/SBAR", {5, 8}: "S:VP+.", {1, 8}: "VP+.", {0, 3}: "FAIL"}},
		{spec: SAMT, words: knowWords, tree: know, options: Options{DoubleConcatenation: true}, want: spans{{0, 3}: "NP:PRP+VBP+RB"}},
		{spec: SAMT, words: knowWords, tree: know, options: Options{Chains: TopOfChain}, want: spans{{0, 1}: "NP", {5, 8}: "S+."}},
		{spec: SAMT, words: knowWords, tree: know, options: Options{Chains: BottomOfChain}, want: spans{{0, 1}: "PRP", {5, 8}: "VP+."}},
		{spec: SAMT, words: wallWords, tree: wall, want: spans{{0, 3}: "NP/NN", {1, 4}: `DT\NP`, {2, 4}: "JJ+NN", {0, 4}: "NP"}},
		{spec: SAMT, words: wallWords, tree: wall, options: Options{MaxSpan: 3}, want: spans{{0, 3}: "NP/NN", {0, 4}: ""}},

		{spec: Boundary, words: sawWords, tags: "I|PRP saw|VBD him|PRP", want: spans{{0, 1}: "PRP-PRP", {1, 3}: "VBD-PRP", {0, 3}: "PRP-PRP"}},
		{spec: Boundary, words: sawWords, tree: saw, options: Options{SizeAware: true}, want: spans{{0, 1}: "PRP", {1, 3}: "VBD-PRP", {0, 3}: "PRP..PRP"}},
		{spec: Boundary, words: sawWords, tree: saw, tags: "I|P saw|V him|P", want: spans{{1, 3}: "V-P"}},
		{spec: Boundary, words: "a b a b a", options: Options{Classes: 2}, want: spans{{0, 1}: "C0-C0", {1, 3}: "C1-C0"}},
		{spec: "boundary+reorder1", words: sawWords, tree: saw, want: spans{{1, 3}: "VBD-PRP&&LM", {0, 3}: "PRP-PRP&&TOP"}},
		{spec: "reorder0+syntax", words: sawWords, tree: saw, want: spans{{0, 1}: "ATOMIC&&NP ATOMIC&&PRP", {0, 2}: ""}},

		{spec: Syntax, words: knowWords, tree: know, want: spans{{0, 1}: "NP PRP", {5, 7}: "S VP", {1, 3}: ""}},
		{spec: Syntax, words: "a", tree: "(NP (NP (NN a)))", want: spans{{0, 1}: "NP NN"}},
		{spec: Syntax, words: wallWords, tree: wall, options: Options{Binarize: Left},
			want: spans{{0, 1}: "DT", {0, 2}: "^NP", {0, 3}: "^NP", {0, 4}: "NP", {1, 4}: "", {2, 4}: ""}},
		{spec: Syntax, words: wallWords, tree: wall, options: Options{Binarize: Right},
			want: spans{{3, 4}: "NN", {2, 4}: "^NP", {1, 4}: "^NP", {0, 4}: "NP", {0, 2}: ""}},
		{spec: Syntax, words: wallWords, tree: wall, options: Options{Relax: 1},
			want: spans{{0, 2}: "DT+JJ", {1, 3}: "JJ+JJ", {1, 4}: `NP\DT`, {0, 3}: "NP/NN", {0, 4}: "NP"}},
		{spec: Syntax, words: knowWords, tree: know, options: Options{Relax: 1},
			want: spans{{1, 8}: `VP+. S\NP`, {3, 7}: "VP VB+SBAR", {0, 2}: ""}},
		{spec: Syntax, words: knowWords, tree: know, options: Options{Relax: 2},
			want: spans{{0, 2}: "NP++VBP", {1, 4}: "VP//SBAR", {1, 3}: "VBP+RB VP/VP", {0, 3}: ""}},
		{spec: Syntax, words: "a b c d", tree: "(S (P (A a) (B b)) (C c) (D d))", options: Options{Relax: 3}, want: spans{{1, 4}: `S\\A`}},
		{spec: Syntax, words: knowWords, tree: know, options: Options{Relax: 4}, want: spans{{0, 3}: "_FAIL", {0, 2}: "NP++VBP"}},
		{spec: Syntax, words: "a b c", tree: `<tree label="S"> <tree label="A"> a </tree> b c </tree>`, options: Options{Relax: 1, Binarize: Left},
			want: spans{{0, 2}: "^S", {1, 3}: `S\A`, {1, 2}: ""}},

		{spec: Syntax, words: "a b c d", tree: "(GOAL (OOV a) (X b) (X_ c) (A&&B d))",
			want: spans{{0, 4}: "GOAL", {0, 1}: "OOV", {1, 2}: "X", {2, 3}: "X_", {3, 4}: "A_AMP__AMP_B"}},
	} {
		t.Run(fmt.Sprint(i, c.spec), func(t *testing.T) {
			if c.tree != "" {
				c.options.TargetTrees = testdir.Write(t, "trees", c.tree)
			}
			if c.tags != "" {
				c.options.TargetTags = testdir.Write(t, "tags", c.tags)
			}
			w := newLabeler(t, c.spec, monotone(c.words), c.options).NewWorker()
			w.Load(0)
			for span, want := range c.want {
				if got := spell(w, span, span); got != want {
					t.Errorf("%v is %q, want %q", span, got, want)
				}
			}
		})
	}
}

func TestFailedParseGetsDefaultLabel(t *testing.T) {
	options := Options{TargetTrees: testdir.Write(t, "trees", "(A a)\n(())\n\n")}
	for _, spec := range []string{SAMT, Boundary, Syntax} {
		w := newLabeler(t, spec, monotone("a", "b c d", ""), options).NewWorker()
		w.Load(1)
		if got := spell(w, Span{0, 2}, Span{0, 2}); got != "FAIL" {
			t.Errorf("%s gives %q", spec, got)
		}
	}
}

func TestOverlongSentenceHasNoLabels(t *testing.T) {
	w := newLabeler(t, "boundary+reorder0", monotone(strings.Repeat("a ", corpus.MaxWords+1), "a"), Options{}).NewWorker()
	for n, want := range []int{0, 1} {
		w.Load(n)
		if got := w.Labels(Span{0, 1}, Span{0, 1}); len(got) != want {
			t.Errorf("sentence %d has the labels %v", n, got)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		spec    string
		options Options
		want    string
	}{
		{"", Options{}, "unknown labels"},
		{"none+samt", Options{}, "unknown labels"},
		{"boundary+reorder0+reorder1", Options{}, "two of those"},
		{"reorder0+reorder0", Options{}, "must differ"},
		{SAMT, Options{TargetTags: "tags"}, "samt labels need a parse"},
		{"boundary+syntax", Options{}, "--target-trees"},
		{SAMT, Options{TargetTrees: "trees", Chains: "middle"}, `not "middle"`},
		{Syntax, Options{TargetTrees: "trees", Binarize: "up"}, `not "up"`},
		{Syntax, Options{TargetTrees: "trees", Relax: 5}, "from 0 to 4"},
		{Boundary, Options{Classes: -1}, "word classes"},
		{SAMT, Options{TargetTrees: testdir.Write(t, "trees", "(A b)")}, `trees:1: word 1 is "b" here but "a"`},
	} {
		if _, err := New(t.Context(), c.spec, monotone("a"), c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q, %+v: got %v, want %q", c.spec, c.options, err, c.want)
		}
	}
	unaligned := monotone("a")
	unaligned.Links = nil
	if _, err := New(t.Context(), Reorder0, unaligned, Options{}); err == nil {
		t.Error("a corpus with no alignment is accepted")
	}
}

func TestIDsAreOrderedAndCallsDoNotAllocate(t *testing.T) {
	text, trees := randomCorpus(200)
	options := Options{TargetTrees: testdir.Write(t, "trees", trees), Binarize: Left, Relax: 4, DoubleConcatenation: true}
	for _, spec := range []string{"samt+reorder1", "syntax+boundary", Reorder0} {
		options.Threads = 1
		labeler := newLabeler(t, spec, text, options)
		options.Threads = 5
		names := labeler.Names().All()
		if !slices.Equal(names, newLabeler(t, spec, text, options).Names().All()) {
			t.Errorf("%s: the labels depend on the threads", spec)
		}
		if names[grammar.Goal] != grammar.GoalName || names[grammar.X] != grammar.XName || !slices.IsSorted(names[2:]) {
			t.Errorf("%s: the labels are out of order: %v", spec, names)
		}
		w := labeler.NewWorker()
		for n := range text.Len() {
			w.Load(n)
			for _, p := range slowPairs(text, n, false) {
				if len(w.Labels(p.source, p.target)) == 0 {
					t.Fatalf("%s: %v of sentence %d has no label", spec, p, n)
				}
			}
		}
		if allocations := testing.AllocsPerRun(1, func() { labelAll(w) }); allocations > 0 {
			t.Errorf("%s: %v allocations", spec, allocations)
		}
	}
}

// labelAll returns the number of phrase pairs, and of those with a label.
func labelAll(w *Worker) (pairs, labelled int) {
	for n := range w.labeler.corpus.Len() {
		w.Load(n)
		for source, target := range w.pairs.all(w.labeler.maxSpan) {
			pairs++
			labelled += min(len(w.Labels(source, target)), 1)
		}
	}
	return pairs, labelled
}

func BenchmarkNews(b *testing.B) {
	path := func(name string) string { return testdir.Data(b, "news-de-en", name) }
	text, err := corpus.ReadParallel(path("train.de"), path("train.en"))
	if err == nil {
		err = text.ReadLinks(path("train.align"))
	}
	if err != nil {
		b.Fatal(err)
	}
	options := Options{TargetTrees: path("train.en.tree"), MaxSpan: 10, Threads: 1}
	for _, spec := range append(Schemes(), "samt+reorder1") {
		b.Run(spec+"/new", func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(newLabeler(b, spec, text, options).Names().Len()-2), "labels")
			}
		})
		b.Run(spec+"/all", func(b *testing.B) {
			w := newLabeler(b, spec, text, options).NewWorker()
			var pairs, labelled int
			for b.Loop() {
				pairs, labelled = labelAll(w)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*pairs), "ns/pair")
			b.ReportMetric(100*float64(labelled)/float64(pairs), "%labelled")
		})
	}
}
