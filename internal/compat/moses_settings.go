package compat

import (
	"slices"
	"strings"
)

// These lists sort the parameters of Moses that no reader takes up. Any that they lack is refused.
const (
	// mosesEffort sets the effort of the search, or how Moses uses memory.
	mosesEffort = `stack stack-diversity beam-threshold early-discarding-threshold disable-discarding
		max-partial-trans-opt max-trans-opt-per-coverage translation-option-threshold rule-limit
		cube-pruning-pop-limit cube-pruning-diversity cube-pruning-lazy-scoring cube-pruning-deterministic-search n-best-factor
		s2t-parsing-algorithm clean-lm-cache no-cache use-persistent-cache persistent-cache-size minphr-memory minlexr-memory
		time-out segment-time-out`

	// mosesOutput changes only what is printed or logged.
	mosesOutput = `verbose version description use-alignment-info sort-word-alignment
		mark-unknown unknown-word-prefix unknown-word-suffix output-unknowns
		report-all-factors report-segmentation-enriched output-hypo-score recover-input-path
		print-passthrough print-passthrough-in-n-best print-all-derivations
		translation-details tree-translation-details translation-all-details
		output-word-graph output-search-graph output-search-graph-extended output-search-graph-slf output-search-graph-pb
		output-search-graph-hypergraph unpruned-search-graph include-lhs-in-search-graph
		n-best-trees report-all-factors-in-n-best include-segmentation-in-n-best lattice-samples`

	mosesServing = `server daemon serial server-port server-log server-maxconn server-maxconn-backlog
		server-keepalive-maxconn server-keepalive-timeout server-timeout session-timeout session-cache-size`

	// mosesIdle matters only together with a feature or a setting that is refused, or to nothing at all.
	mosesIdle = `text-type distortion link-param-count lmodel-dub mira references context-string context-weights context-window
		lmbr-p lmbr-r lmbr-thetas lmbr-map-weight lmbr-pruning-factor lattice-hypo-set`

	// mosesPhraseBased is read for a phrase-based system, and does nothing in Moses's chart decoder.
	mosesPhraseBased = `early-distortion-cost minimum-bayes-risk mbr-size mbr-scale`

	// mosesSwitches are refused only if they are on.
	mosesSwitches = `lminimum-bayes-risk consensus-decoding phrase-drop-allowed default-non-term-for-empty-range-only continue-partial-translation`
)

func isDropped(name string) bool {
	lists := []string{mosesEffort, mosesOutput, mosesServing, mosesIdle}
	return slices.ContainsFunc(lists, func(list string) bool { return isOneOf(name, list) })
}

// remedyFor says what to do about a parameter that is refused.
func remedyFor(name string) string {
	switch {
	case isOneOf(name, "lminimum-bayes-risk consensus-decoding"):
		return "use minimum-bayes-risk, which chooses from the n-best list"
	case isOneOf(name, "generation-file weight-generation"):
		return oneTable
	case name == "xml-brackets":
		return "remove it, and write tags with < and >"
	case name == "feature-name-overwrite":
		return "remove it, and write the new names in [feature]"
	case name == "alternate-weight-setting":
		return "remove it, and give stele decode the other weights with --weights"
	}
	return removeSetting
}

// mosesShortNames pairs each short name of a flag with its long one.
const mosesShortNames = `f config i input-file v verbose th threads s stack sd stack-diversity b beam-threshold
	edt early-discarding-threshold dd disable-discarding tot translation-option-threshold dl distortion-limit
	mp monotone-at-punctuation edc early-distortion-cost cbp cube-pruning-pop-limit cbd cube-pruning-diversity
	cbls cube-pruning-lazy-scoring cbds cube-pruning-deterministic-search du drop-unknown mu mark-unknown xi xml-input
	t report-segmentation tt report-segmentation-enriched wf weight-file fd factor-delimiter dpb decoding-graph-backoff
	mbr minimum-bayes-risk lmbr lminimum-bayes-risk con consensus-decoding da phrase-drop-allowed xb xml-brackets
	aws alternate-weight-setting r recover-input-path T translation-details Ttree tree-translation-details
	Tall translation-all-details owg output-word-graph osg output-search-graph osgx output-search-graph-extended
	usg unpruned-search-graph slf output-search-graph-slf lhssg include-lhs-in-search-graph
	d weight-d lm weight-l tm weight-t w weight-w u weight-u`

func longName(name string) string {
	for pair := range slices.Chunk(strings.Fields(mosesShortNames), 2) {
		if pair[0] == name {
			return pair[1]
		}
	}
	return name
}
