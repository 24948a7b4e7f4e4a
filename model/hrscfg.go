package model

import "github.com/stele-mt/stele/grammar"

// HRSCFG is the system of Mylonakis and Sima'an (2011). A chart decoder runs it,
// within the label chart of each sentence.
const HRSCFG = "hr-scfg"

// MakeHRSCFG turns a configuration from NewConfig into that of an HR-SCFG, which
// has start rules in place of glue, and copies a word as X in every role.
func (c *Config) MakeHRSCFG() {
	c.System, c.Glue, c.Copy.Label = HRSCFG, Glue{}, grammar.XName
	for _, role := range [...]grammar.Role{grammar.Left, grammar.Right} {
		c.Copy.Others = append(c.Copy.Others, CopyLabel{Label: grammar.XName + role.Suffix(), Value: c.Copy.Value})
	}
}
