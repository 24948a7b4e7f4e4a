// Package compat reads the configurations of Moses, cdec and Joshua as models
// that give each derivation the score that its own decoder gives it. It also
// writes results as those decoders do.
//
// Every setting is understood, known to change no score, or refused by name.
package compat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

// System is another decoder's system, ready to compile.
type System struct {
	Sources compile.Sources
	// Config has no grammar or LM yet.
	Config model.Config
	// Ignored names the settings that change no score and that a model does not keep.
	Ignored []string
	// Replaced says which file each stand-in replaces.
	Replaced []string

	// shown are Moses's features as -show-weights lists them. One that is not tuned has no scores here.
	shown []model.FeatureGroup
}

// Read reads a moses.ini, a cdec.ini or a joshua.config, whatever the file is
// called. weights, unless empty, is the file that cdec would be given with -w.
// The error lists every obstacle that the configuration shows.
func Read(path, weights string, standIns ...StandIn) (*System, error) {
	var first files
	system, err := read(path, weights, &first)
	if len(standIns) == 0 || err != nil && len(first.named) == 0 {
		return system, err
	}
	notes, misfit := first.assign(standIns)
	if misfit != nil {
		return nil, errors.Join(misfit, err)
	}
	system, err = read(path, weights, &files{standIns: first.standIns})
	if err != nil {
		return nil, err
	}
	system.Replaced = notes
	return system, nil
}

func read(path, weights string, named *files) (*System, error) {
	lines, err := readSettings(path)
	if err != nil {
		return nil, err
	}
	hasKey := func(keys ...string) bool {
		return slices.ContainsFunc(lines, func(s setting) bool { key, _ := s.keyValue(); return slices.Contains(keys, strings.ToLower(key)) })
	}
	isMoses := slices.ContainsFunc(lines, func(s setting) bool { return strings.HasPrefix(s.text, "[") })
	switch {
	case !isMoses && !hasKey("tm") && hasKey("formalism", "grammar", "feature_function"):
		return readCdec(path, lines, weights, named)
	case !isMoses && !hasKey("tm"):
		return nil, fmt.Errorf("%s is not a moses.ini, a cdec.ini or a joshua.config: it has no [section], formalism or tm", path)
	case weights != "":
		return nil, fmt.Errorf("%s holds its own weights; only a cdec.ini takes a separate file", path)
	case isMoses:
		ini, err := newMosesINI(path, lines)
		if err != nil {
			return nil, err
		}
		return ini.system(named)
	}
	return readJoshua(path, lines, named)
}

// Compile writes the system as a model in the folder out.
func (s *System) Compile(ctx context.Context, out string, options compile.Options) error {
	return compile.Model(ctx, s.Sources, s.Config, out, options)
}

func newSystem(decoder model.Decoder) *System {
	s := &System{Config: model.NewConfig(), Sources: compile.Sources{Weights: model.Weights{}}}
	s.Config.Origin = &model.Origin{Decoder: decoder}
	s.Config.WordPenalty.Feature, s.Config.Glue.Feature = "", ""
	return s
}

func (s *System) ignore(name string) {
	if !slices.Contains(s.Ignored, name) {
		s.Ignored = append(s.Ignored, name)
	}
}

func (s *System) addLM(path string, entry model.LM) {
	s.Sources.LMs, s.Sources.LMEntries = append(s.Sources.LMs, path), append(s.Sources.LMEntries, entry)
}

func (s *System) addWeights(path string) error {
	weights, err := model.ReadWeights(path)
	maps.Copy(s.Sources.Weights, weights)
	if errors.Is(err, model.ErrEmptyWeights) && s.Config.Origin.Decoder != model.Cdec {
		return nil // the file only adds to the weights of the configuration
	}
	return err
}

// setCopyLabels takes pairs of a label and the probability of an unknown word with that label.
func (s *System) setCopyLabels(pairs []setting) error {
	var labels []model.CopyLabel
	for _, pair := range pairs {
		fields := textio.Fields(pair.text)
		if len(fields) != 2 {
			return pair.errorf("expected a label and a probability, not %.60q", pair.text)
		}
		probability, err := pair.number(fields[1])
		if err != nil || probability < 0 {
			return cmp.Or(err, pair.errorf("the probability %s is negative", fields[1]))
		}
		labels = append(labels, model.CopyLabel{Label: fields[0], Value: max(math.Log(probability), unknownWordValue)})
	}
	if len(labels) == 0 {
		return errors.New("the list of labels for unknown words is empty")
	}
	s.Config.Copy.Label, s.Config.Copy.Value, s.Config.Copy.Others = labels[0].Label, labels[0].Value, labels[1:]
	return nil
}

// unknownWordValue is the feature of a copied word in Moses and in Joshua.
const unknownWordValue = -100

func numbered(name string, count int) []string {
	names := make([]string, count)
	for k := range names {
		names[k] = fmt.Sprint(name, "_", k)
	}
	return names
}
