package text

// Cut returns a text in parts that hold one sentence each, with its frame and the
// blanks after it. A model that takes tokens finds no sentences, and gives one part.
func (c *Codec) Cut(text string) []string {
	if !c.isRaw() {
		return []string{text}
	}
	var parts []string
	line, from := c.source.read(text), 0
	for _, sentence := range line.Sentences[1:] {
		to := line.tokens[sentence.start].start
		parts, from = append(parts, text[from:to]), to
	}
	return append(parts, text[from:])
}
