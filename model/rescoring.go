package model

import (
	"errors"
	"math"
	"slices"
)

// Rescoring lists the models that judge whole translations, after the search.
type Rescoring struct {
	// SourceClasses and TargetClasses are the files that give each word its class.
	SourceClasses string `toml:"source_classes,omitempty"`
	TargetClasses string `toml:"target_classes,omitempty"`

	ClassLM         *SequenceModel    `toml:"class_lm,omitempty"`
	ClassOperations *SequenceModel    `toml:"class_operations,omitempty"`
	WordOperations  *SequenceModel    `toml:"word_operations,omitempty"`
	Orientation     *OrientationModel `toml:"orientation,omitempty"`
}

// SequenceModel is an n-gram model over classes or operations.
type SequenceModel struct {
	File    string `toml:"file"`
	Feature string `toml:"feature"`
	// WordBonus is added to the log10 probability for each target word. It offsets what a
	// word usually costs, so the search, which lacks this model, aims at the right length.
	WordBonus float64 `toml:"word_bonus"`
}

// OrientationModel is the model of which source words change their order.
type OrientationModel struct {
	File    string `toml:"file"`
	Feature string `toml:"feature"`
}

func (r *Rescoring) sequenceModels() []*SequenceModel {
	all := []*SequenceModel{r.ClassLM, r.ClassOperations, r.WordOperations}
	return slices.DeleteFunc(all, func(m *SequenceModel) bool { return m == nil })
}

func (r *Rescoring) files() []string {
	files := slices.DeleteFunc([]string{r.SourceClasses, r.TargetClasses}, func(file string) bool { return file == "" })
	for _, m := range r.sequenceModels() {
		files = append(files, m.File)
	}
	if r.Orientation != nil {
		files = append(files, r.Orientation.File)
	}
	return files
}

func (r *Rescoring) validate() error {
	switch {
	case r.TargetClasses == "" && (r.ClassLM != nil || r.ClassOperations != nil):
		return errors.New("class_lm and class_operations need target_classes")
	case r.SourceClasses == "" && (r.Orientation != nil || r.ClassOperations != nil):
		return errors.New("orientation and class_operations need source_classes")
	}
	for _, m := range r.sequenceModels() {
		if !(math.Abs(m.WordBonus) <= math.MaxFloat32/(1<<20)) {
			return errors.New("a word_bonus is too large, or not a number")
		}
	}
	return nil
}
