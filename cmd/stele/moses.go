package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/compat"
	"github.com/stele-mt/stele/internal/textio"
)

const mosesCommandName = "decode-moses"

// routeMosesFlags sends "decode ... -f moses.ini ..." to a command of its own, since
// Moses's flags have one dash and any number of values.
func routeMosesFlags(args []string) []string {
	namesConfig := func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return slices.Contains([]string{"-f", "-config", "--config"}, flag)
	}
	if len(args) > 0 && args[0] == "decode" && slices.ContainsFunc(args, namesConfig) {
		if slices.ContainsFunc(args, func(arg string) bool { return arg == "-h" || arg == "-help" || arg == "--help" }) {
			return []string{"decode", "--help"}
		}
		return append([]string{mosesCommandName}, args[1:]...)
	}
	return args
}

func mosesCommand() *cobra.Command {
	return &cobra.Command{
		Use:                mosesCommandName,
		Hidden:             true,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := compat.ParseMosesRun(args)
			if err != nil {
				return err
			}
			if run.ShowWeights {
				_, err := cmd.OutOrStdout().Write(run.AppendWeights(nil))
				return err
			}
			if len(run.Ignored) > 0 {
				note(cmd, "these settings change no score, and are dropped: %s", strings.Join(run.Ignored, ", "))
			}
			m, err := openMoses(cmd, run)
			if err != nil {
				return err
			}
			return errors.Join(decodeAsMoses(cmd, m, run), m.Close())
		},
	}
}

func openMoses(cmd *cobra.Command, run *compat.MosesRun) (*stele.Model, error) {
	cache, err := cacheFolder()
	if run.Cache != "" {
		cache = run.Cache
	} else if err != nil {
		return nil, errors.Join(err, errors.New("name a folder for compiled models with -cache"))
	}
	return run.OpenCached(cmd.Context(), cache, compile.Options{Threads: run.Threads}, func(dir string) { note(cmd, "compiling the system into %s", dir) })
}

// mosesOutput is one of the files that Moses writes to as it goes.
type mosesOutput struct {
	path     string // "-" is standard output
	appendTo func([]byte, *stele.Result) []byte
	io.Writer
}

func decodeAsMoses(cmd *cobra.Command, m *stele.Model, run *compat.MosesRun) (err error) {
	if err := m.CheckOptions(run.Options); err != nil {
		return err
	}
	in, name := cmd.InOrStdin(), "standard input"
	if run.InputFile != "" {
		file, err := textio.Open(run.InputFile)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		in, name = file, run.InputFile
	}
	outputs := []mosesOutput{{path: run.NBestFile, appendTo: run.AppendNBest}, {path: run.LinksFile, appendTo: run.AppendLinks}}
	if run.NBestFile != "-" && run.NBestFile != "/dev/stdout" {
		outputs = slices.Insert(outputs, 0, mosesOutput{path: "-", appendTo: run.AppendBest})
	}
	outputs = slices.DeleteFunc(outputs, func(o mosesOutput) bool { return o.path == "" })
	for i, o := range outputs {
		if outputs[i].Writer = cmd.OutOrStdout(); o.path != "-" && o.path != "/dev/stdout" {
			if err := prepareFile(o.path, run.InputFile); err != nil {
				return err
			}
			file, failure := os.Create(o.path)
			if failure != nil {
				return failure
			}
			defer func() { err = errors.Join(err, file.Close()) }()
			outputs[i].Writer = file
		}
	}
	var text []byte
	// Moses succeeds when a sentence has no parse, and its tuning script counts on that.
	copied := copiedLines{cmd: cmd, file: name, excused: stele.ErrNoParse}
	err = m.TranslateStream(cmd.Context(), in, name, run.Options, run.Threads, func(r stele.Result) error {
		copied.report(&r)
		for _, o := range outputs {
			text = o.appendTo(text[:0], &r)
			if _, err := o.Write(text); err != nil {
				return err
			}
		}
		return nil
	})
	return cmp.Or(err, copied.err())
}
