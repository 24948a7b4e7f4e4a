package grammar

import "github.com/stele-mt/stele/trie"

// The trie's symbols. Every label but Goal is erased to GapKey.
const (
	GapKey trie.Symbol = iota
	GoalKey
	BeginKey
	EndKey
	firstWordKey
)

// WordKey returns the trie's symbol for a source word.
func WordKey(word Symbol) trie.Symbol { return firstWordKey + trie.Symbol(word) }

// AppendKey appends the trie's symbols for the rule's source side to key.
func (r *Rule) AppendKey(key []trie.Symbol) []trie.Symbol {
	for _, s := range r.Source {
		switch {
		case s >= 0:
			key = append(key, WordKey(s))
		case s == Begin:
			key = append(key, BeginKey)
		case s == End:
			key = append(key, EndKey)
		case r.Gaps[s.GapIndex()] == Goal:
			key = append(key, GoalKey)
		default:
			key = append(key, GapKey)
		}
	}
	return key
}

// AppendSource undoes AppendKey, appending to source.
func AppendSource(source []Symbol, key []trie.Symbol) []Symbol {
	gaps := 0
	for _, k := range key {
		switch k {
		case GapKey, GoalKey:
			source = append(source, Gap(gaps))
			gaps++
		case BeginKey:
			source = append(source, Begin)
		case EndKey:
			source = append(source, End)
		default:
			source = append(source, Symbol(k-firstWordKey))
		}
	}
	return source
}
