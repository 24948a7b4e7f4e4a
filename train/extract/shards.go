package extract

import (
	"context"
	"encoding/binary"
	"errors"
	"sync"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/cluster"
)

// Step is one of the two steps of an extraction. Each can be split among
// processes, which all hold the same corpus and options, and so make the same plan.
type Step int

// The steps, in order. The first gives its totals and then a piece for each
// bucket. The second gives pieces of rules.
const (
	Collect Step = iota
	Score
	Steps
)

// Pieces is what all the parts of one step gave, as cluster.Outputs holds it.
type Pieces interface {
	Each(visit func([]byte) error) error
	Across(index int, visit func([]byte) error) error
}

// totals is what the parts of a step sum.
type totals struct {
	Occurrences     int64
	Plain, Labelled countOfCounts
}

func (t *totals) add(other *totals) {
	t.Occurrences += other.Occurrences
	t.Plain.merge(&other.Plain)
	t.Labelled.merge(&other.Labelled)
}

func sumTotals(pieces Pieces) (sum totals, err error) {
	err = pieces.Across(0, func(piece []byte) error {
		var part totals
		_, err := binary.Decode(piece, binary.LittleEndian, &part)
		sum.add(&part)
		return err
	})
	return sum, err
}

// RunPart does a part of a step, on what the step before it gave, and passes add its own pieces.
func (e *Extractor) RunPart(ctx context.Context, step Step, part cluster.Part, earlier Pieces, add func([]byte) error) (err error) {
	r := &run{Extractor: e}
	if r.plan, err = e.newPlan(ctx); err != nil {
		return err
	}
	first, end := part.Range(r.plan.buckets())
	if step == Collect {
		return r.sendMerged(ctx, first, end, add)
	}
	if r.totals, err = sumTotals(earlier); err != nil {
		return err
	}
	var mutex sync.Mutex
	read := func(buffer []byte, bucket int) ([]byte, error) {
		mutex.Lock()
		defer mutex.Unlock()
		err := earlier.Across(1+bucket, func(piece []byte) error {
			buffer = append(buffer, piece...)
			return nil
		})
		return buffer, err
	}
	return r.sendRules(ctx, first, end, read, add)
}

// sendMerged collects a range of the buckets. The pieces of the others are empty.
func (r *run) sendMerged(ctx context.Context, first, end int, add func([]byte) error) error {
	merged := r.newSpool()
	defer merged.close()
	if err := r.collect(ctx, first, end, merged); err != nil {
		return err
	}
	piece, err := binary.Append(nil, binary.LittleEndian, r.totals)
	for bucket := 0; err == nil; bucket++ {
		if err = add(piece); err != nil || bucket == r.plan.buckets() {
			break
		}
		piece, err = merged.read(piece[:0], bucket)
	}
	return err
}

// sendRules scores the rules, and frames each as its source side and then its record.
func (r *run) sendRules(ctx context.Context, first, end int, read bucketReader, add func([]byte) error) error {
	var piece, record []byte
	err := r.score(ctx, first, end, read, func(rule *grammar.Rule) (err error) {
		record = binary.AppendUvarint(record[:0], uint64(len(rule.Source)))
		for _, symbol := range rule.Source {
			record = binary.AppendUvarint(record, uint64(symbol-grammar.Gap(MaxGaps)))
		}
		record = rule.AppendRecord(record)
		if piece = appendFramed(piece, record); len(piece) >= r.bucketRecords*typicalRuleBytes {
			piece, err = piece[:0], add(piece)
		}
		return err
	})
	if err != nil {
		return err
	}
	return add(piece)
}

// typicalRuleBytes makes a piece of rules about as long as a bucket.
const typicalRuleBytes = 40

// Merge is Run, from the pieces of the two steps.
func (e *Extractor) Merge(ctx context.Context, collected, scored Pieces, sink func(*grammar.Rule) error) (Stats, error) {
	stats := Stats{Tally: e.text.Tally()}
	sum, err := sumTotals(collected)
	if stats.Occurrences = sum.Occurrences; err != nil {
		return stats, err
	}
	var rule grammar.Rule
	values := make([]float32, len(e.options.Features()))
	err = scored.Each(func(records []byte) error {
		for ; len(records) > 0; stats.Rules++ {
			var record []byte
			if record, records = cutFramed(records); !readRule(&rule, record, values) {
				return errors.New("a shard gave a malformed rule")
			}
			if err := sink(&rule); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	return stats, err
}

// readRule undoes sendRules. values is scratch, with room for each feature.
func readRule(rule *grammar.Rule, record []byte, values []float32) bool {
	c := binfmt.Cursor{Data: record}
	rule.Reset()
	for n := c.Count(); n > 0; n-- {
		rule.Source = append(rule.Source, grammar.Symbol(c.Uint())+grammar.Gap(MaxGaps))
	}
	if c.Overrun() || !rule.ReadRecord(record[c.At:]) {
		return false
	}
	// A record leaves out the features that are 0, and a table lists them.
	clear(values)
	for _, feature := range rule.Features {
		values[feature.ID] = feature.Value
	}
	rule.Features = rule.Features[:0]
	for id, value := range values {
		rule.Features = append(rule.Features, grammar.Feature{ID: int32(id), Value: value})
	}
	return true
}
