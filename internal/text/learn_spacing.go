package text

// gapKinds are no space, a space, a no-break space and a narrow one.
func gapKinds() [4]string { return [...]string{"", " ", "\u00a0", "\u202f"} }

// gapCounts counts each of gapKinds at each boundary.
type gapCounts map[boundary][4]int

func (c gapCounts) add(s *Sentence) {
	for position := 1; position < len(s.Words); position++ {
		if s.tokenAt(position-1).kind != mark && s.tokenAt(position).kind != mark {
			continue
		}
		b, typed := boundaryOf(s.Words[position-1], s.Words[position]), s.gapBefore(position)
		kind := min(len(typed), 1)
		for exact, gap := range gapKinds() {
			if gap == typed {
				kind = exact
			}
		}
		counts := c[b]
		counts[kind]++
		c[b] = counts
	}
}

func (c gapCounts) spacing() spacing {
	learnt := spacing{}
	for b, counts := range c {
		usual, best, most := b.usualGap(), "", 0
		for kind, gap := range gapKinds() {
			votes := 2 * counts[kind]
			if gap == usual {
				votes += 3 // a single slip in the text does not overturn a rule
			}
			if votes > most {
				best, most = gap, votes
			}
		}
		if best != usual {
			learnt[b.String()] = best
		}
	}
	return learnt
}
