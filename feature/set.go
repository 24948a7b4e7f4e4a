package feature

import (
	"github.com/stele-mt/stele/internal/flat"
)

// Set is a model's features as one of the decoder's threads runs them.
//
// To a search, all the stateful ones together are a single feature. If there are
// several, a State then numbers a tuple with the state of each.
type Set struct {
	Values *Values
	// Local, Stateful and Rescorers are the features that take part in the sentence.
	Local     []Local
	Stateful  []Stateful
	Rescorers []Rescorer
	// Tabulated are stateful features that the phrase-based search does not call for
	// each hypothesis. It asks them once for each phrase pair and each jump.
	Tabulated []Stateful

	bound   []Feature
	ignored []bool  // by place in Stateful: its state keeps no hypotheses apart
	tuples  []State // a row for each tuple: its states, and then its key
	ids     flat.Table
	single  Application
}

// tabulated marks the features of Set.Tabulated.
type tabulated interface{ isTabulated() }

// NewSet binds features to a new Values.
func NewSet(features []Feature, weights *Weights) *Set {
	s := &Set{Values: NewValues(weights)}
	for _, f := range features {
		if binder, ok := f.(Binder); ok {
			f = binder.Bind(s.Values)
		}
		s.bound = append(s.bound, f)
	}
	return s
}

// Start turns to a sentence. If the search is exhaustive, every state keeps hypotheses apart.
func (s *Set) Start(sentence Sentence, exhaustive bool) {
	s.Local, s.Stateful, s.Rescorers, s.Tabulated = s.Local[:0], s.Stateful[:0], s.Rescorers[:0], s.Tabulated[:0]
	s.ignored, s.tuples = s.ignored[:0], s.tuples[:0]
	s.ids.Clear()
	for _, f := range s.bound {
		if starter, ok := f.(Starter); ok && !starter.Start(sentence) {
			continue
		}
		if local, ok := f.(Local); ok {
			s.Local = append(s.Local, local)
		}
		if rescorer, ok := f.(Rescorer); ok {
			s.Rescorers = append(s.Rescorers, rescorer)
		}
		if stateful, ok := f.(Stateful); ok {
			s.addStateful(stateful, exhaustive)
		}
	}
}

func (s *Set) addStateful(f Stateful, exhaustive bool) {
	if _, ok := f.(tabulated); ok {
		s.Tabulated = append(s.Tabulated, f)
		return
	}
	_, approximate := f.(Approximate)
	s.Stateful, s.ignored = append(s.Stateful, f), append(s.ignored, approximate && !exhaustive)
}

// Apply runs the Stateful features, of which there must be some, and returns the new state and their score.
func (s *Set) Apply(a *Application) (State, float32) {
	if len(s.Stateful) == 1 {
		return s.Stateful[0].Apply(a, s.Values), s.Values.Score()
	}
	width, start := len(s.Stateful)+1, len(s.tuples)
	s.single.Rule, s.single.Span = a.Rule, a.Span
	var all, kept uint64
	for i, f := range s.Stateful {
		s.single.Fillers = s.single.Fillers[:0]
		for _, filler := range a.Fillers {
			s.single.Fillers = append(s.single.Fillers, Filler{s.tuples[int(filler.State)*width+i], filler.Span})
		}
		state := f.Apply(&s.single, s.Values)
		s.tuples, all = append(s.tuples, state), flat.Mix(all, uint64(state))
		if !s.ignored[i] {
			kept = flat.Mix(kept, uint64(state))
		}
	}
	if known := s.ids.Get(all); known != 0 {
		s.tuples = s.tuples[:start]
		return State(known - 1), s.Values.Score()
	}
	id := int32(start/width + 1)
	*s.ids.At(all) = id
	key := s.ids.At(^kept)
	if *key == 0 {
		*key = id
	}
	s.tuples = append(s.tuples, State(*key))
	return State(id - 1), s.Values.Score()
}

// Key returns a number that is equal for the states of hypotheses that may recombine.
func (s *Set) Key(state State) State {
	if width := len(s.Stateful) + 1; width > 2 {
		return s.tuples[(int(state)+1)*width-1]
	}
	if s.ignored[0] {
		return 0
	}
	return state
}

// Range returns the sum of the Stateful features' ranges.
func (s *Set) Range() (sum Range) {
	for _, f := range s.Stateful {
		var r Range
		if bounded, ok := f.(Bounded); ok {
			r = bounded.Range()
		} else {
			for _, score := range f.Scores() {
				weight := s.Values.Weights.Scaled(score.Name)
				r.High, r.Spread = r.High+max(weight, -weight), r.Spread+2*max(weight, -weight)
			}
		}
		sum = Range{sum.Typical + r.Typical, sum.High + r.High, sum.Spread + r.Spread}
	}
	return sum
}

// Find returns the bound feature of the given type, if the set has one.
func Find[F Feature](s *Set) (found F) {
	for _, f := range s.bound {
		if found, ok := f.(F); ok {
			return found
		}
	}
	return found
}
