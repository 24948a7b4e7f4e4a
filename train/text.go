package train

import (
	"context"
	"strings"

	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/internal/text"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/corpus"
)

func (d *Data) readPairs() (corpus.Raw, error) {
	if d.Corpus == "" {
		return corpus.ReadRaw(d.Source, d.Target)
	}
	return corpus.ReadRawFile(d.Corpus, corpus.Sides{Columns: d.Columns, SourceLanguage: d.SourceLanguage, TargetLanguage: d.TargetLanguage})
}

// takesClasses reports whether numbers and protected spans become class tokens.
// They cannot where trees or tags count the tokens, where one side is tokenised already,
// or beside a ready-made LM, which has never seen them.
func (j *Job) takesClasses() bool {
	isRaw := !j.Tokenized || j.Characters.has(SourceSide) && j.Characters.has(TargetSide)
	return isRaw && j.SourceTrees == "" && j.TargetTrees == "" && j.TargetTags == "" && len(j.LMs) == 0
}

// learnText stores what each side that is raw text shows of its language.
func (p *pipeline) learnText(ctx context.Context, source, target []string) (files model.Text, err error) {
	sides, lines := [...]Side{SourceSide, TargetSide}, [...][]string{source, target}
	var languages [len(sides)]*text.Language
	err = parallel.Blocks(ctx, p.Threads, len(sides), 1, func(_, i, _ int) {
		if p.Characters.has(sides[i]) {
			languages[i] = text.Learn(text.Characters, lines[i], p.takesClasses())
		} else if !p.Tokenized {
			languages[i] = text.Learn(text.Words, lines[i], p.takesClasses())
		}
	})
	if err == nil && p.takesClasses() {
		text.Compare(languages[0], languages[1], source, target)
	}
	// The words of a ready-made LM cannot be respelled, so the target's must stay as well.
	files.ComposeSource, files.ComposeTarget = languages[0] == nil, languages[1] == nil && len(p.LMs) == 0
	for i, file := range [...]*string{&files.Source, &files.Target} {
		if err == nil && languages[i] != nil {
			*file, err = p.store.Draft().Add("text", languages[i].Write)
		}
	}
	return files, err
}

// codec opens what learnText stored.
func (p *pipeline) codec(files model.Text) (*text.Codec, error) {
	return text.Open(p.store.Dir, files, model.Input{})
}

// splitter returns what tokenises one side's text.
func (p *pipeline) splitter(files model.Text, side Side) (func(string) []string, error) {
	codec, err := p.codec(files)
	if side == SourceSide {
		return codec.SourceTokens, err
	}
	return codec.TargetTokens, err
}

// tokenize replaces the pairs with their tokens, and returns the ties of each.
func (p *pipeline) tokenize(ctx context.Context, codec *text.Codec, source, target []string) ([][]corpus.Link, error) {
	ties := make([][]corpus.Link, len(source))
	return ties, parallel.Blocks(ctx, p.Threads, len(source), 1000, func(_, first, end int) {
		for i := first; i < end; i++ {
			pair := codec.Pair(source[i], target[i])
			source[i], target[i] = strings.Join(pair.Source, " "), strings.Join(pair.Target, " ")
			for _, tie := range pair.Ties {
				ties[i] = append(ties[i], corpus.Link{Source: uint16(tie.Source), Target: uint16(tie.Target)})
			}
		}
	})
}

// tieLinks links the numbers and protected spans of each pair to themselves alone.
func (p *pipeline) tieLinks(aligned *corpus.Parallel) error {
	if p.corpus.Ties == "" {
		return nil
	}
	ties := corpus.Parallel{Source: aligned.Source, Target: aligned.Target}
	if err := ties.ReadLinks(p.store.Path(p.corpus.Ties)); err != nil {
		return err
	}
	for i := range aligned.Links {
		aligned.Links[i] = corpus.Tie(aligned.Links[i], ties.Links[i])
	}
	return nil
}
