package main

import (
	"bufio"
	"context"
	"fmt"
	"path/filepath"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

func reorderingFile(which int) string { return fmt.Sprintf("moses.reordering%d", which) }

func (c *converter) writeReorderings(ctx context.Context, dir string) error {
	if c.Config.Phrases == nil {
		return nil
	}
	for i := range c.Config.Phrases.Reorderings {
		err := textio.WriteFile(filepath.Join(dir, reorderingFile(i)), func(w *bufio.Writer) error {
			options := compile.ExportOptions{Filter: c.input, TableLimit: c.Config.Search.TableLimit, Reordering: i + 1}
			_, err := compile.Export(ctx, w, c.Dir, grammar.MosesPhrase, options)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// phraseSections returns what moses.ini says of a phrase-based model beyond its table and LMs.
func (c *converter) phraseSections() (settings, features, weights []string) {
	p := c.Config.Phrases
	settings = []string{"[mapping]", "0 T 0", "[search-algorithm]", "1", "[distortion-limit]", fmt.Sprint(p.DistortionLimit)}
	features = []string{"Distortion", "PhrasePenalty"}
	weights = []string{fmt.Sprint("Distortion0= ", c.Weights[p.DistortionFeature]), fmt.Sprint("PhrasePenalty0= ", c.Weights[p.CountFeature])}
	for i, r := range p.Reorderings {
		t, _ := model.ParseReorderingType(r.Type) // the model's configuration was validated
		features = append(features, fmt.Sprintf("LexicalReordering name=LR%d type=%s num-features=%d input-factor=0 output-factor=0 path=%s",
			i, r.Type, t.Features(), reorderingFile(i)))
		line := fmt.Sprintf("LR%d=", i)
		for _, name := range r.Columns[:t.Features()] {
			line += fmt.Sprint(" ", c.Weights[name])
		}
		weights = append(weights, line)
	}
	return settings, features, weights
}
