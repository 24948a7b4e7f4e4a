package train

import (
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/model"
)

func TestCharactersAloneChooseAMonotonePhraseSystem(t *testing.T) {
	job := Job{Data: Data{Source: "a", Target: "b", Characters: BothSides}}
	j, err := job.Complete()
	check.OK(t, err)
	if j.System != model.Phrase || *j.DistortionLimit != 0 || j.LMOrder != DefaultCharacterLMOrder || j.MaxPhrase != DefaultMaxCharacterPhrase {
		t.Errorf("got %+v", j)
	}
	job.Characters = SourceSide
	j, err = job.Complete()
	check.OK(t, err)
	if j.System != model.Hiero {
		t.Errorf("characters on one side give the system %s", j.System)
	}
}
