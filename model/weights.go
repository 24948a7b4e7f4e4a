package model

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// Weights maps the names of features to their weights. One that is absent is 0.
type Weights map[string]float64

// ErrEmptyWeights is the cause of an error for a file with no line at all, as a
// failed copy leaves. Under no weights, every translation would be as good as any.
var ErrEmptyWeights = errors.New("the file is empty; it needs a line with a name and a weight for each feature")

// ReadWeights reads lines of "Name value" or "Name=value". A line that starts
// with # is a comment.
func ReadWeights(path string) (Weights, error) {
	lines, err := textio.OpenLines(path)
	if err != nil {
		return nil, err
	}
	defer lines.Close()
	weights := Weights{}
	for lines.Next() {
		fields := textio.Fields(strings.ReplaceAll(lines.Text(), "\ufeff", " ")) // files that were joined have marks inside
		if comment := slices.IndexFunc(fields, func(f string) bool { return f[0] == '#' }); comment >= 0 {
			fields = fields[:comment]
		}
		if len(fields) == 0 {
			continue
		}
		if len(fields) == 3 && fields[1] == "=" {
			fields = slices.Delete(fields, 1, 2)
		} else if at := strings.LastIndexByte(fields[0], '='); len(fields) == 1 && at > 0 {
			fields = []string{fields[0][:at], fields[0][at+1:]}
		}
		name := strings.TrimRight(fields[0], "=")
		if len(fields) != 2 || name == "" {
			return nil, lines.Errorf("expected a feature's name and its weight, not %.60q", lines.Text())
		}
		value, err := strconv.ParseFloat(fields[1], 64)
		if err != nil || !isFinite(value) {
			return nil, lines.Errorf("the weight %q of %s is not a finite number", fields[1], name)
		}
		if earlier, seen := weights[name]; seen && earlier != value {
			return nil, lines.Errorf("%s has a second, different weight", name)
		}
		weights[name] = value
	}
	if lines.Number() == 0 {
		return nil, lines.Errorf("%w", ErrEmptyWeights)
	}
	return weights, lines.Err()
}

// Names returns the names of the features in order.
func (w Weights) Names() []string { return slices.Sorted(maps.Keys(w)) }

// Text returns the weights as ReadWeights reads them.
func (w Weights) Text() []byte {
	if len(w) == 0 {
		return []byte("# Every weight is 0.\n")
	}
	var text []byte
	for _, name := range w.Names() {
		text = append(append(text, name...), ' ')
		text = append(strconv.AppendFloat(text, w[name], 'g', -1, 64), '\n')
	}
	return text
}
