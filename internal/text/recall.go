package text

import "slices"

// Recall gives sentences the translations that lookup knows for their text, in Given.
// Several sentences that it knows as one text become one Sentence. A text may
// include some of the frame around it, such as its tags or its quotes.
func (l *Line) Recall(lookup func(text string) (translation string, ok bool)) {
	if l.tokens == nil || l.Sentences[0].end == 0 {
		return
	}
	var sentences []Sentence
	framed := 0
	for rest := l.Sentences; len(rest) > 0; {
		s, count := l.recallFirst(rest, lookup)
		s.before = l.frameBefore(framed, s.start, s.first)
		sentences, framed, rest = append(sentences, s), s.end, rest[count:]
	}
	l.Sentences, l.after = sentences, l.frame(framed, len(l.tokens))
}

// recallFirst returns the longest known run at the start of some sentences and its length, or else the first as it is.
func (l *Line) recallFirst(sentences []Sentence, lookup func(string) (string, bool)) (Sentence, int) {
	const longestRun, deepestFrame = 6, 3
	head := sentences[0]
	for count := min(len(sentences), longestRun); count > 0; count-- {
		last := &sentences[count-1]
		stop := min(l.sentenceEnd(last.start), last.end+deepestFrame)
		for first := max(head.start, head.first-deepestFrame); first <= head.first; first++ {
			for end := stop; end >= last.end; end-- {
				source := l.text[l.tokens[first].start:l.tokens[end-1].end]
				given, ok := lookup(source)
				if !ok {
					continue
				}
				run := Sentence{Given: given, line: l, start: head.start, first: first, end: end}
				for i := range count {
					run.Words = slices.Concat(run.Words, sentences[i].Words)
				}
				return run, count
			}
		}
	}
	return head, 1
}
