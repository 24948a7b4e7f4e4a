package textio

func isBlank(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n')
}

// AppendFields appends the words of line to words. Only space, tab, CR and LF
// end a word, as in the field's other tools: a no-break space does not.
func AppendFields[T string | []byte](words []T, line T) []T {
	for i := 0; i < len(line); i++ {
		start := i
		for i < len(line) && !isBlank(line[i]) {
			i++
		}
		if i > start {
			words = append(words, line[start:i])
		}
	}
	return words
}

// Fields returns the words of line, as AppendFields finds them.
func Fields(line string) []string { return AppendFields(nil, line) }
