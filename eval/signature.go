package eval

import (
	"cmp"
	"fmt"
)

// Signature returns sacreBLEU's description of the settings, up to its version
// field, or "" for a metric that sacreBLEU lacks.
func (m Metric) Signature(references int, options Options) string {
	letterCase := "mixed"
	if options.Lowercase {
		letterCase = "lc"
	}
	switch m {
	case BLEU:
		return fmt.Sprintf("nrefs:%d|case:%s|eff:no|tok:%s|smooth:exp", references, letterCase, cmp.Or(options.Tokenizer, Tokenize13a))
	case ChrF:
		return fmt.Sprintf("nrefs:%d|case:%s|eff:yes|nc:%d|nw:0|space:no", references, letterCase, chrFOrder)
	case TER:
		return fmt.Sprintf("nrefs:%d|case:lc|tok:tercom|norm:no|punct:yes|asian:no", references)
	}
	return ""
}
