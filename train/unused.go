package train

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stele-mt/stele/train/label"
)

// completeAlone is Complete for a job that stands alone. It also refuses settings
// that would go unused because Labels was forgotten or names other labels. Jobs
// that share their settings, as the systems of a recipe do, rightly have some.
func (j Job) completeAlone(defaultLabels string) (Job, error) {
	labelsGiven := j.Labels != ""
	if !labelsGiven {
		j.Labels = defaultLabels
	}
	job, err := j.Complete()
	if err != nil {
		return job, err
	}
	for _, flags := range []struct {
		names   string
		given   bool
		schemes []string
	}{
		{"--target-trees and --target-tags", !labelsGiven && job.TargetTrees+job.TargetTags != "", []string{label.SAMT, label.Syntax, label.Boundary}},
		{"--chains and --double-concatenation", job.Chains != "" || job.DoubleConcatenation, []string{label.SAMT}},
		{"--classes and --size-aware", job.Classes != 0 || job.SizeAware, []string{label.Boundary}},
		{"--merge-discontinuous", job.MergeDiscontinuous, []string{label.Reorder1}},
		{"--binarize and --relax", job.Binarize != "" || job.Relax != 0, []string{label.Syntax}},
	} {
		used := slices.ContainsFunc(strings.Split(job.Labels, "+"), func(scheme string) bool { return slices.Contains(flags.schemes, scheme) })
		if flags.given && !used {
			return job, fmt.Errorf("%s would go unused: give --labels %s", flags.names, strings.Join(flags.schemes, " or "))
		}
	}
	return job, nil
}
