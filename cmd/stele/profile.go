package main

import (
	"fmt"

	"github.com/pkg/profile"
	"github.com/spf13/cobra"
)

// profiler serves --profile on every command.
type profiler struct {
	kind    string
	dir     string
	running interface{ Stop() }
}

func (p *profiler) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&p.kind, "profile", "", "profile any command; the `KIND` is cpu, mem or trace")
	flags.StringVar(&p.dir, "profile-dir", ".", "`FOLDER` that --profile writes to")
}

func (p *profiler) start() error {
	var mode func(*profile.Profile)
	switch p.kind {
	case "":
		return nil
	case "cpu":
		mode = profile.CPUProfile
	case "mem":
		mode = profile.MemProfile
	case "trace":
		mode = profile.TraceProfile
	default:
		return fmt.Errorf("--profile must be cpu, mem or trace, not %q", p.kind)
	}
	p.running = profile.Start(mode, profile.ProfilePath(p.dir), profile.NoShutdownHook)
	return nil
}

func (p *profiler) stop() {
	if p.running != nil {
		p.running.Stop()
	}
}
