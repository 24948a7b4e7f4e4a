package lm

const queueSize = 128

// queue adds n-grams to a Builder in batches. Builder.Add waits for memory at
// every word of an n-gram. Here the lookups of a batch go word by word together,
// so that their waits overlap.
type queue struct {
	builder *Builder
	// blame, if set, adds to an error the line that its n-gram came from.
	blame func(line int, err error) error

	order   int
	words   []Word
	waiting []queued
}

type queued struct {
	line             int
	logProb, backoff float32
	parts            [2]ngram // the context and the suffix, as far as they have been looked up
}

// add is Builder.Add, but an error may belong to an earlier n-gram. Call flush at the end.
func (q *queue) add(line int, words []Word, logProb, backoff float32) error {
	if len(words) != q.order || len(q.waiting) == queueSize {
		if err := q.flush(); err != nil {
			return err
		}
	}
	q.order = len(words)
	if q.order == 1 {
		return q.failure(line, q.builder.Add(words, logProb, backoff))
	}
	if err := q.builder.admit(q.order, words...); err != nil {
		return q.failure(line, err)
	}
	q.words, q.waiting = append(q.words, words...), append(q.waiting, queued{line: line, logProb: logProb, backoff: backoff})
	return nil
}

func (q *queue) failure(line int, err error) error {
	if err == nil || q.blame == nil {
		return err
	}
	return q.blame(line, err)
}

func (q *queue) flush() error {
	b, resizes := q.builder, q.builder.resizes
	q.findParts()
	for i := range q.waiting {
		n, words := &q.waiting[i], q.words[i*q.order:][:q.order]
		context, suffix := n.parts[0], n.parts[1]
		if !context.has(listed) || !suffix.has(listed) || b.resizes != resizes {
			context, suffix = b.parts(words)
		}
		if err := b.addNew(q.order, context.id, suffix.id, words[q.order-1], n.logProb, n.backoff); err != nil {
			return q.failure(n.line, err)
		}
	}
	q.words, q.waiting = q.words[:0], q.waiting[:0]
	return nil
}

// findParts looks up one more word of every part in each round, and fetches for the round after it.
func (q *queue) findParts() {
	tables := q.builder.tables
	for length := 1; length < q.order; length++ {
		for i := range q.waiting {
			for start := range 2 {
				part, words := &q.waiting[i].parts[start], q.words[i*q.order+start:(i+1)*q.order]
				if length == 1 {
					*part = ngram{id: uint32(words[0]), flags: listed}
				} else if part.has(listed) {
					*part = tables[length-2].find(part.id, words[length-1])
				}
				if length < len(words) {
					tables[length-1].prefetch(part.id, words[length])
				}
			}
		}
	}
}
