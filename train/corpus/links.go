package corpus

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
)

// Link aligns a source word with a target word, by their positions from 0.
type Link struct{ Source, Target uint16 }

// Compare orders links by source position, then by target position.
func (l Link) Compare(other Link) int {
	return cmp.Or(cmp.Compare(l.Source, other.Source), cmp.Compare(l.Target, other.Target))
}

// ReadLinks sets p.Links from a file in Pharaoh format: for each sentence pair,
// one line of links such as "0-0 1-2 2-1", in any order.
func (p *Parallel) ReadLinks(path string) error {
	lines, err := textio.OpenLines(path)
	if err != nil {
		return err
	}
	defer lines.Close()
	all := make([][]Link, 0, p.Len())
	var fields [][]byte
	for lines.Next() {
		fields = textio.AppendFields(fields[:0], lines.Bytes())
		links, err := parseLinks(fields)
		if err != nil {
			return lines.Errorf("%w", err)
		}
		all = append(all, links)
	}
	if err := lines.Err(); err != nil {
		return err
	}
	// A missing line puts later links out of range, so the count is the better clue.
	if err := textio.CheckAligned(path, len(all), "the corpus", p.Len()); err != nil {
		return err
	}
	for i, links := range all {
		sourceLen, targetLen := len(p.Source.Sentence(i)), len(p.Target.Sentence(i))
		for _, link := range links {
			if int(link.Source) >= sourceLen || int(link.Target) >= targetLen {
				return &textio.Error{File: path, Line: i + 1, Cause: fmt.Errorf(
					"link %d-%d is out of range: the pair has %d source and %d target words, and links are source-target, counted from 0",
					link.Source, link.Target, sourceLen, targetLen)}
			}
		}
	}
	p.Links = all
	return nil
}

func parseLinks(fields [][]byte) ([]Link, error) {
	links := make([]Link, len(fields))
	for i, field := range fields {
		link, err := grammar.ParseLink(field)
		if err != nil {
			return nil, fmt.Errorf("%.40q is not a link: want two positions from 0 to %d, such as 3-4", field, math.MaxUint16)
		}
		links[i] = Link(link)
	}
	slices.SortFunc(links, Link.Compare)
	return slices.Compact(links), nil
}

// WriteLinks writes one line in Pharaoh format for each sentence pair.
func WriteLinks(w *bufio.Writer, all [][]Link) error {
	var line []byte
	for _, links := range all {
		line = line[:0]
		for i, link := range links {
			if i > 0 {
				line = append(line, ' ')
			}
			line = append(strconv.AppendUint(line, uint64(link.Source), 10), '-')
			line = strconv.AppendUint(line, uint64(link.Target), 10)
		}
		line = append(line, '\n')
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}
