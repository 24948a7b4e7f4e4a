package grammar

import (
	"bytes"
	"errors"
	"fmt"
)

// parseBracketed reads the form that cdec and Joshua share:
// [LHS] ||| source ||| target ||| features ||| links.
func (p *Parser) parseBracketed() error {
	if len(p.fields) < 3 {
		return errors.New("expected [LABEL] ||| source ||| target ||| features")
	}
	var lhs []byte
	if words := p.wordsOf(0); len(words) == 1 {
		lhs, _ = unbracket(words[0])
	}
	if lhs == nil {
		return fmt.Errorf("the first field must be one label in brackets, such as [X], not %.40q; is this a %s table?",
			bytes.TrimSpace(p.fields[0]), p.table.Dialect)
	}
	p.rule.LHS = p.label(lhs)
	if err := p.bracketedSource(); err != nil {
		return err
	}
	if err := p.bracketedTarget(); err != nil {
		return err
	}
	if err := p.bracketedFeatures(); err != nil {
		return err
	}
	r := &p.rule
	for _, token := range p.wordsOf(4) {
		link, err := ParseLink(token)
		if err != nil {
			return err
		}
		// Some extractors link the gaps too, which says nothing new.
		if s, t := int(link.Source), int(link.Target); s >= len(r.Source) || t >= len(r.Target) || !r.Source[s].IsGap() || r.Source[s] != r.Target[t] {
			r.Links = append(r.Links, link)
		}
	}
	return nil
}

// splitGap reads the inside of [LABEL,k] or [LABEL]; index is -1 for the second.
func splitGap(inside []byte) (label []byte, index int) {
	comma := bytes.LastIndexByte(inside, ',')
	if index, ok := parseIndex(inside[comma+1:]); ok && comma > 0 {
		return inside[:comma], index
	}
	return inside, -1
}

func (p *Parser) bracketedSource() error {
	r, words := &p.rule, p.wordsOf(1)
	for i, token := range words {
		inside, isGap := unbracket(token)
		if !isGap {
			r.Source = append(r.Source, p.word(p.names.Source, token, i, len(words)))
			continue
		}
		label, index := splitGap(inside)
		if index >= 0 && index != len(r.Gaps)+1 && p.table.Dialect == Cdec {
			return fmt.Errorf("source gaps must be numbered 1, 2, ... from the left, but gap %d is %s", len(r.Gaps)+1, token)
		}
		r.Source, r.Gaps = append(r.Source, Gap(len(r.Gaps))), append(r.Gaps, p.label(label))
	}
	return nil
}

func (p *Parser) bracketedTarget() error {
	r, words := &p.rule, p.wordsOf(2)
	for i, token := range words {
		inside, isGap := unbracket(token)
		if !isGap {
			r.Target = append(r.Target, p.word(p.names.Target, token, i, len(words)))
			continue
		}
		label, index := splitGap(inside)
		if bare, ok := parseIndex(inside); ok {
			label, index = nil, bare
		}
		if index < 1 || index > len(r.Gaps) {
			return fmt.Errorf("the target gap %s does not number one of the %d source gaps", token, len(r.Gaps))
		}
		if label != nil && p.table.Dialect == Cdec && p.label(label) != r.Gaps[index-1] {
			return fmt.Errorf("the target gap %s has another label than its source gap", token)
		}
		r.Target = append(r.Target, Gap(index-1))
	}
	return nil
}

func (p *Parser) bracketedFeatures() error {
	joshua := p.table.Dialect == Joshua
	if !joshua && len(p.fields) > 3 && bytes.IndexByte(p.fields[3], ';') >= 0 {
		p.fields[3] = bytes.ReplaceAll(p.fields[3], []byte(";"), []byte(" "))
	}
	bare := 0
	for position, token := range p.wordsOf(3) {
		equals := bytes.LastIndexByte(token, '=')
		value, err := parseNumber(token[equals+1:], 32)
		switch {
		case err != nil:
			return err
		case equals == 0:
			return fmt.Errorf("the feature %q has no name", token)
		case equals > 0:
			p.addFeature(p.namedFeature(token[:equals], position), float32(value))
		case joshua: // a cost, counted among bare numbers only
			p.addFeature(p.bareFeature(bare), -float32(value))
			bare++
		default:
			p.addFeature(p.bareFeature(position), float32(value))
		}
	}
	return nil
}
