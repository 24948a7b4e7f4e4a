package main

import (
	"bufio"
	"fmt"
	"math"
	"slices"
	"strings"
)

func writeRow(w *bufio.Writer, cells ...string) {
	w.WriteString("| " + strings.Join(cells, " | ") + " |\n")
}

func writeHead(w *bufio.Writer, title string, cells ...string) {
	fmt.Fprintf(w, "\n### %s\n\n", title)
	writeRow(w, cells...)
	w.WriteString("|---|" + strings.Repeat("--:|", len(cells)-1) + "\n")
}

func number(value float64, decimals int) string {
	if math.IsNaN(value) {
		return ""
	}
	return fmt.Sprintf("%.*f", decimals, value)
}

func (h *harness) writeReport(w *bufio.Writer, rows []row) {
	against := "the best that any run found"
	if h.best != "" {
		against = "the best known"
	}
	fmt.Fprintf(w, "%d sentences on one thread. CPU time is that of a pass in a fresh process, less a run on one word.\n", len(rows[0].Lists))
	fmt.Fprintf(w, "The gap is the mean distance of the score below %s.\n", against)
	if slices.ContainsFunc(rows, func(r row) bool { return r.reused }) {
		w.WriteString("A decoder marked * was timed earlier, not side by side.\n")
	}
	for _, n := range h.nBest {
		writeRuns(w, n, rows)
	}
	if curves := curvesOf(rows); len(curves) > 0 {
		h.writeComparison(w, curves)
	}
}

func writeRuns(w *bufio.Writer, n int, rows []row) {
	title, head := "1-best", []string{"Decoder", "Pop limit", "CPU ms/sentence", "Gap", "At best", "BLEU", "Load s", "Peak MB", "Median of"}
	if n > 1 {
		title, head = fmt.Sprintf("Distinct %d-best", n), append(head, "List length", "List score", "Over shared ranks")
	}
	writeHead(w, title, head...)
	for _, r := range rows {
		if r.NBest != n {
			continue
		}
		name, peak := string(r.Decoder), ""
		if r.reused {
			name += "*"
		}
		if r.PeakBytes > 0 {
			peak = number(float64(r.PeakBytes)/1e6, 0)
		}
		writeRow(w, []string{
			name, fmt.Sprint(r.PopLimit), number(r.milliseconds, 2), number(r.gap, 4), fmt.Sprint(r.atBest), number(r.bleu, 2),
			number(median(r.Load), 2), peak, fmt.Sprint(len(r.Pass)), number(r.listLength, 1), number(r.listScore, 4), number(r.sharedScore, 4),
		}[:len(head)]...)
	}
}

// bounded marks a value that may be only a bound. One that is open at both ends says nothing.
func bounded(value string, atMost, atLeast bool) string {
	switch {
	case atMost && atLeast:
		return "?"
	case atMost:
		return "≤ " + value
	case atLeast:
		return "≥ " + value
	}
	return value
}

func (e estimate) over(base estimate) string {
	return bounded(number(e.milliseconds/base.milliseconds, 1)+"×", e.atMost || base.atLeast, e.atLeast || base.atMost)
}

func (h *harness) writeComparison(w *bufio.Writer, curves []curve) {
	head := []string{"Decoder"}
	for _, gap := range h.gaps {
		head = append(head, fmt.Sprint("Gap ", gap))
	}
	writeHead(w, "CPU ms/sentence at equal gap, and its ratio to stele's", head...)
	base := slices.IndexFunc(curves, func(c curve) bool { return c.decoder == "stele" })
	writeEstimates := func(name string, at func(gap float64) estimate) {
		cells := []string{name}
		for _, gap := range h.gaps {
			e := at(gap)
			cell := bounded(number(e.milliseconds, 2), e.atMost, e.atLeast)
			if base >= 0 && name != "stele" {
				cell += " (" + e.over(curves[base].at(gap)) + ")"
			}
			cells = append(cells, cell)
		}
		writeRow(w, cells...)
	}
	for _, c := range curves {
		writeEstimates(string(c.decoder), c.at)
	}
	if peers := slices.DeleteFunc(slices.Clone(curves), func(c curve) bool { return c.decoder.isStele() }); len(peers) > 1 {
		writeEstimates("fastest other", func(gap float64) estimate { return fastest(peers, gap) })
	}
	w.WriteString("\nTimes are interpolated between runs. ≤ and ≥ mark a gap outside a decoder's runs.\n")
}

// fastest returns the least time of several decoders. It is a bound if theirs leave it open.
func fastest(curves []curve, gap float64) estimate {
	least, mayBeLess := estimate{milliseconds: math.Inf(1)}, false
	for _, c := range curves {
		e := c.at(gap)
		if mayBeLess = mayBeLess || e.atMost; e.milliseconds < least.milliseconds {
			least = e
		}
	}
	least.atMost = mayBeLess
	return least
}
