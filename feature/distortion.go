package feature

import "github.com/stele-mt/stele/model"

// Distortion holds two features of a phrase-based model: minus the source words
// that are jumped over, and the number of phrases.
type Distortion struct {
	Config *model.Phrases
	// PerWord and PerPhrase, which Bind sets, are the scores of a word jumped over and of a phrase.
	PerWord, PerPhrase float32

	jumps, phrases ID
}

func (*Distortion) isTabulated() {}

// Scores implements Feature.
func (d *Distortion) Scores() []Score {
	return []Score{{Name: d.Config.DistortionFeature, Initial: 0.06}, {Name: d.Config.CountFeature}}
}

// Bind implements Binder.
func (d *Distortion) Bind(v *Values) Feature {
	jumps, phrases := v.ID(d.Config.DistortionFeature), v.ID(d.Config.CountFeature)
	return &Distortion{d.Config, -v.Scaled(jumps), v.Scaled(phrases), jumps, phrases}
}

// Jump returns the words between the end of one phrase and the start of the next.
func Jump(end, start int32) int32 { return max(end-start, start-end) }

// Apply implements Stateful.
func (d *Distortion) Apply(a *Application, v *Values) State {
	if len(a.Fillers) == 2 {
		v.AddID(d.jumps, -float64(Jump(int32(a.Fillers[0].End), int32(a.Fillers[1].Start))))
		v.AddID(d.phrases, 1)
	}
	if len(a.Fillers) == 1 && d.Config.FinalJump {
		v.AddID(d.jumps, -float64(len(a.Sentence.Words())-int(a.Fillers[0].End)))
	}
	return 0
}
