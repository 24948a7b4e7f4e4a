package train

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/seen"
	"github.com/stele-mt/stele/internal/text"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/corpus"
)

const (
	seenStage   = "words"
	seenFeature = "SeenWord"
	// seenWeight is more than all other features can add to or take from one word.
	seenWeight = 100
)

// addSeenWords has a character model look up the words that the corpus has.
func (p *pipeline) addSeenWords(context.Context) error {
	if p.Characters != BothSides {
		return nil
	}
	file, err := do(p, seenStage, []any{p.corpus.Training, p.links}, func() (string, error) {
		aligned, err := p.loadAligned()
		if err != nil {
			return "", err
		}
		return p.store.Draft().Add("seen", func(w io.Writer) error { return seen.Write(w, commonestTranslations(aligned)) })
	})
	p.Config.SeenWords = &model.SeenWords{File: file, Feature: seenFeature, Blank: text.Blank}
	p.Weights[seenFeature] = seenWeight
	return err
}

// commonestTranslations leaves out a word whose translation is unclear in most of its occurrences.
func commonestTranslations(aligned *corpus.Parallel) map[string][]string {
	const unclear = ""
	counts := map[string]map[string]int{}
	for n := range aligned.Len() {
		if aligned.HasEmptySide(n) {
			continue
		}
		source, target := aligned.Source.AppendWords(nil, n), aligned.Target.AppendWords(nil, n)
		words, translations := wordsOf(source), wordsOf(target)
		if len(words) == 1 && len(translations) > 1 {
			translations = []input.Span{{Start: translations[0].Start, End: translations[len(translations)-1].End}}
		}
		for i, span := range words {
			word, translation := strings.Join(source[span.Start:span.End], " "), unclear
			if len(words) == len(translations) && (len(words) == 1 || linksAgree(aligned.Links[n], span, translations[i])) {
				translation = strings.Join(target[translations[i].Start:translations[i].End], " ")
			}
			if classesOf(word) != classesOf(translation) {
				translation = unclear // a rule must neither lose nor invent a number or a protected span
			}
			if counts[word] == nil {
				counts[word] = map[string]int{}
			}
			counts[word][translation]++
		}
	}
	commonest := map[string][]string{}
	for word, byTranslation := range counts {
		var best []string
		most, paired := 0, 0
		for translation, count := range byTranslation {
			if translation == unclear {
				continue
			}
			paired += count
			if count > most {
				best, most = nil, count
			}
			if count == most {
				best = append(best, translation)
			}
		}
		if paired >= byTranslation[unclear] {
			commonest[word] = best
		}
	}
	return commonest
}

func classesOf(tokens string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(tokens, " "), func(token string) bool { return !text.IsClass(token) }), " ")
}

// wordsOf returns the runs of tokens between blanks.
func wordsOf(tokens []string) (words []input.Span) {
	for start := 0; start < len(tokens); {
		length := slices.Index(tokens[start:], text.Blank)
		if length < 0 {
			length = len(tokens) - start
		}
		if length > 0 {
			words = append(words, input.Span{Start: start, End: start + length})
		}
		start += length + 1
	}
	return words
}

// linksAgree reports whether most links of the two spans join them to each other.
func linksAgree(links []corpus.Link, source, target input.Span) bool {
	balance := 0
	for _, link := range links {
		inSource := source.Start <= int(link.Source) && int(link.Source) < source.End
		inTarget := target.Start <= int(link.Target) && int(link.Target) < target.End
		if inSource && inTarget {
			balance++
		} else if inSource || inTarget {
			balance--
		}
	}
	return balance > 0
}
