package lm

// Fragment is all that a model needs to know of a string of words whose
// neighbours are still unknown. Two strings with equal Fragments gain the same
// score from any neighbours.
//
// Left names the leading words whose scores a word further left could still
// change, and Right the trailing words that can still matter to later ones.
// While all of the string is in Left, context passes through it: it is open,
// and Left equals Right. A Fragment belongs to the Joiner that made it.
type Fragment struct{ Left, Right uint32 }

func (f Fragment) isOpen() bool { return f.Left == f.Right }

// Each end of a Fragment is a node of the automaton, and one of these kinds. No end is 0.
const (
	openKind = iota + 1
	leftKind
	rightKind
	kindBits = 2
)

// The ends that have no words.
const (
	emptyID   = root<<kindBits | openKind
	noLeftID  = root<<kindBits | leftKind
	noRightID = root<<kindBits | rightKind
)

func endOf(node, kind uint32) uint32 { return node<<kindBits | kind }

func splitEnd(end uint32) (node uint32, open bool) {
	return end >> kindBits, end&(1<<kindBits-1) == openKind
}

func openFragment(node uint32) Fragment {
	return Fragment{endOf(node, openKind), endOf(node, openKind)}
}

// Empty returns the Fragment of the empty string.
func Empty() Fragment { return Fragment{emptyID, emptyID} }

// Sealed returns a Fragment that neighbours neither affect nor are affected by.
func Sealed() Fragment { return Fragment{noLeftID, noRightID} }

// cursor follows a string as words are added to its end.
type cursor struct {
	left, right uint32 // nodes
	open        bool
}

// advance adds a word, and returns its log probability.
func (a *automaton) advance(c *cursor, word Word) float32 {
	match, logProb := a.step(c.right, word)
	n := &a.nodes[match]
	if c.open {
		// The left end grows while the whole string is an n-gram that a longer one ends with.
		c.open = n.prefix == c.right && n.extendsLeft
		if c.open {
			c.left, c.right = match, match
			c.open = int(n.length) < a.longestEnd
		}
	}
	if !c.open {
		c.right = n.relevant
	}
	return logProb
}

// phrase scores words that have no context. A leading <s> is context only.
func (a *automaton) phrase(words []Word) (Fragment, float32) {
	c := cursor{root, root, true}
	if len(words) > 0 && words[0] == a.model.Begin {
		c.open = false
		a.advance(&c, words[0])
		words = words[1:]
	}
	var score float32
	for _, word := range words {
		score += a.advance(&c, word)
	}
	if c.open {
		return openFragment(c.left), score
	}
	return Fragment{endOf(c.left, leftKind), endOf(c.right, rightKind)}, score
}

// join puts the string with the right end first before the one with the left end
// second, and returns the change in score. An end of the result is 0 when it is
// that of its string, which is so unless that string is open.
func (a *automaton) join(first, second uint32) (Fragment, float32) {
	before, firstOpen := splitEnd(first)
	after, secondOpen := splitEnd(second)
	switch {
	case first == emptyID && secondOpen:
		return Fragment{second, second}, 0
	case first == emptyID:
		return Fragment{Left: second}, 0
	case second == emptyID && firstOpen:
		return Fragment{first, first}, 0
	case second == emptyID:
		return Fragment{Right: first}, 0
	}
	length := a.nodes[after].length
	for i, node := length, after; i > 0; i, node = i-1, a.nodes[node].prefix {
		a.leading[i-1] = node
	}
	// Score the second string's leading words again, while their context reaches into the first.
	c := cursor{before, before, firstOpen}
	var change float32
	var done uint8
	for ; done < length && a.nodes[c.right].length > done; done++ {
		alone := &a.nodes[a.leading[done]]
		word, logProb := alone.word, alone.logProb
		change += a.advance(&c, word) - logProb
	}
	if c.open && secondOpen {
		return openFragment(c.left), change
	}
	var result Fragment
	if firstOpen {
		result.Left = endOf(c.left, leftKind)
	}
	switch {
	case !secondOpen:
		// The next word has no n-gram that reaches this far back.
		for n := &a.nodes[c.right]; n.length > done; n = &a.nodes[n.suffix] {
			change += n.backoff
		}
	case done == length:
		result.Right = endOf(c.right, rightKind)
	default:
		result.Right = endOf(a.nodes[after].relevant, rightKind)
	}
	return result, change
}
