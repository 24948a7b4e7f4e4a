package align

import "github.com/stele-mt/stele/internal/flat"

const (
	hmmNull = 0.04 // the prior probability that a word comes from no word
	hmmBeam = 3e-3
)

// maxStates bounds the places that the path may be at after a word, in a sentence
// with the given number of them. Without it, time would be cubic in the length
// of a pair whose words say little about their links. It spares sentences of up to 80 words.
func maxStates(places int) int { return max(24, 81*81/places) }

// hmm infers links when each depends on the jump from the link before it. The
// path starts before the given sentence and ends after it, and a word that comes
// from no word leaves it where it is.
//
// Places count from 1, with 0 before the sentence. Forward-backward runs on the
// few links and places of each word that lie within a beam of the likeliest,
// which makes it about as cheap as reading the cells.
type hmm struct {
	jumps *jumpCounts // if not nil, infer adds the expected jumps

	leave  []float32 // by place, 1 over the weight of all jumps from it
	layers []layer   // by emitted word
	states []state
	links  []candidate

	here, ahead []float32 // by place
	expected    []float32 // by jump, for this pair
}

// layer is the step that emits one word.
type layer struct {
	states, links span    // where the path may be before it, and may go in it
	rescale       float32 // keeps the forward probabilities summing to 1
}

type state struct {
	place   int32
	forward float32
	leaving float32 // forward times leave
}

type candidate struct {
	place    int32
	emission float32
	arriving float32 // the forward probability of reaching it, before emission
}

func (h *hmm) infer(d *direction, jumps []float32, beam float32) {
	given := len(d.scale)
	h.leave = flat.Resized(h.leave, given+1)
	total := 0.0
	for _, weight := range jumps[zeroJump+1:][:given+1] {
		total += float64(weight)
	}
	for place := range h.leave {
		h.leave[place] = float32(1 / total)
		if place < given {
			total += float64(jumps[zeroJump-place]) - float64(jumps[zeroJump+given+1-place])
		}
	}
	h.here, h.ahead = flat.Zeroed(h.here, given+1), flat.Zeroed(h.ahead, given+1)
	last := h.forward(d, jumps, beam)
	h.expected = flat.Resized(h.expected, jumpPlaces)
	h.backward(d, jumps, last)
	for place := zeroJump - given; place <= zeroJump+given+1; place++ {
		if h.jumps != nil {
			h.jumps[place] += int64(h.expected[place] * jumps[place] * oneJump)
		}
		h.expected[place] = 0
	}
}

// forward builds the layers, and returns the states after the last word.
func (h *hmm) forward(d *direction, jumps []float32, beam float32) []state {
	h.layers = h.layers[:0]
	states, links := append(h.states[:0], state{0, 1, h.leave[0]}), h.links[:0]
	first := 0
	stateBeam := min(beam, 1/float32(len(h.here))) / 2 // below the mean, so that some state survives
	for j, null := range d.null {
		row, previous, firstLink := d.row(j), states[first:], len(links)
		var highest float32
		for i, scale := range d.scale[:len(row)] {
			row[i] *= scale
			if row[i] > highest {
				highest = row[i]
			}
		}
		total := hmmNull * null
		for _, s := range previous {
			h.here[s.place] = s.forward * total
		}
		for i, emission := range row {
			if emission < beam*highest {
				continue
			}
			link := candidate{place: int32(i + 1), emission: emission * (1 - hmmNull)}
			for _, s := range previous {
				link.arriving += s.leaving * jumps[zeroJump+link.place-s.place]
			}
			h.here[link.place] += link.arriving * link.emission
			total += link.arriving * link.emission
			links = append(links, link)
		}
		h.layers = append(h.layers, layer{
			states:  span{int32(first), int32(len(states))},
			links:   span{int32(firstLink), int32(len(links))},
			rescale: 1 / total,
		})
		first = len(states)
		states = h.appendStates(states, stateBeam*total, total)
		clear(h.here)
	}
	h.states, h.links = states, links
	return states[first:]
}

// appendStates appends the likeliest places in h.here that have more than the least mass.
func (h *hmm) appendStates(states []state, least, total float32) []state {
	first, weakest, most := len(states), 0, maxStates(len(h.here))
	for place, mass := range h.here {
		if !(mass > least) {
			continue
		}
		s := state{int32(place), mass / total, mass / total * h.leave[place]}
		if len(states)-first < most {
			states = append(states, s)
		} else {
			states[weakest] = s
		}
		if len(states)-first == most {
			weakest = first
			for i := first; i < len(states); i++ {
				if states[i].forward < states[weakest].forward {
					weakest = i
				}
			}
			least = h.here[states[weakest].place]
		}
	}
	return states
}

// backward sets the posteriors in d, and h.expected up to each jump's weight.
func (h *hmm) backward(d *direction, jumps []float32, last []state) {
	end := int32(len(d.scale) + 1)
	var total float32
	for _, s := range last {
		total += s.leaving * jumps[zeroJump+end-s.place]
	}
	here, ahead, expected := h.here, h.ahead, h.expected[:len(jumps)]
	for _, s := range last {
		ahead[s.place] = h.leave[s.place] * jumps[zeroJump+end-s.place] / total
		expected[zeroJump+end-s.place] += s.leaving / total
	}
	for j := len(h.layers) - 1; j >= 0; j-- {
		step, row := h.layers[j], d.row(j)
		previous := h.states[step.states.start:step.states.end]
		clear(row)
		for _, link := range h.links[step.links.start:step.links.end] {
			onward := link.emission * step.rescale * ahead[link.place]
			if onward == 0 {
				continue
			}
			row[link.place-1] = link.arriving * onward
			for _, s := range previous {
				jump := zeroJump + link.place - s.place
				here[s.place] += jumps[jump] * onward
				expected[jump] += s.leaving * onward
			}
		}
		stay := hmmNull * d.null[j] * step.rescale
		for _, s := range previous {
			here[s.place] = here[s.place]*h.leave[s.place] + stay*ahead[s.place]
		}
		clear(ahead)
		here, ahead = ahead, here
	}
}
