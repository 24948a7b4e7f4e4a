package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/eval"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train"
)

// Recipe is a list of systems to compare. The first is the baseline.
type Recipe struct {
	Title string   `toml:"title"`
	Seeds []uint64 `toml:"seeds"`
	// Metrics are the columns that are tested for significance, and Columns further ones: see extras.
	Metrics []eval.Metric `toml:"metrics"`
	Columns []string      `toml:"columns"`
	// WholeGrammars keeps the rules that apply to neither the dev nor the test set.
	WholeGrammars bool `toml:"whole-grammars"`
	Test          Test `toml:"test"`
	// Defaults are already merged into the Systems that Read returns.
	Defaults System   `toml:"defaults"`
	Systems  []System `toml:"system"`
}

// Test is the set that systems are compared on.
type Test struct {
	Source  string   `toml:"source,omitempty"`
	Targets []string `toml:"target,omitempty"`
	// SourceTrees has a parse of each source line, for the systems that are trained with such.
	SourceTrees string `toml:"source-trees,omitempty"`
	// Sentences, unless 0, is how many are used, from the first.
	Sentences int            `toml:"sentences,omitempty"`
	Tokenize  eval.Tokenizer `toml:"tokenize,omitempty"`
	// Language chooses METEOR's stemmer. It is the baseline's target language by default.
	Language string `toml:"language,omitempty"`
}

// System is one row of the table.
type System struct {
	Name string `toml:"name"`
	// Against names the systems, beside the baseline, that this one is tested against.
	Against []string `toml:"against"`
	train.Job
	// TestSearch decodes the test set. Systems that differ in nothing else share their tuning.
	TestSearch train.Search `toml:"test-search"`
	// SumDerivations is that of stele.Options, for the test set.
	SumDerivations int `toml:"sum-derivations,omitempty"`
}

// Overrides replace what a recipe says, where they are not zero. Their paths are taken as they are.
type Overrides struct {
	// Data is the folder that the recipe's paths are relative to.
	Data  string
	Job   train.Job // for every system
	Test  Test
	Seeds []uint64
}

// table is a TOML table as it was written, which tells a key that is absent from one that is false.
type table = map[string]any

// Read reads and checks the recipe at path.
func Read(path string, overrides Overrides) (*Recipe, error) {
	// The typed form gives errors their lines.
	r := new(Recipe)
	var written table
	if err := cmp.Or(model.ReadTOML(path, r), model.ReadTOML(path, &written)); err != nil {
		return nil, err
	}
	if err := r.complete(written, overrides); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func (r *Recipe) complete(written table, overrides Overrides) error {
	if len(r.Systems) == 0 {
		return errors.New("it lists no [[system]]")
	}
	// The typed form takes keys in any case, but would then miss the defaults.
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if lower := strings.ToLower(key); key != lower {
			return fmt.Errorf("write %q as %q", key, lower)
		}
	}
	defaults, _ := written["defaults"].(table)
	systems, _ := written["system"].([]any)
	for i, own := range systems {
		own, _ := own.(table)
		s, err := newSystem(defaults, own, overrides)
		if err != nil {
			return fmt.Errorf("the system %q: %w", r.Systems[i].Name, err)
		}
		r.Systems[i] = s
	}
	paths := []*string{&r.Test.Source, &r.Test.SourceTrees}
	for i := range r.Test.Targets {
		paths = append(paths, &r.Test.Targets[i])
	}
	if err := cmp.Or(locate(paths, overrides.Data, r.Systems[0].Data), overlay(&r.Test, overrides.Test)); err != nil {
		return err
	}
	r.Test.Language = cmp.Or(r.Test.Language, r.Systems[0].TargetLanguage)
	if len(overrides.Seeds) > 0 {
		r.Seeds = overrides.Seeds
	} else if len(r.Seeds) == 0 {
		r.Seeds = []uint64{1}
	}
	if len(r.Metrics) == 0 {
		r.Metrics = []eval.Metric{eval.BLEU, eval.METEOR, eval.TER, eval.KRS, eval.Length}
	}
	return r.check()
}

func newSystem(defaults, own table, overrides Overrides) (s System, err error) {
	if err := cmp.Or(overlay(&s, withLimits(defaults)), overlay(&s, withLimits(own))); err != nil {
		return s, err
	}
	flags := overrides.Job
	s.SourceLanguage, s.TargetLanguage = cmp.Or(flags.SourceLanguage, s.SourceLanguage), cmp.Or(flags.TargetLanguage, s.TargetLanguage)
	if err := locate(s.Paths(), overrides.Data, s.Data); err != nil {
		return s, err
	}
	if flags.Source+flags.Target+flags.Corpus != "" {
		s.Source, s.Target, s.Corpus = "", "", ""
	}
	if err := overlay(&s.Job, flags); err != nil {
		return s, err
	}
	s.Resources, s.TestSearch.Algorithm = flags.Resources, cmp.Or(s.TestSearch.Algorithm, stele.Guided)
	s.Job, err = s.Complete()
	return s, cmp.Or(err, s.TestSearch.Check())
}

// overlay sets the fields of value for which layer, as TOML, has keys.
func overlay[Value, Layer any](value *Value, layer Layer) error {
	text, err := toml.Marshal(layer)
	if err != nil {
		return err
	}
	return toml.Unmarshal(text, value)
}

// withLimits gives a limit of 0 the meaning that it has as a flag. In a Job it would be the default.
func withLimits(t table) table {
	for key, value := range t {
		if inner, ok := value.(table); ok {
			withLimits(inner)
		} else if value == int64(0) && slices.Contains([]string{"max-gaps", "max-span", "pop-limit", "table-limit"}, key) {
			t[key] = stele.Unlimited
		}
	}
	return t
}

// locate puts the codes of the two languages into paths, and makes them relative to dir.
func locate(paths []*string, dir string, languages train.Data) error {
	for _, path := range paths {
		for _, side := range [...][2]string{{"source", languages.SourceLanguage}, {"target", languages.TargetLanguage}} {
			slot := "{" + side[0] + "}"
			if side[1] == "" && strings.Contains(*path, slot) {
				return fmt.Errorf("the path %s needs --%s-language", *path, side[0])
			}
			*path = strings.ReplaceAll(*path, slot, side[1])
		}
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, *path)
		}
	}
	return nil
}

func (r *Recipe) check() error {
	switch {
	case r.Test.Source == "" || len(r.Test.Targets) == 0:
		return errors.New("[test] needs a source and a target")
	case r.Test.Sentences < 0:
		return errors.New("the number of test sentences cannot be negative")
	case len(slices.Compact(slices.Sorted(slices.Values(r.Seeds)))) < len(r.Seeds):
		return errors.New("a seed is listed twice")
	}
	for i, s := range r.Systems {
		if fileName(s.Name) == "" {
			return fmt.Errorf("system %d needs a name, with a letter or digit in it", i+1)
		}
		if at := slices.IndexFunc(r.Systems, func(other System) bool { return fileName(other.Name) == fileName(s.Name) }); at < i {
			return fmt.Errorf("the names %q and %q must differ in a letter or digit", r.Systems[at].Name, s.Name)
		}
		if s.SourceTrees != "" && r.Test.SourceTrees == "" {
			return fmt.Errorf("the system %q has source trees, so [test] needs source-trees too", s.Name)
		}
		for _, name := range s.Against {
			if r.find(name) < 0 || name == s.Name {
				return fmt.Errorf("the system %q is set against %q, which is no other system of the recipe", s.Name, name)
			}
		}
	}
	_, err := r.extras()
	return err
}

// find returns the place of the system with the given name, or -1.
func (r *Recipe) find(name string) int {
	return slices.IndexFunc(r.Systems, func(s System) bool { return s.Name == name })
}
