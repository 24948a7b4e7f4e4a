package extract

import "github.com/stele-mt/stele/internal/flat"

// fate is what becomes of the occurrences of a rule.
type fate uint8

const (
	recorded fate = iota
	digested
	ignored
)

// sightedRule gathers the sightings of one rule in a sentence pair.
type sightedRule struct {
	first, last int32 // in scanner.sightings
	count       count
	fate        fate
}

// collector decides which sightings are worth sorting, on one goroutine.
//
// The sketch holds the rules of each sentence pair once, so that a repeated hash
// is a rule of several pairs, or of a short one. The source sides of those are marked in it too.
type collector struct {
	scanner
	shortest *shortestSides
	filter   *sentenceFilter // nil keeps every rule
	totals   totals          // of the rules that are never merged

	rules      []sightedRule
	next       []int32      // by sighting: the next of the same rule, or 0
	index      table[int32] // by rule hash: one more than the place in rules
	firsts     []int32      // by hash: a sighting of it
	sources    table[bool]
	labelled   table[count]
	labels     []byte
	record     []byte
	lastNeeded []int32         // see shortestSides
	recent     [1 << 12]uint64 // rule hashes, each plus the number of its sentence pair
}

func (e *Extractor) newCollector(shortest *shortestSides) *collector {
	c := &collector{scanner: e.newScanner(), shortest: shortest}
	if e.options.Filter != nil {
		c.filter = &sentenceFilter{filter: e.options.Filter.Fork()}
	}
	return c
}

// needsSketch reports whether some rules that are seen once need no sorting, while
// others do. Smoothing counts the rules that the filter drops too.
func (o *Options) needsSketch() bool {
	return o.Pruning.MinPairs > 1 || o.Filter != nil && o.GoodTuring
}

func (c *collector) isShort() bool { return len(c.words) <= c.options.Pruning.ShortPair }

// group lists the distinct rules among the sightings, and their hashes.
func (c *collector) group() {
	c.index.reset(len(c.sightings))
	c.rules, c.hashes, c.next = c.rules[:0], c.hashes[:0], flat.Zeroed(c.next, len(c.sightings))
	for i := range int32(len(c.sightings)) {
		seen := &c.sightings[i]
		hash := seen.ruleHash()
		place := c.index.at(hash)
		if *place == 0 {
			c.rules, c.hashes = append(c.rules, sightedRule{first: i, last: i, count: seen.share}), append(c.hashes, hash)
			*place = int32(len(c.rules))
			continue
		}
		rule := &c.rules[*place-1]
		c.next[rule.last], rule.last = i, i
		rule.count += seen.share
	}
}

// fill adds the rules of the loaded pair, whose number is n, to the sketch. One that
// is added twice only costs some sorting, so a small cache of them is enough.
func (c *collector) fill(s sketch, n int) {
	c.hashes, c.firsts = flat.Resized(c.hashes, len(c.sightings)), flat.Resized(c.firsts, len(c.sightings))
	distinct := 0
	for i := range c.sightings {
		hash := c.sightings[i].ruleHash()
		recent := &c.recent[hash>>8%uint64(len(c.recent))]
		c.hashes[distinct], c.firsts[distinct] = hash, int32(i)
		if *recent != hash+uint64(n) {
			distinct++
		}
		*recent = hash + uint64(n)
	}
	c.fetched += s.fetch(c.hashes[:distinct])
	sources, short := c.hashes[:0], c.isShort()
	for i, hash := range c.hashes[:distinct] {
		if short {
			s.mark(hash)
		}
		if short || s.add(hash) {
			sources = append(sources, c.sightings[c.firsts[i]].sourceHash)
		}
	}
	c.fetched += s.fetch(sources)
	for _, hash := range sources {
		s.mark(hash)
	}
}

// collect passes emit the records and digests of the loaded pair. The sketch is nil if none is needed.
func (c *collector) collect(s sketch, emit func(record []byte, t tally)) {
	c.group()
	c.decide(s)
	c.totals.Occurrences += int64(len(c.sightings))
	c.sources.reset(len(c.rules))
	for i := range c.rules {
		rule := &c.rules[i]
		if rule.fate == ignored {
			continue
		}
		seen, t := &c.sightings[rule.first], tally{pairs: 1, inShortPair: c.isShort()}
		if counted := c.sources.at(seen.sourceHash); !*counted {
			t.sourcePairs, *counted = 1, true
		}
		if rule.fate == digested && !c.options.strict() {
			t.count, c.record = rule.count, c.appendDigest(c.record[:0], seen)
			emit(c.record, t)
		} else {
			c.emitRecords(rule, t, emit)
		}
	}
	if c.options.strict() && c.options.GoodTuring {
		c.classifyLabelings()
	}
}

// emitRecords gives a record for each run of the rule's sightings that have their words in the same place.
func (c *collector) emitRecords(rule *sightedRule, t tally, emit func(record []byte, t tally)) {
	var place uint64
	if rule.first != rule.last {
		place = c.place(&c.sightings[rule.first])
	}
	c.labels = c.labels[:0]
	for i, more := rule.first, true; more; i = c.next[i] {
		seen := &c.sightings[i]
		t.count += seen.share
		if c.sentence.labeler != nil {
			c.labels = c.appendWidth(c.labels, seen)
		}
		more = i != rule.last
		if more {
			previous := place
			place = c.place(&c.sightings[c.next[i]])
			if place == previous {
				continue
			}
		}
		if rule.fate == recorded {
			c.record = c.appendRecord(c.record[:0], seen)
		} else {
			c.record = c.appendDigest(c.record[:0], seen)
		}
		if c.sentence.labeler != nil {
			c.record = appendFramed(c.record, c.labels)
		}
		emit(c.record, t)
		t, c.labels = tally{}, c.labels[:0]
	}
}

func (c *collector) decide(s sketch) {
	if c.filter != nil {
		c.filter.load(c.words, c.options.MaxSourceSymbols)
	}
	if c.shortest != nil {
		c.lastNeeded = c.shortest.lastNeeded(c.lastNeeded, c.words)
	}
	if s != nil {
		for i := range c.rules {
			c.hashes = append(c.hashes, c.sightings[c.rules[i].first].sourceHash)
		}
		c.fetched += s.fetch(c.hashes)
	}
	for i := range c.rules {
		rule := &c.rules[i]
		seen := &c.sightings[rule.first]
		whole := &c.sentence.pairs[seen.whole]
		wanted := c.filter == nil || c.filter.keeps(whole.source, c.placeGaps(&seen.gaps).inSource(), seen.sourceHash)
		switch {
		case (wanted || c.options.GoodTuring) && s != nil && s.repeated(c.hashes[i]):
			continue
		case wanted && c.spared(whole, seen):
			continue
		case wanted && s.repeated(seen.sourceHash):
			rule.fate = digested
		default:
			rule.fate = ignored
		}
		c.totals.Plain.add(rule.count) // this pair has all its occurrences
	}
}

// spared reports whether pruning keeps a rule however rare it is.
func (c *collector) spared(whole *phrasePair, seen *sighting) bool {
	return c.options.Pruning.spares(int(whole.source.len()), int(seen.gaps.n)) ||
		c.lastNeeded[whole.source.end-1] >= whole.source.start && c.shortest.holds(seen.sourceHash)
}

// classifyLabelings classes the labelled forms of the rules that are never merged.
func (c *collector) classifyLabelings() {
	c.labelled.reset(len(c.sightings))
	for _, rule := range c.rules {
		for i, more := rule.first, rule.fate != recorded; more; i, more = c.next[i], i != rule.last {
			seen := &c.sightings[i]
			labelings := c.labelingsOf(seen)
			for _, labels := range labelings {
				*c.labelled.at(labelledHash(seen.ruleHash(), seen.shape, labels)) += seen.share / count(len(labelings))
			}
		}
	}
	for _, s := range c.labelled.slots {
		if s.key != 0 {
			c.totals.Labelled.add(s.value)
		}
	}
}
