package phrase

import (
	"slices"

	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/model"
)

// respecting returns a Search.Allows for the walls and zones of a sentence, or
// nil if it has none.
//
// A zone, once entered, is finished before any phrase outside it. The words before
// a wall come before those after it; a wall inside a zone counts only there.
func respecting(extras *input.Extras, config *model.Phrases) func(Coverage, int, int) bool {
	if extras == nil || len(extras.Walls)+len(extras.Zones) == 0 {
		return nil
	}
	l := limits{zones: extras.Zones, reach: config.DistortionLimit}
	if config.Chunks != nil {
		l.reach = model.AnyDistortion
	}
	for _, position := range slices.Compact(slices.Sorted(slices.Values(extras.Walls))) {
		w := wall{position: position}
		for i, zone := range l.zones {
			if zone.Start < position && position < zone.End && (w.zone == nil || zone.End-zone.Start < w.zone.End-w.zone.Start) {
				w.zone = &l.zones[i]
			}
		}
		l.walls = append(l.walls, w)
	}
	return l.allow
}

type wall struct {
	position int
	zone     *input.Span // the innermost around it
}

type limits struct {
	walls []wall
	zones []input.Span
	reach int // the distortion limit, in words
}

func (c Coverage) firstOpen(from, limit int) int {
	return int(c.next(uncovered, int32(from), int32(limit)))
}

func (l *limits) allow(c Coverage, start, end int) bool {
	firstGap := c.firstOpen(0, start)
	for _, w := range l.walls {
		open := firstGap
		if w.zone != nil {
			open = c.firstOpen(w.zone.Start, start)
		}
		if open < min(start, w.position) && w.position < end && (w.zone == nil || end <= w.zone.End) {
			return false
		}
	}
	for _, zone := range l.zones {
		open := c.firstOpen(zone.Start, zone.End)
		if open == zone.End {
			continue
		}
		if end <= zone.Start || start >= zone.End {
			if int(c.next(covered, int32(zone.Start), int32(zone.End))) < zone.End {
				return false
			}
			continue
		}
		leavesUnfinished := end > zone.End && open < start
		// No jump could lead back from the end of this zone to the first gap.
		strands := l.reach != model.AnyDistortion && firstGap < min(start, zone.Start) && zone.End-firstGap > l.reach
		if leavesUnfinished || strands {
			return false
		}
	}
	return true
}
