package grammar

// Role is the part that a nonterminal of an HR-SCFG plays in the rule above it.
type Role uint8

// The roles.
const (
	Plain Role = iota // a part of a monotone rule, or the whole sentence
	Left              // the part of a swap that is on the left in the source
	Right
	Roles // their number
)

// Suffix returns what follows a label to name its nonterminal in this role.
func (r Role) Suffix() string { return [...]string{"", "^L", "^R"}[r] }
