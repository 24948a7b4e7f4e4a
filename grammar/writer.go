package grammar

import (
	"errors"
	"io"
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/trie"
)

// Summary describes a compiled grammar.
type Summary struct {
	Rules       int64 `json:"rules"`
	Sides       int64 `json:"sides"` // distinct unlabelled source sides
	GoalRules   int64 `json:"goal_rules"`
	MaxGaps     int   `json:"max_gaps"`
	MaxSource   int   `json:"max_source"` // symbols
	Labeled     bool  `json:"labeled"`    // some label is neither X nor Goal
	Preferences bool  `json:"preferences"`
	// UnaryLabels are the left-hand sides of rules whose source is one gap.
	UnaryLabels []Label `json:"unary_labels"`
	// Ranges holds the lowest and highest value of each dense feature, 0 included.
	Ranges [][2]float32 `json:"ranges"`
}

func (s *Summary) add(r *Rule) {
	s.Rules++
	s.MaxGaps, s.MaxSource = max(s.MaxGaps, len(r.Gaps)), max(s.MaxSource, len(r.Source))
	s.Labeled = s.Labeled || r.LHS > X || slices.ContainsFunc(r.Gaps, func(l Label) bool { return l > X })
	s.Preferences = s.Preferences || len(r.Labelings) > 0
	if r.LHS == Goal {
		s.GoalRules++
	}
	if len(r.Source) == 1 && len(r.Gaps) == 1 {
		if at, found := slices.BinarySearch(s.UnaryLabels, r.LHS); !found {
			s.UnaryLabels = slices.Insert(s.UnaryLabels, at, r.LHS)
		}
	}
	for _, f := range r.Features {
		if f.ID < DenseFeatures {
			if bounds := &s.Ranges[f.ID]; f.Value < bounds[0] {
				bounds[0] = f.Value
			} else if f.Value > bounds[1] {
				bounds[1] = f.Value
			}
		}
	}
}

// Writer streams sorted rules into a compiled grammar. Its memory grows with
// the vocabularies, not with the rules.
type Writer struct {
	file          *binfmt.Writer
	cells, starts *binfmt.Spool
	trie          *trie.Builder
	book          Codebook
	summary       Summary

	size           uint64 // of the rules section
	key, lastKey   []trie.Symbol
	record, framed []byte
}

// NewWriter starts a grammar that goes to out, with temporary files in the
// folder scratch. Defer its Discard.
func NewWriter(out io.Writer, scratch string) (*Writer, error) {
	cells, err := binfmt.NewSpool(scratch)
	if err != nil {
		return nil, err
	}
	starts, err := binfmt.NewSpool(scratch)
	if err != nil {
		cells.Discard()
		return nil, err
	}
	w := &Writer{file: binfmt.NewWriter(out, format()), cells: cells, starts: starts, trie: trie.NewBuilder(cells)}
	w.summary.Ranges = make([][2]float32, DenseFeatures)
	w.file.Section("rules")
	return w, nil
}

// Add writes a rule. Rules come in a lexicographic order of their unlabelled
// source sides, and within one side those with equal Gaps come together.
func (w *Writer) Add(r *Rule) error {
	if len(r.Source) == 0 {
		return errors.New("a rule has an empty source side")
	}
	framed := w.framed[:0]
	if w.key = r.AppendKey(w.key[:0]); !slices.Equal(w.key, w.lastKey) {
		if err := w.trie.Add(w.key, uint32(w.summary.Sides)); err != nil {
			return err
		}
		w.summary.Sides++
		w.starts.AppendUint64(w.size)
		shared := 0
		for shared < min(len(w.key), len(w.lastKey)) && w.key[shared] == w.lastKey[shared] {
			shared++
		}
		w.record = appendUint(w.record[:0], shared)
		for _, symbol := range w.key[shared:] {
			w.record = appendUint(w.record, symbol)
		}
		framed = append(appendUint(framed, len(w.record)), w.record...)
		w.key, w.lastKey = w.lastKey, w.key
	}
	w.summary.add(r)
	w.record = r.AppendRecord(w.record[:0], &w.book)
	w.framed = append(appendUint(framed, len(w.record)), w.record...)
	w.file.Append(w.framed)
	w.size += uint64(len(w.framed))
	return w.file.Err()
}

// Finish completes the grammar and returns its identity, a hash of its content.
func (w *Writer) Finish(names *Names) (uint64, error) {
	if err := w.trie.Finish(); err != nil {
		return 0, err
	}
	w.starts.AppendUint64(w.size)
	w.file.WriteSpool("sides", w.starts)
	w.file.WriteSpool("trie", w.cells)
	w.file.Section("codebook")
	for _, values := range w.book.values {
		coded := appendUint(nil, len(values))
		for _, value := range values {
			coded = binfmt.AppendFloat(coded, value)
		}
		w.file.Append(coded)
	}
	w.file.WriteStrings("source", names.Source.All())
	w.file.WriteStrings("target", names.Target.All())
	w.file.WriteStrings("labels", names.Labels.All())
	w.file.WriteStrings("features", names.Features.All())
	w.summary.Ranges = w.summary.Ranges[:min(names.Features.Len(), DenseFeatures)]
	binfmt.WriteJSON(w.file, "summary", w.summary)
	return w.file.Finish()
}

// Discard removes the temporary files.
func (w *Writer) Discard() {
	w.cells.Discard()
	w.starts.Discard()
}
