package hrscfg

import "github.com/stele-mt/stele/grammar"

const (
	labelBits = 20
	// noLabel stands for a child that a rule lacks. Label 0 is X.
	noLabel = 1<<labelBits - 1
)

// nonterminal is a label with a role.
type nonterminal uint32

// start is the nonterminal of a whole sentence pair.
const start = nonterminal(grammar.Roles)

func nonterminalOf(label int32, role grammar.Role) nonterminal {
	return nonterminal(label)<<2 | nonterminal(role)
}

func (n nonterminal) label() int32       { return int32(n >> 2) }
func (n nonterminal) role() grammar.Role { return grammar.Role(n & 3) }

// rule is a structural rule. In order, those with one left-hand side are adjacent.
type rule uint64

// binaryRule returns A -> [B C] or, for a swap, A -> <B^L C^R>.
func binaryRule(lhs nonterminal, left, right int32, swap bool) rule {
	r := rule(lhs)<<(2*labelBits+1) | rule(left)<<(labelBits+1) | rule(right)<<1
	if swap {
		r |= 1
	}
	return r
}

// emitRule returns the rule by which a nonterminal turns to emitting a phrase pair.
func emitRule(lhs nonterminal) rule { return binaryRule(lhs, noLabel, noLabel, false) }

// startRule returns START -> A.
func startRule(label int32) rule { return binaryRule(start, label, noLabel, false) }

func (r rule) lhs() nonterminal { return nonterminal(r >> (2*labelBits + 1)) }
func (r rule) swaps() bool      { return r&1 == 1 }

// children returns the nonterminals on the right, in source order.
func (r rule) children() []nonterminal {
	var children []nonterminal
	roles := childRoles(r.swaps())
	for k, label := range [...]int32{int32(r >> (labelBits + 1) & noLabel), int32(r >> 1 & noLabel)} {
		if label != noLabel {
			children = append(children, nonterminalOf(label, roles[k]))
		}
	}
	return children
}

func childRoles(swap bool) [2]grammar.Role {
	if swap {
		return [2]grammar.Role{grammar.Left, grammar.Right}
	}
	return [2]grammar.Role{}
}
