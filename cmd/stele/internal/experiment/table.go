package experiment

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/stele-mt/stele/eval"
)

// The levels of significance.
const (
	strong = 0.01
	weak   = 0.05
)

const legend = `Means over the seeds, on %s test sentences; ± is the standard deviation between seeds.
▲ and ▼ mark a score that is better or worse than that of the numbered system with p < %v, and △ and ▽ with p < %v;
■ and □ mark a length that differs. CPU time is that of decoding, for a sentence.%s
`

// table returns the results in Markdown.
func (e *Experiment) table(rows []*row) (string, error) {
	columns, err := e.extras()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	line := func(cells []string) { text.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	if e.Title != "" {
		text.WriteString("## " + escape(e.Title) + "\n\n")
	}
	header := []string{"#", "System", "Seeds"}
	for _, metric := range e.Metrics {
		header = append(header, metric.Title())
	}
	header = append(header, "Dev BLEU", "CPU ms", "Relative", "Rules")
	for _, column := range columns {
		header = append(header, column.title)
	}
	line(header)
	text.WriteString(strings.Repeat("|---", len(header)) + "|\n")
	for _, r := range rows {
		line(e.cells(r, rows[0], columns))
	}
	filtered := " Rules are those that can apply to the dev and test sets."
	if e.WholeGrammars {
		filtered = ""
	}
	fmt.Fprintf(&text, "\n"+legend, humanize.Comma(int64(len(e.test.Source))), strong, weak, filtered)
	return text.String(), nil
}

func (e *Experiment) cells(r, first *row, columns []extra) []string {
	cells := []string{strconv.Itoa(r.number), escape(r.Name), strconv.Itoa(len(r.outcomes))}
	for i, c := range r.cells {
		text := fmt.Sprintf("%.2f", c.Mean)
		if i == 0 && len(r.outcomes) > 1 {
			text += fmt.Sprintf(" ±%.2f", c.Deviation)
		}
		for _, t := range c.tests {
			text += t.mark(e.Metrics[i])
		}
		cells = append(cells, text)
	}
	dev, relative := "–", "–"
	if r.outcomes[0].Tuned {
		dev = fmt.Sprintf("%.2f", r.mean(func(o outcome) float64 { return o.DevBLEU }))
	}
	if first.number == 1 && e.milliseconds(first) > 0 {
		relative = fmt.Sprintf("%.2f", e.milliseconds(r)/e.milliseconds(first))
	}
	rules := math.Round(r.mean(func(o outcome) float64 { return float64(o.Rules) }))
	cells = append(cells, dev, fmt.Sprintf("%.1f", e.milliseconds(r)), relative, humanize.Comma(int64(rules)))
	for _, column := range columns {
		cells = append(cells, fmt.Sprintf("%.*f", column.decimals, r.mean(func(o outcome) float64 { return o.Extras[column.title] })))
	}
	return cells
}

func (t test) mark(metric eval.Metric) string {
	marks := [...]string{"▲", "△"}
	if metric == eval.Length {
		marks = [...]string{"■", "□"}
	} else if (t.Difference < 0) != metric.IsErrorRate() {
		marks = [...]string{"▼", "▽"}
	}
	for i, level := range [...]float64{strong, weak} {
		if t.P < level {
			return " " + marks[i] + strconv.Itoa(t.number)
		}
	}
	return ""
}

// escape keeps a name from being read as Markdown or HTML.
func escape(name string) string {
	var escaped strings.Builder
	for _, r := range strings.Join(strings.Fields(name), " ") {
		if strings.ContainsRune("\\`*_[]<>|&~", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
