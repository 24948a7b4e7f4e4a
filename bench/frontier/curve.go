package main

import (
	"cmp"
	"math"
	"slices"
)

// leastGap stands for any smaller gap, on a logarithmic scale.
const leastGap = 1e-4

type point struct{ milliseconds, gap float64 }

// curve is one decoder's 1-best runs that no other of its runs beats in both time and gap, fastest first.
type curve struct {
	decoder decoder
	points  []point
}

func curvesOf(rows []row) (curves []curve) {
	for _, r := range rows {
		// A pass that is lost in the noise of loading says nothing.
		if r.NBest > 1 || r.milliseconds <= 0 {
			continue
		}
		at := slices.IndexFunc(curves, func(c curve) bool { return c.decoder == r.Decoder })
		if at < 0 {
			at, curves = len(curves), append(curves, curve{decoder: r.Decoder})
		}
		curves[at].points = append(curves[at].points, point{r.milliseconds, max(r.gap, leastGap)})
	}
	for i := range curves {
		all := curves[i].points
		slices.SortFunc(all, func(a, b point) int { return cmp.Compare(a.milliseconds, b.milliseconds) })
		kept := all[:1]
		for _, p := range all[1:] {
			if p.gap < kept[len(kept)-1].gap {
				kept = append(kept, p)
			}
		}
		curves[i].points = kept
	}
	return curves
}

// estimate is the time that a decoder needs for some gap. Outside its runs, that is only a bound.
type estimate struct {
	milliseconds    float64
	atMost, atLeast bool
}

// at interpolates between the two runs around a gap, with both axes logarithmic. It never extrapolates.
func (c curve) at(gap float64) estimate {
	gap = max(gap, leastGap)
	next := slices.IndexFunc(c.points, func(p point) bool { return p.gap <= gap })
	switch next {
	case -1:
		return estimate{milliseconds: c.points[len(c.points)-1].milliseconds, atLeast: true}
	case 0:
		return estimate{milliseconds: c.points[0].milliseconds, atMost: c.points[0].gap < gap}
	}
	a, b := c.points[next-1], c.points[next]
	share := math.Log(a.gap/gap) / math.Log(a.gap/b.gap)
	return estimate{milliseconds: a.milliseconds * math.Pow(b.milliseconds/a.milliseconds, share)}
}
