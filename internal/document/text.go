package document

import "strings"

// readText makes a passage of each line of plain text, and of each cell where a line has tabs.
func readText(s *source) (func() []edit, error) {
	for start := 0; start < len(s.text); {
		length := strings.IndexAny(s.text[start:], "\n\r\t\f\v")
		if length < 0 {
			length = len(s.text) - start
		}
		text := s.text[start : start+length]
		if hasLetter(text) {
			p := &passage{start: start, end: start + length, pieces: []piece{{kind: words, text: text, raw: text}}}
			if err := s.add(p); err != nil {
				return nil, err
			}
		}
		start += length + 1
	}
	return s.replacePassages, nil
}
