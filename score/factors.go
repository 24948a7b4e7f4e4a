package score

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
)

// A grammar knows nothing of factors: its words are strings such as house|NN.
// They are taken apart only where they meet the input, an LM or the output.

// missingFactor is printed for a factor that a copied word does not have.
const missingFactor = "UNK"

// factoring is what a sentence needs if its model has factors.
type factoring struct {
	inputFactors model.FactorList
	factorText   []byte
	// printedAs has for each output word the first that is printed like it.
	printedAs  []grammar.Symbol
	printedIDs flat.Table
	printed    []grammar.Symbol
}

// appendSourceWord appends an input word as one of the grammars spells it.
func (s *Sentence) appendSourceWord(out []byte, table int, word string) []byte {
	if s.Config.Factors == nil {
		return append(out, word...)
	}
	if s.inputFactors == nil {
		s.inputFactors = s.Config.Factors.Inputs()
	}
	return s.Config.Grammars[table].SourceFactors.Append(out, word, s.inputFactors)
}

// nthFactor returns the factor at a place in a word, or nothing.
func nthFactor(word []byte, place int) []byte {
	for start, end := 0, 0; end <= len(word); end++ {
		if end < len(word) && word[end] != model.FactorSeparator[0] {
			continue
		}
		if place == 0 {
			return word[start:end]
		}
		start, place = end+1, place-1
	}
	return nil
}

// factorOf returns one factor of a target word of a table. A word from elsewhere,
// with the table -1, spells the factors in order from 0.
func (s *System) factorOf(word []byte, table, factor int) []byte {
	if table >= 0 {
		factor = slices.Index(s.Config.Grammars[table].TargetFactors.List(), factor)
	}
	return nthFactor(word, factor)
}

// lmIndex returns the id in one LM of a target word of a table, or of the table -1.
func (s *System) lmIndex(word []byte, table, which int) lm.Word {
	if s.Config.Factors != nil {
		word = s.factorOf(word, table, s.Config.LMs[which].Factor)
	}
	return s.LMs[which].Index(word)
}

// factoredWord is outputWord for a model with factors. Words that are printed
// alike stay apart if an LM tells them apart.
func (s *Sentence) factoredWord(word []byte, table int, lmWord func(which int) lm.Word) grammar.Symbol {
	text := s.factorText[:0]
	for i, factor := range s.Config.Factors.Output.List() {
		if i > 0 {
			text = append(text, model.FactorSeparator...)
		}
		part := s.factorOf(word, table, factor)
		if text = append(text, part...); len(part) == 0 {
			text = append(text, missingFactor...)
		}
	}
	s.factorText = text
	hash := xxhash.Sum64(text)
	key := hash
	for which := range s.LMs {
		key = flat.Mix(key, uint64(lmWord(which)))
	}
	symbol := s.numberWord(key, text, lmWord)
	if int(symbol) == len(s.printedAs) {
		first := s.printedIDs.At(hash)
		if *first == 0 {
			*first = int32(symbol) + 1
		}
		s.printedAs = append(s.printedAs, grammar.Symbol(*first-1))
	}
	return symbol
}

// Yields returns what tells the sentence's translations apart as they are printed.
func (s *Sentence) Yields() chart.Yields {
	if s.Config.Factors == nil {
		return s
	}
	return printedYields{s}
}

type printedYields struct{ *Sentence }

// Target returns symbols that live until its next call.
func (y printedYields) Target(rule int32) []grammar.Symbol {
	y.printed = append(y.printed[:0], y.Sentence.Target(rule)...)
	for i, symbol := range y.printed {
		if symbol >= 0 {
			y.printed[i] = y.printedAs[symbol]
		}
	}
	return y.printed
}

// sumPieces is ReadJoined for a model with factors. The printed words are too
// little to score again, so each piece counts as a sentence.
func (s *Sentence) sumPieces(words []string, features []Feature) (string, []Feature, float64) {
	for _, f := range features {
		s.addNamed(f.Name, f.Value)
	}
	features, score := s.sums.take()
	return strings.Join(words, " "), features, score
}

// backsOff reports whether a table only fills in for earlier ones.
func (s *System) backsOff(table int32) bool {
	return table > 0 && int(table) < len(s.Grammars) && s.Config.Grammars[table].Backoff > 0
}

// maxSpan returns the most words that a rule of a table may cover, or 0.
func (s *System) maxSpan(table int) int {
	g := &s.Config.Grammars[table]
	if s.backsOff(int32(table)) && (g.MaxSpan == 0 || g.Backoff < g.MaxSpan) {
		return g.Backoff
	}
	return g.MaxSpan
}

// backOff drops the matches of each back-off table where an earlier table has a phrase pair.
func (s *Sentence) backOff() {
	c := &s.Chart
	for i := range c.Cells {
		cell, earliest := &c.Cells[i], int32(len(s.Grammars))
		matches := c.Matches[cell.FirstMatch:cell.LastMatch]
		for _, m := range matches {
			if side := c.Sides[m.Side]; side.Table >= 0 && side.Arity == 0 {
				earliest = min(earliest, side.Table)
			}
		}
		matches = slices.DeleteFunc(matches, func(m chart.Match) bool {
			table := c.Sides[m.Side].Table
			return table > earliest && s.backsOff(table)
		})
		cell.LastMatch = cell.FirstMatch + int32(len(matches))
	}
}
