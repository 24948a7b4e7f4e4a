package train

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/lm/estimate"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/label"
	"github.com/stele-mt/stele/train/tune"
)

// The defaults of a Job.
const (
	DefaultLabels           = label.None // of the Hiero system: beside the rescoring models, labels add too little for their time
	DefaultLMOrder          = 4
	DefaultCharacterLMOrder = 8
	DefaultTuneSentences    = 1000
	DefaultNBest            = 100
	DefaultMemory           = 4_000_000_000
)

// Job says what to train, and from what. A zero field takes its default. The
// TOML keys, by which recipes set the fields, are the flags of stele train.
type Job struct {
	Data
	// System is one of Systems.
	System string `toml:"system,omitempty"`
	Rules
	Order
	Forcing
	EM
	LanguageModel
	Tuning
	Resources `toml:"-" json:"-"`

	// Rescoring is NoRescoring, or some of RescoringModels with commas between. The default is all
	// of them, but none for characters, for an HR-SCFG, or under MinRescoringWords.
	Rescoring string `toml:"rescoring,omitempty"`
	// UnknownWords is GuessUnknown or CopyUnknown. The default is to guess, but for characters and for an HR-SCFG.
	UnknownWords string `toml:"unknown-words,omitempty"`
	// MaxSpan is the most words that the decoder lets a rule cover.
	MaxSpan int `toml:"max-span,omitempty"`
	// TableLimit is the number of rules tried for each source side, or stele.Unlimited.
	TableLimit int `toml:"table-limit,omitempty"`
	// SparseLabels adds, under soft matching, a feature for each way to fill a rule.
	SparseLabels bool `toml:"sparse-labels,omitempty"`
}

// Side names one side of a corpus, or both.
type Side string

// The sides. The zero value is neither.
const (
	SourceSide Side = "source"
	TargetSide Side = "target"
	BothSides  Side = "both"
)

func (s Side) has(side Side) bool { return s == side || s == BothSides }

// Data names the input files, and says how to read them.
type Data struct {
	// Source and Target are line-aligned files. Corpus stands in for both: see corpus.ReadRawFile.
	Source string `toml:"source,omitempty"`
	Target string `toml:"target,omitempty"`
	Corpus string `toml:"corpus,omitempty"`
	// Columns are those of the source and the target in a CSV or TSV file, from 1.
	Columns []int `toml:"columns,omitempty"`
	// SourceLanguage and TargetLanguage are codes such as "de". They choose the sides of a Corpus that names its languages.
	SourceLanguage string `toml:"source-language,omitempty"`
	TargetLanguage string `toml:"target-language,omitempty"`

	// DevSource and DevTargets are the set to tune on. Without them, one is held out.
	DevSource  string   `toml:"dev-source,omitempty"`
	DevTargets []string `toml:"dev-target,omitempty"`

	// Tokenized takes words as they come, in training and in the model.
	Tokenized bool `toml:"tokenized,omitempty"`
	// Characters are the sides whose tokens are characters.
	Characters Side `toml:"characters,omitempty"`

	// AllowMismatch trains on text whose two sides do not seem to translate each other.
	AllowMismatch bool `toml:"allow-mismatch,omitempty"`

	Alignment   string `toml:"alignment,omitempty"`
	TargetTrees string `toml:"target-trees,omitempty"`
	TargetTags  string `toml:"target-tags,omitempty"`
	// SourceTrees and DevSourceTrees label an HR-SCFG.
	SourceTrees    string `toml:"source-trees,omitempty"`
	DevSourceTrees string `toml:"dev-source-trees,omitempty"`

	// LMTexts join the target side as the language model's text. LMs stand in for that model.
	LMTexts []string `toml:"lm-text,omitempty"`
	LMs     []string `toml:"lm,omitempty"`

	// InitialWeights replace the built-in ones for the features that they name.
	InitialWeights string `toml:"initial-weights,omitempty"`

	// Filters hold the only sentences, beside the dev set, that the model has to translate.
	Filters []string `toml:"filter,omitempty"`
}

// Paths returns every field that names a file.
func (d *Data) Paths() []*string {
	paths := []*string{&d.Source, &d.Target, &d.Corpus, &d.DevSource, &d.Alignment, &d.TargetTrees, &d.TargetTags, &d.SourceTrees, &d.DevSourceTrees, &d.InitialWeights}
	for _, list := range [...]*[]string{&d.DevTargets, &d.LMTexts, &d.LMs, &d.Filters} {
		*list = slices.Clone(*list) // a copy of the Data must not see changes
		for i := range *list {
			paths = append(paths, &(*list)[i])
		}
	}
	return slices.DeleteFunc(paths, func(path *string) bool { return *path == "" })
}

// LanguageModel holds the settings of estimate.Options.
type LanguageModel struct {
	LMOrder int   `toml:"lm-order,omitempty"`
	LMPrune []int `toml:"lm-prune,omitempty"`
}

// Search is how a set of sentences is decoded: see stele.Options.
type Search struct {
	Algorithm        stele.Search `toml:"search,omitempty"`
	PopLimit         int          `toml:"pop-limit,omitempty"`
	ExploreLabelings bool         `toml:"explore-labelings,omitempty"`
	Shuffle          bool         `toml:"shuffle,omitempty"`
}

// Options returns the search as a model takes it.
func (s Search) Options(seed uint64) stele.Options {
	return stele.Options{Search: s.Algorithm, PopLimit: s.PopLimit, ExploreLabelings: s.ExploreLabelings, Shuffle: s.Shuffle, Seed: seed}
}

// Check reports what a model would find wrong with the search.
func (s Search) Check() error {
	if s.PopLimit < stele.Unlimited {
		return errors.New("the pop limit cannot be negative")
	}
	return cmp.Or(s.Algorithm, stele.Guided).Validate()
}

// Tuning says how weights are tuned.
type Tuning struct {
	// NoTuning keeps the initial weights, and holds no dev set out.
	NoTuning bool        `toml:"no-tuning,omitempty"`
	Tuner    tune.Method `toml:"tuner,omitempty"`
	Rounds   int         `toml:"rounds,omitempty"`
	// TuneSentences is how many dev sentences are used, from the first.
	TuneSentences int    `toml:"tune-sentences,omitempty"`
	NBest         int    `toml:"nbest,omitempty"`
	Seed          uint64 `toml:"-"`
	Search
}

func (t *Tuning) complete() error {
	t.Tuner = cmp.Or(t.Tuner, tune.Risk)
	t.Rounds = cmp.Or(t.Rounds, t.Tuner.DefaultRounds())
	t.TuneSentences, t.NBest = cmp.Or(t.TuneSentences, DefaultTuneSentences), cmp.Or(t.NBest, DefaultNBest)
	t.Algorithm = cmp.Or(t.Algorithm, stele.Guided)
	switch {
	case min(t.Rounds, t.TuneSentences) < 0:
		return errors.New("--rounds and --tune-sentences cannot be negative")
	case t.NBest < 2 || t.NBest > stele.MaxNBest:
		return fmt.Errorf("--nbest must be from 2 to %d", stele.MaxNBest)
	}
	return cmp.Or(t.Tuner.Check(), t.Check())
}

// Resources are the settings that have no effect on the model.
type Resources struct {
	Threads int   // all cores if 0
	Memory  int64 // bytes for the whole job, of which the buffers that can spill take a part
	// Cluster runs extraction, tuning's decoding and forced decoding as shards, which each get Threads and Memory.
	Cluster Cluster
	// Cache, if set, is a folder in which Train notes which model each job gave,
	// so that it can repeat a finished job at once although the stages are gone.
	Cache string
	// Progress, if set, is called by one goroutine at a time.
	Progress func(Event)
}

// Complete returns the job with its defaults filled in, or what is wrong with it.
func (j Job) Complete() (Job, error) {
	j.System = cmp.Or(j.System, j.defaultSystem())
	at := slices.Index(Systems(), j.System)
	if at < 0 {
		return j, fmt.Errorf("unknown system %q: want one of %s", j.System, strings.Join(Systems(), ", "))
	}
	if err := cmp.Or(j.checkData(), j.Cluster.Check(), j.checkOrder(), j.checkRescoring(), j.checkUnknownWords(), j.checkEM(), j.completeForcing(), systems()[at].complete(&j), j.complete()); err != nil {
		return j, err
	}
	order := DefaultLMOrder
	if j.Characters.has(TargetSide) {
		order = DefaultCharacterLMOrder
	}
	j.LMOrder, j.Memory = cmp.Or(j.LMOrder, order), cmp.Or(j.Memory, DefaultMemory)
	j.MaxSpan, j.TableLimit = cmp.Or(j.MaxSpan, model.DefaultMaxSpan), cmp.Or(j.TableLimit, model.DefaultTableLimit)
	switch {
	case j.MaxSpan < stele.Unlimited || j.TableLimit < stele.Unlimited:
		return j, errors.New("--max-span and --table-limit cannot be negative")
	case j.SparseLabels && j.Match != model.Soft:
		return j, errors.New("--sparse-labels needs --labels and soft matching")
	}
	return j, estimate.Options{Order: j.LMOrder, Prune: j.LMPrune}.Check()
}

func (d *Data) checkData() error {
	switch {
	case (d.Source == "") != (d.Target == "") || (d.Source == "") == (d.Corpus == ""):
		return errors.New("give either --source and --target, or one file or folder as --corpus")
	case d.Columns != nil && (d.Corpus == "" || len(d.Columns) != 2):
		return errors.New("--columns takes the source and the target column of a CSV or TSV --corpus, such as 2,1")
	case (d.DevSource == "") != (len(d.DevTargets) == 0):
		return errors.New("give both --dev-source and --dev-target, or neither")
	case d.Characters != "" && !d.Characters.has(SourceSide) && !d.Characters.has(TargetSide):
		return fmt.Errorf("--characters is %s, %s or %s, not %q", SourceSide, TargetSide, BothSides, d.Characters)
	case d.Alignment != "" && (!d.Tokenized || d.Characters != ""):
		return errors.New("--alignment counts the words of the files as they are, so it needs --tokenized and no --characters")
	case len(d.LMs) > 0 && len(d.LMTexts) > 0:
		return errors.New("--lm stands in for the language model that --lm-text would add to: give one of them")
	}
	return nil
}
