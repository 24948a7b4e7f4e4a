package corpus

import "slices"

// Tie returns the links of a pair with ties in place of all other links of the words that they link.
func Tie(links, ties []Link) []Link {
	if len(ties) == 0 {
		return links
	}
	tied := slices.DeleteFunc(slices.Clone(links), func(link Link) bool {
		return slices.ContainsFunc(ties, func(tie Link) bool { return tie.Source == link.Source || tie.Target == link.Target })
	})
	tied = append(tied, ties...)
	slices.SortFunc(tied, Link.Compare)
	return tied
}
