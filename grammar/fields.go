package grammar

import "github.com/stele-mt/stele/trie"

// A packed rule is a string of bits: a codeword for each of its fields, from a
// prefix code that was fitted to the grammar. Most fields have several codes, and
// something that the reader already knows, the context, chooses among them.
// docs/binary-format.md gives the order of the fields.

// field is a kind of number that has its own codes.
type field int

const (
	shapeField field = iota
	rankField        // of a target word among the translations of its source word
	wordField        // a target word that has no rank
	lhsField
	gapField
	sparseIDField
	sparseValueField
	probabilityField // of a labelling
	countField       // and the next two, for the three Counts
	headField        = countField + 3
	valueField       = headField + maxHeads // and the next ones, for each dense feature
	fieldCount       = valueField + DenseFeatures
)

// A head says which of 26 dense features have a value, and which of those values
// are 1, so that indicators cost next to nothing. The first head has the flags too.
const (
	headFeatures = 26
	maxHeads     = (DenseFeatures + headFeatures - 1) / headFeatures
	headMask     = 1<<headFeatures - 1

	guessedLHS   = 1 << flagBits // a flag: see labelGuesser
	presentShift = flagBits + 1
	onesShift    = presentShift + headFeatures
	headWidth    = onesShift + headFeatures
)

const floatWidth = 32

// The contexts of wordField. Words with no link are mostly function words.
const (
	unlinkedWord = iota
	linkedWord
)

// layoutOf returns the context that a source side gives heads and shapes: its length
// and, if it is short, the places of its gaps.
func layoutOf(key []trie.Symbol) (layout, gaps int) {
	const short, long = 5, 12
	layout = 1
	for _, symbol := range key {
		layout <<= 1
		if symbol <= GoalKey {
			layout++
			gaps++
		}
	}
	if len(key) > short {
		layout = 1<<(short+1) + min(len(key), long) - short - 1
	}
	return layout, gaps
}

// valueContext is a hash of which features are 1. That a rule was seen once says much about its probabilities.
func valueContext(ones uint64) int { return int(ones % 61) }
