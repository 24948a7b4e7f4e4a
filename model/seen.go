package model

// SeenWords is a character model's table of the words that training saw. Each of
// them in the input gets a rule with its commonest translation.
type SeenWords struct {
	File string `toml:"file"`
	// Feature counts the words that are looked up. Tuning keeps its weight.
	Feature string `toml:"feature"`
	// Blank is the token between words, and at the edges of a sentence.
	Blank string `toml:"blank"`
}
