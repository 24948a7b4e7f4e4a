package trie

const pageShift = 16

// bitset is a set of numbers below 2^33 that allocates only the pages in use.
type bitset struct {
	pages []*[1 << pageShift / 64]uint64
}

func (s *bitset) set(bit int64) {
	page := int(bit >> pageShift)
	for len(s.pages) <= page {
		s.pages = append(s.pages, nil)
	}
	if s.pages[page] == nil {
		s.pages[page] = new([1 << pageShift / 64]uint64)
	}
	s.pages[page][bit&(1<<pageShift-1)/64] |= 1 << (bit & 63)
}

// word returns the 64 bits that start at the given one.
func (s *bitset) word(bit int64) uint64 {
	return s.aligned(bit)>>(bit&63) | s.aligned(bit+64)<<(64-bit&63)
}

func (s *bitset) aligned(bit int64) uint64 {
	if page := int(bit >> pageShift); page < len(s.pages) && s.pages[page] != nil {
		return s.pages[page][bit&(1<<pageShift-1)/64]
	}
	return 0
}
