package train

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/internal/rescorer"
)

// The rescoring models that a Job can name, and the name for none of them.
const (
	ClassLM         = "class-lm"
	ClassOperations = "class-operations"
	WordOperations  = "word-operations"
	Orientation     = "orientation"
	NoRescoring     = "none"
)

// RescoringModels returns the names of all the rescoring models.
func RescoringModels() []string {
	return []string{ClassLM, ClassOperations, WordOperations, Orientation}
}

// MinRescoringWords is the fewest target words from which rescoring models are trained by default.
const MinRescoringWords = 5_000

func (j *Job) checkRescoring() error {
	if j.Rescoring == "" || j.Rescoring == NoRescoring {
		return nil
	}
	for name := range strings.SplitSeq(j.Rescoring, ",") {
		if !slices.Contains(RescoringModels(), name) {
			return fmt.Errorf("unknown rescoring model %q: want %s, or some of %s", name, NoRescoring, strings.Join(RescoringModels(), ","))
		}
	}
	return nil
}

// rescoringModels returns the names of the models to train, in the order of RescoringModels.
func (p *pipeline) rescoringModels() []string {
	if p.Rescoring == "" && p.Characters == "" && p.System != model.HRSCFG && p.corpus.Summary.TargetWords >= MinRescoringWords {
		return RescoringModels()
	}
	named := strings.Split(p.Rescoring, ",")
	return slices.DeleteFunc(RescoringModels(), func(name string) bool { return !slices.Contains(named, name) })
}

const (
	classesStage   = "classes"
	rescoringStage = "rescoring"
)

// addRescorers adds the models that judge whole translations.
func (p *pipeline) addRescorers(ctx context.Context) error {
	names := p.rescoringModels()
	if len(names) == 0 {
		return nil
	}
	var config model.Rescoring
	var err error
	if !slices.Equal(names, []string{WordOperations}) {
		// The classes come from the whole corpus, so that a rehearsal and the model share them.
		config, err = do(p, classesStage, []any{p.corpus.Whole}, func() (model.Rescoring, error) { return p.induceClasses(ctx) })
		if err != nil {
			return err
		}
	}
	p.Config.Rescoring, err = do(p, rescoringStage, []any{p.corpus.Training, p.links, config, names}, func() (model.Rescoring, error) {
		return p.trainRescorers(ctx, config, names)
	})
	return err
}

func (p *pipeline) induceClasses(ctx context.Context) (model.Rescoring, error) {
	sides := [...]string{p.corpus.Whole.Source, p.corpus.Whole.Target}
	var files [len(sides)]string
	err := parallel.For(ctx, p.Threads, len(sides), func(_, side int) error {
		text, err := p.loadText(sides[side])
		if err != nil {
			return err
		}
		files[side], err = p.store.Draft().Add("classes", func(w io.Writer) error { return rescorer.WriteClasses(ctx, w, text) })
		return err
	})
	return model.Rescoring{SourceClasses: files[0], TargetClasses: files[1]}, err
}

// trainRescorers adds the named models to a configuration that has the classes which they need.
func (p *pipeline) trainRescorers(ctx context.Context, config model.Rescoring, names []string) (model.Rescoring, error) {
	text, err := p.loadAligned()
	if err != nil {
		return config, err
	}
	trainer := rescorer.New(text, p.Memory, p.Threads)
	if config.SourceClasses != "" {
		if err := trainer.ReadClasses(p.store.Path(config.SourceClasses), p.store.Path(config.TargetClasses)); err != nil {
			return config, err
		}
	}
	wanted := func(name string) bool { return slices.Contains(names, name) }
	type file struct {
		kind  string
		name  *string
		write func(context.Context, io.Writer) error
	}
	var models []file
	// Each bonus is about what a word more costs its model, among the translations of one sentence.
	if wanted(ClassOperations) {
		config.ClassOperations = &model.SequenceModel{Feature: "ClassOperations", WordBonus: 0.85}
		models = append(models, file{"operations", &config.ClassOperations.File, trainer.WriteClassOperations})
	}
	if wanted(Orientation) {
		config.Orientation = &model.OrientationModel{Feature: "Orientation"}
		models = append(models, file{"orientation", &config.Orientation.File, trainer.WriteOrientation})
	}
	if wanted(WordOperations) {
		config.WordOperations = &model.SequenceModel{Feature: "WordOperations", WordBonus: 0.9}
		models = append(models, file{"operations", &config.WordOperations.File, trainer.WriteWordOperations})
	}
	if wanted(ClassLM) {
		config.ClassLM = &model.SequenceModel{Feature: "ClassLM", WordBonus: 1}
		models = append(models, file{"classlm", &config.ClassLM.File, trainer.WriteClassLM})
	}
	err = parallel.For(ctx, min(parallel.Threads(p.Threads), rescorer.AtOnce), len(models), func(_, at int) (err error) {
		m := models[at]
		*m.name, err = p.store.Draft().Add(m.kind, func(w io.Writer) error { return m.write(ctx, w) })
		return err
	})
	return config, err
}
