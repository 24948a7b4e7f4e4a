package input

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// Segment is a line of the form <seg id="7" grammar="g7.gz"> text </seg>.
type Segment struct {
	Text string
	// ID is empty, or a whole number.
	ID string
	// Grammars are the files that grammar, grammar1, grammar2 and so on name.
	Grammars []string
}

// ParseSegment reads a segment. Any other line is all Text.
func ParseSegment(line string) (Segment, error) {
	trimmed := strings.Trim(line, textio.Blanks)
	if name, _ := cutBefore(trimmed, textio.Blanks+">"); name != "<seg" {
		return Segment{Text: line}, nil
	}
	t, rest, err := cutTag(trimmed)
	if err != nil {
		return Segment{}, err
	}
	s := Segment{ID: t.attributes["id"]}
	if _, err := strconv.ParseUint(s.ID, 10, 63); err != nil && s.ID != "" {
		return Segment{}, fmt.Errorf("the segment's id %.40q is not a whole number", s.ID)
	}
	var closed bool
	if s.Text, closed = strings.CutSuffix(rest, "</seg>"); !closed {
		return Segment{}, errors.New("the line starts with <seg> but does not end with </seg>")
	}
	for name := "grammar"; t.attributes[name] != ""; name = "grammar" + strconv.Itoa(len(s.Grammars)) {
		s.Grammars = append(s.Grammars, t.attributes[name])
		delete(t.attributes, name)
	}
	for name := range t.attributes {
		if strings.HasPrefix(name, "grammar") {
			return Segment{}, errors.New("a segment's grammars must be files named by grammar, grammar1, grammar2 and so on, with none left out")
		}
	}
	return s, nil
}
