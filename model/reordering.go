package model

import (
	"fmt"
	"slices"
	"strings"
)

// Reordering is a lexicalised reordering model.
type Reordering struct {
	// Type is as Moses spells it: see ParseReorderingType.
	Type string `toml:"type"`
	// Columns name the log probabilities that each rule holds. Only the one for the
	// orientation that comes about counts, as the feature of the same name.
	Columns []string `toml:"columns"`
}

// NewReordering returns a model whose columns are name_0, name_1 and so on.
func NewReordering(name, modelType string) (Reordering, error) {
	t, err := ParseReorderingType(modelType)
	r := Reordering{Type: modelType}
	for column := range t.Columns() {
		r.Columns = append(r.Columns, fmt.Sprint(name, "_", column))
	}
	return r, err
}

// Orientation is where a phrase lies in the source, seen from the one translated before it.
type Orientation uint8

// The orientations.
const (
	Monotone Orientation = iota
	Swap
	JumpLeft
	JumpRight
	Orientations
)

// ReorderingType says how a reordering model is scored.
type ReorderingType struct {
	// Hierarchical takes orientations towards blocks of phrases (Galley and Manning 2008).
	Hierarchical bool
	// Backward scores a phrase by where it lies, and Forward by where the next one does.
	Backward, Forward bool
	// SourceOnly tables have no target field.
	SourceOnly bool
	// Collapsed sums each direction into one feature, named as the first or second column.
	Collapsed bool

	classes [Orientations]int // each orientation's column within a direction
}

// ParseReorderingType reads a type such as wbe-msd-bidirectional-fe-allff.
func ParseReorderingType(name string) (ReorderingType, error) {
	t := ReorderingType{Backward: true}
	for part := range strings.SplitSeq(name, "-") {
		switch part {
		case "wbe", "phrase", "hier":
			t.Hierarchical = part == "hier"
		case "msd":
			t.classes = [...]int{0, 1, 2, 2}
		case "mslr":
			t.classes = [...]int{0, 1, 2, 3}
		case "monotonicity":
			t.classes = [...]int{0, 1, 1, 1}
		case "leftright":
			t.classes = [...]int{0, 1, 1, 0}
		case "backward", "unidirectional", "forward", "bidirectional":
			t.Backward, t.Forward = part != "forward", part == "forward" || part == "bidirectional"
		case "f", "fe":
			t.SourceOnly = part == "f"
		case "allff", "collapseff":
			t.Collapsed = part == "collapseff"
		default:
			return t, fmt.Errorf("the reordering type %q has the unknown part %q; a whole one reads %s", name, part, DefaultReorderingType)
		}
	}
	if t.width() == 1 {
		return t, fmt.Errorf("the reordering type %q needs one of msd, mslr, monotonicity and leftright", name)
	}
	return t, nil
}

func (t ReorderingType) width() int { return slices.Max(t.classes[:]) + 1 }

// Columns returns how many values a phrase pair has.
func (t ReorderingType) Columns() int {
	if t.Backward && t.Forward {
		return 2 * t.width()
	}
	return t.width()
}

// Column returns the column of an orientation in one direction, if the model has that direction.
func (t ReorderingType) Column(forward bool, o Orientation) (int, bool) {
	if forward && t.Backward && t.Collapsed {
		// Moses reads these from the second column on, and its weights are tuned to that.
		return 1 + t.classes[o], t.Forward
	}
	if forward {
		return t.Columns() - t.width() + t.classes[o], t.Forward
	}
	return t.classes[o], t.Backward
}

// Feature is Column for the column that names the feature to which the value adds.
func (t ReorderingType) Feature(forward bool, o Orientation) (int, bool) {
	column, ok := t.Column(forward, o)
	switch {
	case !t.Collapsed:
		return column, ok
	case forward && t.Backward:
		return 1, ok
	}
	return 0, ok
}

// Features returns how many of the columns, from the first, name features.
func (t ReorderingType) Features() int {
	if t.Collapsed {
		return t.Columns() / t.width()
	}
	return t.Columns()
}
