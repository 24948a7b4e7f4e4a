package eval

import "math"

const (
	editBand    = 25 // columns on each side of the diagonal, as in sacreBLEU
	unreachable = math.MaxInt32 / 4
)

// editTable holds word edit distances within a band around the diagonal, both
// from the start and to the end. With the two, the distance after a local change
// costs only the rows that changed, however long the sentence is.
//
// Row i is the state after i words, and column j after j reference words.
type editTable struct {
	reference         []int32
	forward, backward []editRow
	scratch           [2][]int32
}

// editRow holds the costs from column first on.
type editRow struct {
	first int
	costs []int32
}

func (r editRow) at(column int) int32 {
	if k := column - r.first; uint(k) < uint(len(r.costs)) {
		return r.costs[k]
	}
	return unreachable
}

func newEditTable(words int, reference []int32) *editTable {
	columns := len(reference) + 1
	slope, band := float64(len(reference))/float64(words), editBand
	if slope/2 > editBand { // or successive rows would not touch
		band = int(math.Ceil(slope/2 + editBand))
	}
	rows := func() []editRow {
		rows := make([]editRow, words+1)
		cells := make([]int32, 2*columns+words*min(2*band, columns))
		for i := range rows {
			diagonal := int(float64(i) * slope)
			first, end := max(diagonal-band, 0), min(diagonal+band, columns)
			if i == 0 || i == words {
				end = columns
			}
			rows[i], cells = editRow{first, cells[:end-first]}, cells[end-first:]
		}
		return rows
	}
	return &editTable{reference, rows(), rows(), [2][]int32{make([]int32, columns), make([]int32, columns)}}
}

// substitution returns the cost of word in place of reference word j, if there is one.
func (t *editTable) substitution(word int32, j int) int32 {
	if uint(j) < uint(len(t.reference)) && t.reference[j] == word {
		return 0
	}
	return 1
}

// advance fills row, which lies one word after above.
func (t *editTable) advance(above, row editRow, word int32) {
	left, diagonal := int32(unreachable), above.at(row.first-1)
	for k := range row.costs {
		j := row.first + k
		up := above.at(j)
		left = min(diagonal+t.substitution(word, j-1), up+1, left+1)
		row.costs[k], diagonal = left, up
	}
}

// fillForward returns the edit distance of words.
func (t *editTable) fillForward(words []int32) int {
	for j := range t.forward[0].costs {
		t.forward[0].costs[j] = int32(j)
	}
	for i, word := range words {
		t.advance(t.forward[i], t.forward[i+1], word)
	}
	return int(t.forward[len(words)].at(len(t.reference)))
}

func (t *editTable) fillBackward(words []int32) {
	last := t.backward[len(words)]
	for k := range last.costs {
		last.costs[k] = int32(len(last.costs) - 1 - k)
	}
	for i := len(words) - 1; i >= 0; i-- {
		row, below, right := t.backward[i], t.backward[i+1], int32(unreachable)
		for k := len(row.costs) - 1; k >= 0; k-- {
			j := row.first + k
			right = min(below.at(j+1)+t.substitution(words[i], j), below.at(j)+1, right+1)
			row.costs[k] = right
		}
	}
}

// distanceWith returns the edit distance if changed replaced as many words at from.
func (t *editTable) distanceWith(from int, changed []int32) int {
	row := t.forward[from]
	for n, word := range changed {
		shape := t.forward[from+n+1]
		next := editRow{shape.first, t.scratch[n%2][:len(shape.costs)]}
		t.advance(row, next, word)
		row = next
	}
	least := int32(unreachable)
	for k, rest := range t.backward[from+len(changed)].costs {
		least = min(least, row.costs[k]+rest)
	}
	return int(least)
}

// editPath describes a cheapest way through the table.
type editPath struct {
	wordMatched, referenceMatched []bool
	wordsBefore                   []int // by column: the row at which the path enters it
}

// trace follows the forward costs back from the end. Among equal steps it
// prefers a substitution, then dropping a word, then adding one.
func (t *editTable) trace(words []int32) editPath {
	i, j := len(words), len(t.reference)
	path := editPath{make([]bool, i), make([]bool, j), make([]int, j+1)}
	for j > 0 {
		path.wordsBefore[j] = i
		switch cost := t.forward[i].at(j); {
		case i > 0 && cost == t.forward[i-1].at(j-1)+t.substitution(words[i-1], j-1):
			i, j = i-1, j-1
			same := words[i] == t.reference[j]
			path.wordMatched[i], path.referenceMatched[j] = same, same
		case i > 0 && cost == t.forward[i-1].at(j)+1:
			i--
		default:
			j--
		}
	}
	return path
}
