package compat

import (
	"cmp"
	"fmt"

	"github.com/stele-mt/stele/model"
)

const joshuaLMArguments = "lm_type lm_order lm_file minimizing oov_feature"

func (r *joshuaReader) addLanguageModel(s setting, arguments map[string]string) error {
	kind := cmp.Or(arguments["lm_type"], "kenlm")
	if !isOneOf(kind, "kenlm berkeleylm") {
		r.fail(s.unsupported("-lm_type "+kind, "use kenlm"))
	}
	entry := model.LM{Feature: fmt.Sprint("lm_", len(r.Sources.LMs))}
	file, err := r.files.languageModel(namedFile{feature: entry.Feature, path: s.with(arguments["lm_file"])})
	r.fail(err)
	if kind == "berkeleylm" && err == nil {
		r.readAsBerkeley(s, file, arguments["oov_feature"] != "")
	}
	if r.features = append(r.features, entry.Feature); arguments["oov_feature"] != "" {
		entry.UnknownFeature = entry.Feature + "_oov"
		r.features = append(r.features, entry.UnknownFeature)
		r.Sources.Weights[entry.UnknownFeature] += 0 // it is counted only if it has a weight
	}
	r.addLM(file.path, entry)
	return s.checkOrder(file, arguments["lm_order"])
}

// readAsBerkeley notes where BerkeleyLM differs from KenLM for the next language model.
func (r *joshuaReader) readAsBerkeley(s setting, file lmFile, countsUnknown bool) {
	if !file.HasUnknown {
		r.Sources.FlatUnknown = append(r.Sources.FlatUnknown, len(r.Sources.LMs))
	}
	if countsUnknown && !file.UnknownIsFirst {
		const what = "-oov_feature with berkeleylm, which counts the file's first word whether or not that is <unk>,"
		r.fail(s.unsupported(what, "remove it, or use -lm_type kenlm"))
	}
}
