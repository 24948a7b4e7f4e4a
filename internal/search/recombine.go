package search

import "github.com/stele-mt/stele/internal/flat"

// Winner is the best candidate of those that recombine.
type Winner struct {
	ID    int32
	Score float32
}

// Recombiner groups the candidates of one cell or stack by a key, which is equal
// for those that no later rule can tell apart. Candidates are numbered from 1.
type Recombiner struct {
	// Winners has one for each key, in the order in which the keys turned up.
	Winners []Winner

	placeOf    flat.Table // 1 + a place in Winners
	keepLosers bool
	rivals     []int32 // by candidate
}

// Reset forgets all candidates. Losers are only needed for an n-best list.
func (r *Recombiner) Reset(keepLosers bool) {
	r.Winners, r.rivals, r.keepLosers = r.Winners[:0], r.rivals[:0], keepLosers
	r.placeOf.Clear()
}

// Place is where the winner for a key is noted. It lives until the next call of PlaceOf.
type Place *int32

// PlaceOf returns the place for a key.
func (r *Recombiner) PlaceOf(key uint64) Place { return r.placeOf.At(key) }

// WinnerAt returns the winner at a place, or nil.
func (r *Recombiner) WinnerAt(place Place) *Winner {
	if *place == 0 {
		return nil
	}
	return &r.Winners[*place-1]
}

// Admit enters a candidate at its place, and reports whether it is the first there.
func (r *Recombiner) Admit(place Place, id int32, score float32) bool {
	if *place == 0 {
		r.Winners = append(r.Winners, Winner{id, score})
		*place = int32(len(r.Winners))
		return true
	}
	winner := &r.Winners[*place-1]
	if r.keepLosers {
		for int(max(id, winner.ID)) >= len(r.rivals) {
			r.rivals = append(r.rivals, 0)
		}
		if score > winner.Score {
			r.rivals[id] = winner.ID
		} else {
			r.rivals[id], r.rivals[winner.ID] = r.rivals[winner.ID], id
		}
	}
	if score > winner.Score {
		*winner = Winner{id, score}
	}
	return false
}

// Rival returns the next candidate that lost to the same winner, starting from that winner, or 0.
func (r *Recombiner) Rival(id int32) int32 {
	if int(id) >= len(r.rivals) {
		return 0
	}
	return r.rivals[id]
}
