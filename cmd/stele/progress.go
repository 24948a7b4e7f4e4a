package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/stele-mt/stele/train"
)

// progress shows the events of a long job: as a bar on a terminal, and else as a line now and then.
type progress struct {
	out  io.Writer
	bars *mpb.Progress // nil unless out is a terminal
	bar  *mpb.Bar

	stage       string
	first, last time.Time // when the stage first told its fraction, and when that was last printed
	firstDone   float64   // which is above 0 in a stage that resumes
}

const barSteps = 1000

// withProgress runs work, and shows the events that it reports.
func withProgress(out io.Writer, work func(report func(train.Event)) error) error {
	p := &progress{out: out}
	if file, ok := out.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			p.bars = mpb.New(mpb.WithOutput(file), mpb.WithWidth(40), mpb.WithAutoRefresh())
			p.out = p.bars
			defer p.bars.Wait()
		}
	}
	defer p.endStage()
	return work(p.show)
}

func (p *progress) show(event train.Event) {
	switch {
	case event.Note != "":
		p.print(event.Stage, event.Note)
	case event.Cost != nil && event.Cost.Reused:
		p.print(event.Stage, "done earlier")
	case event.Cost != nil:
		p.endStage()
		p.print(event.Stage, "done in "+formatDuration(event.Cost.Wall))
	default:
		p.advance(event.Stage, event.Done)
	}
}

func (p *progress) print(stage, text string) {
	_, _ = fmt.Fprintf(p.out, "%s: %s\n", stage, text) // the job matters more than its progress
}

func (p *progress) advance(stage string, done float64) {
	const lineEvery = 20 * time.Second
	now := time.Now()
	if stage != p.stage {
		p.endStage()
		p.stage, p.first, p.last = stage, time.Time{}, now
		if p.bars != nil {
			p.bar = p.bars.AddBar(barSteps+1, mpb.BarRemoveOnComplete(),
				mpb.PrependDecorators(decor.Name(stage, decor.WCSyncSpaceR), decor.Percentage(decor.WC{W: 5})),
				mpb.AppendDecorators(decor.Any(func(s decor.Statistics) string {
					return timeLeft(time.Since(now), float64(s.Current)/barSteps, 1-float64(s.Current)/barSteps)
				})))
		}
	}
	if p.first.IsZero() && done > 0 {
		p.first, p.firstDone = now, done
	}
	if p.bar != nil {
		p.bar.SetCurrent(int64(done * barSteps))
	} else if now.Sub(p.last) >= lineEvery && done > p.firstDone {
		p.print(stage, fmt.Sprintf("%.0f%%, %s", 100*done, timeLeft(now.Sub(p.first), done-p.firstDone, 1-done)))
		p.last = now
	}
}

// timeLeft estimates the time of the remaining work from that of the work done.
func timeLeft(spent time.Duration, done, remaining float64) string {
	if done <= 0 {
		return ""
	}
	return fmt.Sprintf("about %s left", time.Duration(float64(spent)*remaining/done).Round(time.Second))
}

func (p *progress) endStage() {
	if p.bar != nil {
		p.bar.Abort(true)
	}
	p.stage, p.bar = "", nil
}

func formatDuration(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}
