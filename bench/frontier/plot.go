package main

import (
	"errors"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// logTicks labels 1, 2 and 5 in each decade.
func logTicks(least, most float64) (ticks []plot.Tick) {
	for exponent := int(math.Floor(math.Log10(least))); math.Pow10(exponent) <= most; exponent++ {
		for _, digit := range [...]float64{1, 2, 5} {
			if value := digit * math.Pow10(exponent); value >= least && value <= most {
				ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'f', max(-exponent, 0), 64)})
			}
		}
	}
	return ticks
}

// styleOf gives a decoder the same look in every plot, in colours that stay apart for colour-blind readers.
func styleOf(d decoder) (color.Color, draw.GlyphDrawer) {
	switch d {
	case "stele":
		return color.RGBA{0xd5, 0x5e, 0x00, 0xff}, draw.CircleGlyph{}
	case "stele-cube":
		return color.RGBA{0xe6, 0x9f, 0x00, 0xff}, draw.RingGlyph{}
	case "moses":
		return color.RGBA{0x56, 0xb4, 0xe9, 0xff}, draw.SquareGlyph{}
	case "moses-incremental":
		return color.RGBA{0x00, 0x72, 0xb2, 0xff}, draw.BoxGlyph{}
	case "moses2":
		return color.RGBA{0x00, 0x9e, 0x73, 0xff}, draw.PyramidGlyph{}
	}
	return color.RGBA{0xcc, 0x79, 0xa7, 0xff}, draw.CrossGlyph{}
}

func drawPlot(path string, curves []curve) error {
	if len(curves) == 0 {
		return errors.New("there is no 1-best run to plot")
	}
	p := plot.New()
	// The title names the vertical axis: gonum leaves a wide blank above a labelled logarithmic one.
	p.Title.Text, p.X.Label.Text = "Search error (mean gap to the best score) against time", "CPU milliseconds per sentence"
	p.Title.TextStyle.Font.Variant, p.Title.Padding = "Sans", 8
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 215}, color.Gray{Y: 215}
	legend := &p.Legend
	legend.Top, legend.TextStyle.Font.Variant, legend.Padding, legend.XOffs, legend.YOffs = true, "Sans", 3, -8, -30
	p.Add(grid)
	for _, c := range curves {
		var points plotter.XYs
		for _, point := range c.points {
			points = append(points, plotter.XY{X: point.milliseconds, Y: point.gap})
		}
		line, marks, err := plotter.NewLinePoints(points)
		if err != nil {
			return err
		}
		marks.Color, marks.Shape = styleOf(c.decoder)
		line.Color, line.Width, marks.Radius = marks.Color, 1.5, 3
		p.Add(line, marks)
		legend.Add(string(c.decoder), line, marks)
	}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		const margin = 1.5
		axis.Scale, axis.Tick.Marker, axis.Min, axis.Max = plot.LogScale{}, plot.TickerFunc(logTicks), axis.Min/margin, axis.Max*margin
		axis.Label.TextStyle.Font.Variant, axis.Tick.Label.Font.Variant = "Sans", "Sans"
	}
	p.X.Max *= math.Pow(p.X.Max/p.X.Min, 0.3) // room for the legend
	return p.Save(20*vg.Centimeter, 12*vg.Centimeter, path)
}
