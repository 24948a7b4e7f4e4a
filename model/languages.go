package model

// Languages holds the codes, such as "de" or "pt-BR", of what a model translates
// from and into. A code that training was not told is empty.
type Languages struct {
	Source string `toml:"source,omitempty" json:"source"`
	Target string `toml:"target,omitempty" json:"target"`
}
