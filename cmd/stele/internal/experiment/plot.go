package experiment

import (
	"fmt"
	"image/color"
	"io"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// plot draws a line for each system as a PNG: the first metric on the left, and CPU time on the right.
func (e *Experiment) plot(w io.Writer, rows []*row) error {
	rows = slices.Clone(rows)
	slices.Reverse(rows) // the y axis runs upwards
	quality := e.plotQuality(rows)
	speed, err := e.plotSpeed(rows)
	if err != nil {
		return err
	}
	const width, rowHeight, margin, qualityShare = 720, 22, 10, 0.66
	image := vgimg.NewWith(vgimg.UseWH(width, vg.Length(90+rowHeight*len(rows))), vgimg.UseDPI(144))
	canvas := draw.Crop(draw.New(image), margin, -margin, margin, -margin)
	for _, p := range [...]*plot.Plot{quality, speed} {
		p.Y.Min, p.Y.Max = -0.5, float64(len(rows))-0.5
	}
	quality.Draw(draw.Crop(canvas, 0, -width*(1-qualityShare), 0, 0))
	speed.Draw(draw.Crop(canvas, width*qualityShare, 0, 0, 0))
	_, err = vgimg.PngCanvas{Canvas: image}.WriteTo(w)
	return err
}

func ink() color.Color  { return color.RGBA{R: 0x1f, G: 0x5f, B: 0xa8, A: 0xff} }
func grey() color.Color { return color.Gray{Y: 0x90} }

func (e *Experiment) plotQuality(rows []*row) *plot.Plot {
	var names []string
	var means, seeds plotter.XYs
	for y, r := range rows {
		names, means = append(names, r.Name), append(means, plotter.XY{X: r.cells[0].Mean, Y: float64(y)})
		for _, score := range r.cells[0].Runs {
			seeds = append(seeds, plotter.XY{X: score, Y: float64(y)})
		}
	}
	p := plot.New()
	p.X.Label.Text = fmt.Sprintf("%s: the mean (dot) and each seed (ring)", e.Metrics[0].Title())
	p.NominalY(names...)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, color.Gray{Y: 0xe4}
	top := means[len(means)-1].X
	baseline := &plotter.Line{
		XYs:       plotter.XYs{{X: top, Y: -0.5}, {X: top, Y: float64(len(rows)) - 0.5}},
		LineStyle: draw.LineStyle{Color: grey(), Width: 0.75, Dashes: []vg.Length{3, 3}},
	}
	p.Add(grid, baseline,
		&plotter.Scatter{XYs: seeds, GlyphStyle: draw.GlyphStyle{Color: grey(), Radius: 2.5, Shape: draw.RingGlyph{}}},
		&plotter.Scatter{XYs: means, GlyphStyle: draw.GlyphStyle{Color: ink(), Radius: 4, Shape: draw.CircleGlyph{}}})
	room := max(p.X.Max-p.X.Min, 1) / 10
	p.X.Min, p.X.Max = p.X.Min-room, p.X.Max+room
	return p
}

func (e *Experiment) plotSpeed(rows []*row) (*plot.Plot, error) {
	var times plotter.Values
	for _, r := range rows {
		times = append(times, e.milliseconds(r))
	}
	bars, err := plotter.NewBarChart(times, 11)
	if err != nil {
		return nil, err
	}
	bars.Horizontal, bars.Color, bars.LineStyle.Width = true, ink(), 0
	p := plot.New()
	p.X.Label.Text = "CPU milliseconds a sentence"
	p.Add(bars)
	p.NominalY(make([]string, len(rows))...)
	p.X.Max *= 1.05
	return p, nil
}
