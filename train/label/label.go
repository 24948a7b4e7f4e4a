// Package label names the nonterminals of extracted rules. A Labeler maps each
// occurrence of a phrase pair to its labels: a rule's left-hand side takes the
// label of the pair it was made from, and a gap that of the pair it replaced.
//
// New finds every label of the corpus in one quick pass and numbers them in
// byte order, so ids are final before extraction starts, whatever the threads do.
package label

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/internal/tree"
	"github.com/stele-mt/stele/train/corpus"
)

// Span is the words from Start up to, but not including, End.
type Span struct{ Start, End int }

// scheme is one way to label phrase pairs.
type scheme interface {
	// view returns fresh scratch for one goroutine.
	view() view
	name(tree.Category) string
}

// view labels the phrase pairs of one sentence pair at a time.
type view interface {
	load(n int, pairs *pairTable)
	appendLabels(labels []tree.Category, source, target Span) []tree.Category
}

// key is a label before it has an id: one category for each scheme.
type key [maxParts]tree.Category

// Labeler labels the phrase pairs of one corpus. It is immutable: each
// goroutine asks it through a Worker of its own.
type Labeler struct {
	corpus  *corpus.Parallel
	schemes []scheme
	maxSpan int
	ids     map[key]grammar.Label
	names   *grammar.Vocabulary
}

// New returns the labeller that spec names: "none", one of Schemes, or two of
// them joined by "+". The corpus must be aligned.
func New(ctx context.Context, spec string, text *corpus.Parallel, options Options) (*Labeler, error) {
	if err := Check(spec, options); err != nil {
		return nil, err
	}
	l := &Labeler{corpus: text, maxSpan: options.MaxSpan, names: grammar.NewNames().Labels}
	if spec == None {
		return l, nil
	}
	if len(text.Links) != text.Len() {
		return nil, errors.New("labels need a word alignment of the corpus")
	}
	if l.maxSpan == 0 {
		l.maxSpan = corpus.MaxWords
	}
	var err error
	if l.schemes, err = newSchemes(ctx, spec, text.Target, options); err != nil {
		return nil, err
	}
	keys, err := l.collect(ctx, options.Threads)
	if err != nil {
		return nil, fmt.Errorf("labelling: %w", err)
	}
	l.number(keys)
	return l, nil
}

// Names spells the labels. It starts with grammar.Goal and grammar.X, which
// only the labeller "none" uses; the rest are in byte order, so comparing two
// ids compares their names. The caller must not add to it while workers run.
func (l *Labeler) Names() *grammar.Vocabulary { return l.names }

// Plain reports whether every phrase pair is labelled grammar.X.
func (l *Labeler) Plain() bool { return len(l.schemes) == 0 }

// collect returns the labels of all phrase pairs within the span limit.
func (l *Labeler) collect(ctx context.Context, threads int) (map[key]struct{}, error) {
	workers := make([]*Worker, parallel.Threads(threads))
	seen := make([]map[key]struct{}, len(workers))
	for i := range workers {
		workers[i], seen[i] = l.NewWorker(), map[key]struct{}{}
	}
	err := parallel.For(ctx, threads, l.corpus.Len(), func(worker, n int) error {
		w := workers[worker]
		if w.Load(n); w.tooLong {
			return nil
		}
		for source, target := range w.pairs.all(l.maxSpan) {
			for _, k := range w.keysOf(source, target) {
				seen[worker][k] = struct{}{}
			}
		}
		return nil
	})
	for _, more := range seen[1:] {
		maps.Copy(seen[0], more)
	}
	return seen[0], err
}

func (l *Labeler) number(keys map[key]struct{}) {
	byName := map[string][]key{}
	parts := make([]string, len(l.schemes))
	for k := range keys {
		for i, scheme := range l.schemes {
			// Annotations must not pose as a double label.
			parts[i] = strings.ReplaceAll(scheme.name(k[i]), "&", "_AMP_")
		}
		name := strings.Join(parts, grammar.PartSeparator)
		byName[name] = append(byName[name], k)
	}
	l.ids = make(map[key]grammar.Label, len(keys))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		id := grammar.Label(l.names.Add(name))
		for _, k := range byName[name] {
			l.ids[k] = id
		}
	}
}

// Worker is one goroutine's access to a Labeler. Once its scratch has grown,
// it allocates nothing.
type Worker struct {
	labeler *Labeler
	views   []view
	pairs   pairTable
	tooLong bool
	parts   [maxParts][]tree.Category
	keys    []key
	labels  []grammar.Label
}

// NewWorker returns a Worker with no sentence pair loaded.
func (l *Labeler) NewWorker() *Worker {
	w := &Worker{labeler: l}
	for _, scheme := range l.schemes {
		w.views = append(w.views, scheme.view())
	}
	return w
}

// Load turns to sentence pair n of the corpus.
func (w *Worker) Load(n int) {
	if w.labeler.Plain() {
		return
	}
	text := w.labeler.corpus
	sourceLen, targetLen := len(text.Source.Sentence(n)), len(text.Target.Sentence(n))
	if w.tooLong = max(sourceLen, targetLen) > corpus.MaxWords; w.tooLong {
		return
	}
	w.pairs.load(text.Links[n], sourceLen, targetLen)
	for _, view := range w.views {
		view.load(n, &w.pairs)
	}
}

// Labels returns the distinct labels of a phrase pair, tight or loose, of the
// loaded sentence pair. Only target syntax gives several (a unary chain) or
// none (the pair must not be extracted). The result lives until the next call.
func (w *Worker) Labels(source, target Span) []grammar.Label {
	w.labels = w.labels[:0]
	switch {
	case w.labeler.Plain():
		w.labels = append(w.labels, grammar.X)
	case !w.tooLong && source.End-source.Start <= w.labeler.maxSpan:
		for _, k := range w.keysOf(source, target) {
			if id, ok := w.labeler.ids[k]; ok && !slices.Contains(w.labels, id) {
				w.labels = append(w.labels, id)
			}
		}
	}
	return w.labels
}

func (w *Worker) keysOf(source, target Span) []key {
	for i, view := range w.views {
		w.parts[i] = view.appendLabels(w.parts[i][:0], source, target)
	}
	w.keys = w.keys[:0]
	for _, first := range w.parts[0] {
		if len(w.views) == 1 {
			w.keys = append(w.keys, key{first})
		}
		for _, second := range w.parts[1] {
			w.keys = append(w.keys, key{first, second})
		}
	}
	return w.keys
}
