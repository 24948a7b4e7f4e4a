package rules

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
)

// Lexicon numbers the output words of one sentence, so that equal words from any
// source have one symbol.
//
// A grammar knows nothing of factors: its words are strings such as house|NN. They
// are taken apart only here, where they meet the input, an LM or the output. Words
// that are printed alike keep different symbols if an LM tells them apart.
type Lexicon struct {
	model   *Model
	ids     flat.Table // 1 + the symbol, by a hash of the word
	text    []byte
	ends    []int32
	lmWords []lm.Word // for each symbol, its id in each LM
	strings []string  // by symbol, once asked for

	spelling, factors []byte
	inputFactors      model.FactorList
	printedAs         []grammar.Symbol // by symbol: the first that is printed like it
	printedIDs        flat.Table
	spellings         []spelling // by symbol, if an operation sequence model reads their factors
}

// spelling is a word with all its factors, in the order of a table.
type spelling struct {
	text  string
	table int
}

const (
	// noGrammar stands for the table of a word that is in none. It spells its factors in order from 0.
	noGrammar = -1
	// missingFactor is printed for a factor that a copied word does not have.
	missingFactor = "UNK"
)

func (l *Lexicon) reset() {
	l.ids.Clear()
	l.printedIDs.Clear()
	l.text, l.ends, l.lmWords = l.text[:0], append(l.ends[:0], 0), l.lmWords[:0]
	l.strings, l.printedAs, l.spellings = l.strings[:0], l.printedAs[:0], l.spellings[:0]
}

// Symbol returns the symbol of a word.
func (l *Lexicon) Symbol(word string) grammar.Symbol {
	l.spelling = append(l.spelling[:0], word...)
	return l.ofNoGrammar()
}

// SymbolOfBytes is Symbol for a word as bytes.
func (l *Lexicon) SymbolOfBytes(word []byte) grammar.Symbol {
	l.spelling = append(l.spelling[:0], word...)
	return l.ofNoGrammar()
}

func (l *Lexicon) ofNoGrammar() grammar.Symbol {
	return l.number(noGrammar, func(which int) lm.Word { return l.model.lmIndex(l.spelling, noGrammar, which) })
}

// Symbols returns the symbols of some words.
func (l *Lexicon) Symbols(words []string) []grammar.Symbol {
	symbols := make([]grammar.Symbol, len(words))
	for i, word := range words {
		symbols[i] = l.Symbol(word)
	}
	return symbols
}

func (l *Lexicon) ofGrammar(table int, word grammar.Symbol) grammar.Symbol {
	l.spelling = l.model.Grammars[table].Target.Append(l.spelling[:0], int32(word))
	return l.number(table, func(which int) lm.Word { return l.model.lmWord(table, which, word) })
}

// number returns the symbol of l.spelling, which is a word of the given table.
func (l *Lexicon) number(table int, lmWord func(which int) lm.Word) grammar.Symbol {
	text, factored := l.spelling, l.model.Config.Factors != nil
	if factored {
		text = l.outputFactors(table)
	}
	printed := xxhash.Sum64(text)
	key := printed
	for which := 0; factored && which < len(l.model.LMs); which++ {
		key = flat.Mix(key, uint64(lmWord(which)))
	}
	operations := l.model.Config.OperationModels()
	for i := 0; factored && i < len(operations); i++ {
		key = flat.Mix(key, xxhash.Sum64(l.model.factorOf(l.spelling, table, operations[i].TargetFactor)))
	}
	id := l.ids.At(key)
	if *id != 0 {
		return grammar.Symbol(*id - 1)
	}
	*id, l.text = int32(len(l.ends)), append(l.text, text...)
	l.ends = append(l.ends, int32(len(l.text)))
	for which := range l.model.LMs {
		l.lmWords = append(l.lmWords, lmWord(which))
	}
	if factored && len(operations) > 0 {
		l.spellings = append(l.spellings, spelling{string(l.spelling), table})
	}
	if factored {
		first := l.printedIDs.At(printed)
		if *first == 0 {
			*first = *id
		}
		l.printedAs = append(l.printedAs, grammar.Symbol(*first-1))
	}
	return grammar.Symbol(*id - 1)
}

// Bytes returns a word as it is printed. The caller must not change it.
func (l *Lexicon) Bytes(word grammar.Symbol) []byte { return l.text[l.ends[word]:l.ends[word+1]] }

// String is Bytes as a string, for any symbol of a target side.
func (l *Lexicon) String(word grammar.Symbol) string {
	switch {
	case word == grammar.Begin:
		return "<s>"
	case word == grammar.End:
		return "</s>"
	case word.IsGap():
		return ""
	}
	if missing := len(l.ends) - 1 - len(l.strings); missing > 0 {
		l.strings = append(l.strings, make([]string, missing)...)
	}
	if l.strings[word] == "" {
		l.strings[word] = string(l.Bytes(word))
	}
	return l.strings[word]
}

// factor returns one factor of a word.
func (l *Lexicon) factor(word grammar.Symbol, factor int) string {
	if uint(word) >= uint(len(l.spellings)) {
		return l.String(word)
	}
	s := l.spellings[word]
	return cmp.Or(string(l.model.factorOf([]byte(s.text), s.table, factor)), missingFactor)
}

// Printed returns one symbol for all those that are printed alike.
func (l *Lexicon) Printed(symbol grammar.Symbol) grammar.Symbol {
	if uint(symbol) < uint(len(l.printedAs)) {
		return l.printedAs[symbol]
	}
	return symbol
}

// ToRun sets run to the ids of some words or markers in each LM.
func (l *Lexicon) ToRun(words []grammar.Symbol, run [][]lm.Word) {
	for which, m := range l.model.LMs {
		ids := run[which][:0]
		for _, word := range words {
			if word < 0 {
				ids = append(ids, markerWord(m, word))
			} else {
				ids = append(ids, l.lmWords[int(word)*len(run)+which])
			}
		}
		run[which] = ids
	}
}

// CountUnknown returns how many words of a target side the first LM lacks.
func (l *Lexicon) CountUnknown(target []grammar.Symbol) (count int) {
	lms := l.model.LMs
	for _, word := range target {
		if word >= 0 && len(lms) > 0 && l.lmWords[int(word)*len(lms)] == lms[0].Unknown {
			count++
		}
	}
	return count
}

// outputFactors returns what is printed of l.spelling.
func (l *Lexicon) outputFactors(table int) []byte {
	text := l.factors[:0]
	for i, factor := range l.model.Config.Factors.Output.List() {
		if i > 0 {
			text = append(text, model.FactorSeparator...)
		}
		part := l.model.factorOf(l.spelling, table, factor)
		text = append(text, part...)
		if len(part) == 0 {
			text = append(text, missingFactor...)
		}
	}
	l.factors = text
	return text
}

// appendSourceWord appends an input word as one of the grammars spells it.
func (l *Lexicon) appendSourceWord(out []byte, table int, word string) []byte {
	config := &l.model.Config
	if config.Factors == nil {
		return append(out, word...)
	}
	if l.inputFactors == nil {
		l.inputFactors = config.Factors.Inputs()
	}
	return config.Grammars[table].SourceFactors.Append(out, word, l.inputFactors)
}

// factorOf returns one factor of a target word of a table, or nothing.
func (m *Model) factorOf(word []byte, table, factor int) []byte {
	place := factor
	if table != noGrammar {
		place = slices.Index(m.Config.Grammars[table].TargetFactors.List(), factor)
	}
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

// lmIndex returns the id in one LM of a target word of a table.
func (m *Model) lmIndex(word []byte, table, which int) lm.Word {
	if m.Config.Factors != nil {
		word = m.factorOf(word, table, m.Config.LMs[which].Factor)
	}
	return m.LMs[which].Index(word)
}
