package stage

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/cespare/xxhash/v2"
)

// version changes whenever a stage gives another result for the same inputs.
const version = 1

// Key names one run of a stage.
type Key struct {
	Stage string
	hash  uint64
}

// NewKey returns the key of a stage with the given inputs: all that its result
// depends on, as values that JSON can hold. Fields that are zero do not count,
// so a new setting leaves the keys of those who do not use it as they were.
func NewKey(stage string, inputs ...any) (Key, error) {
	data, err := json.Marshal(inputs)
	if err != nil {
		return Key{}, fmt.Errorf("the settings of the stage %s: %w", stage, err)
	}
	var plain any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&plain); err != nil {
		return Key{}, err
	}
	dropZeros(plain)
	data, err = json.Marshal([]any{version, plain})
	return Key{stage, xxhash.Sum64(data)}, err
}

// dropZeros removes the zero fields from decoded JSON, and reports whether nothing is left.
func dropZeros(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		maps.DeleteFunc(v, func(_ string, field any) bool { return dropZeros(field) })
		return len(v) == 0
	case []any:
		for _, element := range v {
			dropZeros(element)
		}
		return len(v) == 0
	}
	return value == nil || value == "" || value == false || value == json.Number("0")
}

func (k Key) String() string { return fmt.Sprintf("%s-%016x", k.Stage, k.hash) }

func (k Key) record() string { return k.String() + ".json" }
