package tree

import (
	"context"
	"fmt"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
)

// Sentences is the text that a file annotates.
type Sentences struct {
	Count      int
	Sentence   func(i int) []int32
	Vocabulary *grammar.Vocabulary
}

func (s Sentences) appendWords(words []string, i int) []string {
	for _, id := range s.Sentence(i) {
		words = append(words, s.Vocabulary.Name(id))
	}
	return words
}

// ReadTrees reads a file with one line for each sentence, as Parse takes it.
func (p *Parser) ReadTrees(ctx context.Context, path string, text Sentences) ([]Tree, error) {
	return readAnnotations(ctx, path, text, func(lines *textio.Lines) ([]Tree, error) {
		if !lines.Next() {
			return nil, lines.Err()
		}
		return readEachLine(ctx, lines, text, p.Parse)
	})
}

// readAnnotations refuses a file that is out of step or annotates nothing.
func readAnnotations(ctx context.Context, path string, text Sentences, read func(*textio.Lines) ([]Tree, error)) ([]Tree, error) {
	lines, err := textio.OpenLines(path)
	if err != nil {
		return nil, err
	}
	defer lines.Close()
	trees, err := read(lines)
	switch {
	case err != nil:
		return nil, err
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(trees) != text.Count:
		return nil, fmt.Errorf("%s has %d sentences but the corpus has %d", path, len(trees), text.Count)
	}
	for _, tree := range trees {
		if len(tree) > 0 {
			return trees, nil
		}
	}
	return nil, fmt.Errorf("%s has no annotation of any sentence", path)
}

// readEachLine starts at the current line. Any before it were blank.
func readEachLine(ctx context.Context, lines *textio.Lines, text Sentences, parse func(line string, words []string) (Tree, error)) ([]Tree, error) {
	trees := make([]Tree, lines.Number()-1)
	var words []string
	for more := true; more && ctx.Err() == nil; more = lines.Next() {
		var tree Tree
		if len(trees) < text.Count { // later lines are only counted
			words = text.appendWords(words[:0], len(trees))
			var err error
			if tree, err = parse(lines.Text(), words); err != nil {
				return nil, lines.Errorf("%w", err)
			}
		}
		trees = append(trees, tree)
	}
	return trees, lines.Err()
}
