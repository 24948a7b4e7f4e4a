package grammar

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stele-mt/stele/internal/textio"
)

// mosesFloor is the least log probability that Moses gives a score.
const mosesFloor = -100

// unpaired marks a target gap until a link pairs it with a source gap.
const unpaired Symbol = math.MinInt32

// parseMoses reads source [LHS] ||| target [LHS] ||| scores ||| links ||| counts ||| sparse features.
func (p *Parser) parseMoses() error {
	if len(p.fields) < 3 {
		return errors.New("expected source ||| target ||| scores")
	}
	p.targetWords = textio.AppendFields(p.targetWords[:0], p.fields[1])
	source, target := p.wordsOf(0), p.targetWords
	if len(source) == 0 {
		return errSkip
	}
	sourceLHS, sourceOK := unbracket(source[len(source)-1])
	var lhs []byte
	if len(target) > 0 {
		lhs, _ = unbracket(target[len(target)-1])
	}
	if !sourceOK || lhs == nil || bytes.Contains(lhs, []byte("][")) || bytes.Contains(sourceLHS, []byte("][")) {
		return errors.New("each side must end in a label in brackets, such as [X]; is this a hierarchical Moses table? A phrase table has the format moses-phrase")
	}
	if len(source) == 1 {
		return errSkip
	}
	if err := checkSourceLabel(sourceLHS); err != nil {
		return err
	}
	p.rule.LHS = p.label(lhs)
	if err := p.mosesSides(source[:len(source)-1], target[:len(target)-1]); err != nil {
		return err
	}
	if err := p.mosesLinks(); err != nil {
		return err
	}
	return p.mosesFeatures()
}

// parseMosesPhrase reads the fields that parseMoses does, with words alone on both sides.
func (p *Parser) parseMosesPhrase() error {
	if p.table.SourceOnly {
		if len(p.fields) != 2 {
			return errors.New("expected source ||| scores")
		}
		p.fields = slices.Insert(p.fields, 1, nil)
	}
	if len(p.fields) < 3 {
		return errors.New("expected source ||| target ||| scores")
	}
	r := &p.rule
	r.LHS = X
	source := p.wordsOf(0)
	if len(source) == 0 {
		return errSkip
	}
	if p.scoreCount < 0 && len(source) > 1 && string(source[len(source)-1]) == "[X]" {
		return errors.New("the source side ends in a label; is this a hierarchical Moses table?")
	}
	for _, word := range source {
		r.Source = append(r.Source, Symbol(p.names.Source.AddBytes(word)))
	}
	for _, word := range p.wordsOf(1) {
		r.Target = append(r.Target, Symbol(p.names.Target.AddBytes(word)))
	}
	if err := p.mosesLinks(); err != nil {
		return err
	}
	return p.mosesFeatures()
}

func checkSourceLabel(label []byte) error {
	if string(label) != XName {
		return fmt.Errorf("source syntax is not supported: the source label is %q, not X", label)
	}
	return nil
}

// mosesGap reads [SOURCE][TARGET].
func mosesGap(token []byte) (source, target []byte, ok bool) {
	inside, _ := unbracket(token)
	source, target, ok = bytes.Cut(inside, []byte("]["))
	return source, target, ok && len(source) > 0 && len(target) > 0
}

func (p *Parser) mosesSides(source, target [][]byte) error {
	r := &p.rule
	for i, token := range source {
		sourceLabel, label, isGap := mosesGap(token)
		if !isGap {
			r.Source = append(r.Source, p.word(p.names.Source, token, i, len(source)))
			continue
		}
		if err := checkSourceLabel(sourceLabel); err != nil {
			return err
		}
		r.Source, r.Gaps = append(r.Source, Gap(len(r.Gaps))), append(r.Gaps, p.label(label))
	}
	for i, token := range target {
		if _, _, isGap := mosesGap(token); isGap {
			r.Target = append(r.Target, unpaired)
		} else {
			r.Target = append(r.Target, p.word(p.names.Target, token, i, len(target)))
		}
	}
	return nil
}

// mosesLinks reads the links, among which are those that pair the gaps.
func (p *Parser) mosesLinks() error {
	r := &p.rule
	for _, token := range p.wordsOf(3) {
		link, err := ParseLink(token)
		if err != nil {
			return err
		}
		s, t := int(link.Source), int(link.Target)
		if s >= len(r.Source) || t >= len(r.Target) || !r.Source[s].IsGap() || r.Target[t] != unpaired {
			r.Links = append(r.Links, link)
			continue
		}
		r.Target[t] = r.Source[s]
		if _, label, _ := mosesGap(p.targetWords[t]); p.label(label) != r.Gaps[r.Source[s].GapIndex()] {
			return fmt.Errorf("the link %s pairs gaps with different labels", token)
		}
	}
	if at := slices.Index(r.Target, unpaired); at >= 0 {
		return fmt.Errorf("no link pairs the target gap at position %d with a source gap", at)
	}
	return nil
}

func (p *Parser) mosesFeatures() error {
	scores := p.wordsOf(2)
	if want := p.table.Scores; want != 0 && len(scores) != want {
		return fmt.Errorf("the line has %d scores, but the table is declared to have %d", len(scores), want)
	}
	if p.scoreCount < 0 {
		p.scoreCount = len(scores)
	}
	if len(scores) != p.scoreCount {
		return fmt.Errorf("the rule has %d scores, but the first rule has %d", len(scores), p.scoreCount)
	}
	for position, token := range scores {
		probability, err := parseNumber(token, 64)
		if err != nil {
			return err
		}
		if probability < 0 {
			return fmt.Errorf("the score %s is negative; Moses tables hold probabilities, not their logarithms", token)
		}
		p.addFeature(p.bareFeature(position), float32(max(math.Log(probability), mosesFloor)))
	}
	sparse := p.wordsOf(5)
	if len(sparse)%2 != 0 {
		return errors.New("sparse features must come as pairs of name and value")
	}
	for ; len(sparse) > 0; sparse = sparse[2:] {
		value, err := parseNumber(sparse[1], 32)
		if err != nil {
			return err
		}
		p.addFeature(p.names.Features.Add(p.table.Name+"_"+string(sparse[0])), float32(value))
	}
	return nil
}
