package extract

// maxPresized spares the memory for a bucket that is large only for one common target side.
const maxPresized = 1 << 17

// tally sums counts by target side and by rule.
type tally struct {
	targets, rules table[count]
	smoothing      bool // only smoothing needs rules
	countOfCounts  countOfCounts
}

func (t *tally) reset(records int) {
	records = min(records, maxPresized)
	if t.targets.reset(records); t.smoothing {
		t.rules.reset(records)
	}
}

func (t *tally) add(target, source uint64, c count) {
	if *t.targets.at(target) += c; t.smoothing {
		*t.rules.at(mix(target, source)) += c
	}
}

func (t *tally) classifyRules() {
	for _, s := range t.rules.slots {
		t.countOfCounts.add(s.value) // empty slots fall in class 0, which nothing reads
	}
}

// targetCounter learns what depends on all the occurrences of a target side:
// its total, and the counts of its rules. It is for one goroutine.
type targetCounter struct {
	options         *Options
	plain, labelled tally
	occurrence      occurrence
	kept            []keptRecord
	keys            []uint64 // of the totals of all kept records, end to end
	record          []byte
}

type keptRecord struct{ start, end, labelings int }

func newTargetCounter(options *Options, smoothing bool) *targetCounter {
	return &targetCounter{options: options, plain: tally{smoothing: smoothing}, labelled: tally{smoothing: smoothing}}
}

// count takes n framed records, which are all that their target sides have. It
// passes those that are not digests to emit, with their totals appended.
func (t *targetCounter) count(records []byte, n int, emit func(record []byte)) {
	strict, o := t.options.strict(), &t.occurrence
	if t.plain.reset(n); strict {
		t.labelled.reset(n)
	}
	t.kept, t.keys = t.kept[:0], t.keys[:0]
	for rest := records; len(rest) > 0; {
		var record []byte
		record, rest = cutFramed(rest)
		o.parse(record, t.options)
		o.hash()
		firstKey, source := len(t.keys), o.sourceHash<<8|uint64(o.shape)
		t.plain.add(o.targetHash, source, o.share)
		if t.keys = append(t.keys, o.targetHash); strict {
			t.addLabelings(o, source)
		}
		if o.source == nil {
			t.keys = t.keys[:firstKey]
		} else {
			end := len(records) - len(rest)
			t.kept = append(t.kept, keptRecord{end - len(record), end, len(t.keys) - firstKey - 1})
		}
	}
	t.plain.classifyRules()
	t.labelled.classifyRules()

	keys := t.keys
	for _, kept := range t.kept {
		t.record = appendTotal(append(t.record[:0], records[kept.start:kept.end]...), t.plain.targets.find(keys[0]).value)
		for _, key := range keys[1 : 1+kept.labelings] {
			t.record = appendTotal(t.record, t.labelled.targets.find(key).value)
		}
		keys = keys[1+kept.labelings:]
		emit(t.record)
	}
}

func (t *targetCounter) addLabelings(o *occurrence, source uint64) {
	for _, labels := range o.labelings {
		key := mix(o.targetHash, uint64(labels[0]))
		for rank := range o.shape.gaps() {
			key = mix(key, uint64(labels[1+o.shape.inTarget(rank)]))
		}
		t.labelled.add(key, source, o.labelingShare())
		t.keys = append(t.keys, key)
	}
}
