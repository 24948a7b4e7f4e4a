package input

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// MaxMarks is the most tags, and the most given translations, in one line.
const MaxMarks = 10_000

// leastLogProb is where Moses cuts off the logarithm of a probability.
const leastLogProb = -100

// Tokenizer splits text into a model's words.
type Tokenizer func(text string) []string

type openTag struct {
	tag
	start int
}

type markupReader struct {
	Extras
	policy       Policy
	target       Tokenizer
	translations int
	furthest     int // the end of the last span
}

// ParseMarkup reads a line with Moses's markup:
//
//	le <n translation="cat||tomcat" prob="0.8||0.2">chat</n> <wall/> <zone>dort ici</zone>
//
// source splits the text between the tags, and target the translations.
func ParseMarkup(line string, policy Policy, source, target Tokenizer) ([]string, *Extras, error) {
	r := markupReader{policy: policy, target: target}
	var words []string
	var open []openTag
	for tags := 0; ; tags++ {
		at := nextTag(line)
		if words = append(words, source(line[:at])...); at == len(line) {
			break
		}
		t, rest, err := cutTag(line[at:])
		if err != nil {
			return nil, nil, err
		}
		if tags == MaxMarks {
			return nil, nil, fmt.Errorf("the line has more than the limit of %d tags", MaxMarks)
		}
		if line = rest; t.opens {
			open = append(open, openTag{t, len(words)})
		}
		if !t.closes {
			continue
		}
		if len(open) == 0 || open[len(open)-1].name != t.name {
			return nil, nil, fmt.Errorf("</%.40s> does not close the tag that was opened last", t.name)
		}
		if err := r.add(open[len(open)-1], len(words)); err != nil {
			return nil, nil, fmt.Errorf("<%.40s>: %w", t.name, err)
		}
		open = open[:len(open)-1]
	}
	if len(open) > 0 {
		return nil, nil, fmt.Errorf("<%.40s> is never closed", open[len(open)-1].name)
	}
	if r.furthest > len(words) {
		return nil, nil, fmt.Errorf("a span ends at word %d, counted from 0, but the sentence has %d words", r.furthest-1, len(words))
	}
	return words, &r.Extras, nil
}

func (r *markupReader) add(t openTag, end int) (err error) {
	span := Span{t.start, end}
	if text, ok := t.attributes["span"]; ok {
		if span, err = parseSpan(text); err != nil {
			return err
		}
	}
	r.furthest = max(r.furthest, span.End)
	switch _, isPlaceholder := t.attributes["entity"]; {
	case t.name == "update" || t.name == "weight-overwrite" || t.name == "coord" || t.name == "dlt":
		return errors.New("this tag is not supported")
	case isPlaceholder && t.name == "ne":
		return errors.New("placeholders are not supported; give the entity as the translation of another tag")
	case span.End-span.Start > MaxPhrase && t.name == "wall":
		return fmt.Errorf("it covers more than the limit of %d words", MaxPhrase)
	case t.name == "wall":
		for position := max(span.Start, 1); position <= span.End; position++ {
			r.Walls = append(r.Walls, position)
		}
	case t.name == "zone" && span.Start == span.End:
		return errors.New("it covers no word")
	case t.name == "zone":
		r.Zones = append(r.Zones, span)
	case r.policy != Ignore:
		return r.addChoice(t.attributes, span)
	}
	return nil
}

func parseSpan(text string) (Span, error) {
	start, end, ok := textio.ParseSpan(text)
	if !ok {
		return Span{}, fmt.Errorf("the span %.40q is not of the form 1-2", text)
	}
	return Span{start, end}, nil
}

func alternatives(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, "||")
}

func (r *markupReader) addChoice(attributes map[string]string, span Span) error {
	texts := append(alternatives(attributes["translation"]), alternatives(attributes["english"])...)
	probabilities, labels := alternatives(attributes["prob"]), alternatives(attributes["label"])
	switch r.translations += len(texts); {
	case len(texts) == 0:
		return nil
	case r.translations > MaxMarks:
		return fmt.Errorf("the line gives more than the limit of %d translations", MaxMarks)
	case span.Start == span.End:
		return errors.New("it gives a translation but covers no word")
	case len(probabilities) > 0 && len(probabilities) != len(texts):
		return fmt.Errorf("it gives %d translations but %d probabilities", len(texts), len(probabilities))
	}
	choice := Choice{Span: span, Policy: r.policy}
	for i, text := range texts {
		t := Translation{Words: r.target(text), Text: text}
		if max(len(t.Words), span.End-span.Start) > MaxPhrase {
			return fmt.Errorf("its text or a translation has more than the limit of %d words", MaxPhrase)
		}
		if i < len(labels) {
			t.Label = labels[i]
		}
		if i < len(probabilities) {
			probability, err := parseNumber(strings.Trim(probabilities[i], textio.Blanks))
			if err == nil {
				t.LogProb, err = logOf(probability)
			}
			if err != nil {
				return err
			}
		}
		choice.Translations = append(choice.Translations, t)
	}
	r.Choices = append(r.Choices, choice)
	return nil
}

// largestNumber keeps a sum of scores far inside the range of a search's floats.
const largestNumber = 1e9

func parseNumber(text string) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(math.Abs(value) <= largestNumber) {
		return 0, fmt.Errorf("%.40q is not a number of at most %g", text, largestNumber)
	}
	return value, nil
}

func logOf(probability float64) (float64, error) {
	if probability < 0 {
		return 0, fmt.Errorf("the score %g is negative; give a probability, not its logarithm", probability)
	}
	return max(math.Log(probability), leastLogProb), nil
}
