package tree

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// ReadTags reads a file of word|TAG text, one sentence a line, or of CoNLL-U.
// Each tag becomes a node over its word.
func (p *Parser) ReadTags(ctx context.Context, path string, text Sentences) ([]Tree, error) {
	return readAnnotations(ctx, path, text, func(lines *textio.Lines) ([]Tree, error) {
		// The first word tells the formats apart: CoNLL-U starts with a number or a comment.
		var first []string
		for len(first) == 0 && lines.Next() {
			first = textio.Fields(lines.Text())
		}
		if len(first) == 0 {
			return make([]Tree, lines.Number()), lines.Err()
		}
		if !strings.Contains(first[0], "|") {
			return p.readCoNLLU(ctx, lines, text)
		}
		return readEachLine(ctx, lines, text, p.parseTagged)
	})
}

// parseTagged reads word|TAG text. A blank line has no tags.
func (p *Parser) parseTagged(line string, words []string) (Tree, error) {
	p.nodes, p.leaves = p.nodes[:0], p.leaves[:0]
	for _, token := range textio.Fields(line) {
		bar := strings.LastIndexByte(token, '|')
		if bar <= 0 || bar == len(token)-1 {
			return nil, fmt.Errorf("want word|TAG, not %.40q", token)
		}
		if err := p.addTagged(token[:bar], token[bar+1:]); err != nil {
			return nil, err
		}
	}
	if len(p.leaves) == 0 {
		return nil, nil
	}
	return slices.Clone(p.nodes), p.checkWords(p.leaves, words)
}

func (p *Parser) addTagged(word, tag string) error {
	position := uint16(len(p.leaves))
	p.nodes = append(p.nodes, Node{p.Labels.Add(tag), position, position + 1})
	return p.addLeaf(word)
}

// readCoNLLU starts at the current line. An empty sentence has no block of its own.
func (p *Parser) readCoNLLU(ctx context.Context, lines *textio.Lines, text Sentences) ([]Tree, error) {
	trees := make([]Tree, 0, text.Count)
	skipEmpty := func() {
		for len(trees) < text.Count && len(text.Sentence(len(trees))) == 0 {
			trees = append(trees, nil)
		}
	}
	var words []string
	for more := true; more && ctx.Err() == nil; more = lines.Next() {
		skipEmpty()
		if words = words[:0]; len(trees) < text.Count {
			words = text.appendWords(words, len(trees))
		}
		start, err := p.readBlock(lines, words)
		if err != nil {
			return nil, err
		}
		if len(p.leaves) == 0 {
			continue
		}
		if err := p.checkWords(p.leaves, words); err != nil && len(trees) < text.Count {
			return nil, &textio.Error{File: lines.Name(), Line: start, Cause: fmt.Errorf("sentence %d: %w", len(trees)+1, err)}
		}
		trees = append(trees, slices.Clone(p.nodes))
	}
	skipEmpty()
	return trees, lines.Err()
}

// readBlock reads from the current line to the next blank one, and returns the number of the first.
func (p *Parser) readBlock(lines *textio.Lines, words []string) (start int, err error) {
	const idColumn, formColumn, universalColumn, specificColumn, columns = 0, 1, 3, 4, 10
	p.nodes, p.leaves = p.nodes[:0], p.leaves[:0]
	start = lines.Number()
	whole, wholeEnd := "", 0 // a multiword token that the corpus leaves unsplit, and the id of its last word
	for more := true; more; more = lines.Next() {
		line := strings.Trim(lines.Text(), textio.Blanks)
		if line == "" {
			break
		}
		if line[0] == '#' {
			continue
		}
		fields := strings.Split(line, "\t")
		if len(fields) != columns {
			return 0, lines.Errorf("want word|TAG text, or CoNLL-U with its %d columns separated by tabs", columns)
		}
		form, tag := fields[formColumn], fields[universalColumn]
		if tag == "_" {
			tag = fields[specificColumn]
		}
		_, last, isRange := strings.Cut(fields[idColumn], "-")
		id, idErr := strconv.Atoi(fields[idColumn])
		switch next := len(p.leaves); {
		case isRange:
			if end, err := strconv.Atoi(last); err == nil && next < len(words) && p.sameWord(form, words[next]) {
				whole, wholeEnd = form, end
			}
		case strings.Contains(fields[idColumn], "."): // an empty node is no word
		case idErr != nil:
			err = fmt.Errorf("%.40q is not the number of a word", fields[idColumn])
		case tag == "_" || tag == "" || strings.ContainsAny(tag, textio.Blanks):
			err = fmt.Errorf("the word %.40q needs a UPOS or XPOS tag, with no blank in it", form)
		case whole != "":
			err, whole = p.addTagged(whole, tag), ""
		case id > wholeEnd:
			err = p.addTagged(form, tag)
		}
		if err != nil {
			return 0, lines.Errorf("%w", err)
		}
	}
	return start, lines.Err()
}
