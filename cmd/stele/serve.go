package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/cmd/stele/internal/server"
	"github.com/stele-mt/stele/internal/textio"
)

func serveCommand() *cobra.Command {
	config := server.Config{Limits: server.DefaultLimits(), Version: version()}
	var host, keyFile string
	var port uint16
	cmd := &cobra.Command{
		Use:   "serve MODEL...",
		Short: "Translate over HTTP, with a page that draws derivations",
		Long: `Translate over HTTP, with a page that draws derivations.

  /              the viewer
  /v1/translate  JSON, as /openapi.json describes
  /translate     LibreTranslate's API, with /languages and /detect
  /suggest       with --learn, learns a corrected translation
  /RPC2          Moses's XML-RPC translate
  /healthz, /metrics

Several models are told apart by the language codes that they were trained with.
Clients need a key if --key-file or the variable ` + keyVariable + ` gives one.

SIGHUP or POST /v1/reload serves what each MODEL holds now, and loses no request.
An interrupt stops the server once the requests under way are answered.`,
		Example: `  stele serve de-en
  stele serve de-en en-de --host 0.0.0.0 --key-file key.txt`,
		Args: func(cmd *cobra.Command, args []string) error {
			return arguments("MODEL")(cmd, args[:min(len(args), 1)])
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if config.Key, err = readKey(cmd, keyFile); err != nil {
				return err
			}
			config.Dirs, config.Hosts = args, append(config.Hosts, host)
			config.Log = log.New(cmd.ErrOrStderr(), "stele: ", 0)
			s, err := server.New(config)
			if err != nil {
				return err
			}
			debug.SetMemoryLimit(min(s.MemoryTarget(), debug.SetMemoryLimit(-1))) // GOMEMLIMIT may ask for less
			return errors.Join(serve(cmd, s, net.JoinHostPort(host, strconv.Itoa(int(port))), &config), s.Close())
		},
	}
	flags, limits := cmd.Flags(), &config.Limits
	flags.StringVar(&host, "host", "127.0.0.1", "`ADDRESS` to listen on; 0.0.0.0 lets other machines in")
	flags.Uint16Var(&port, "port", 8080, "`PORT` to listen on; 0 is any that is free")
	flags.StringSliceVar(&config.Hosts, "allow-host", nil, "`NAME` that clients may call the server by, besides localhost and IP addresses; repeat for several")
	flags.StringVar(&keyFile, "key-file", "", "`FILE` whose one line is the key that clients must send")
	flags.BoolVar(&config.Learn, "learn", false, "learn the corrections that clients and the page send; needs a key unless --host is loopback")
	addThreadsFlag(cmd, &config.Threads)
	heading(cmd, "Limits")
	flags.IntVar(&limits.BodyBytes, "max-body", limits.BodyBytes, "most bytes in a request")
	flags.IntVar(&limits.Batch, "max-batch", limits.Batch, "most sentences in a request")
	flags.IntVar(&limits.Characters, "max-characters", limits.Characters, "most characters in a sentence")
	flags.IntVar(&limits.NBest, "max-nbest", limits.NBest, "longest n-best list")
	flags.IntVar(&limits.Hypotheses, "max-hypotheses", limits.Hypotheses, "most translations in a reply: sentences times n-best")
	flags.IntVar(&limits.PopLimit, "max-pop-limit", limits.PopLimit, "highest pop limit that a request may set")
	flags.IntVar(&limits.Requests, "max-requests", limits.Requests, "most translation requests under way at once")
	flags.Var((*byteSize)(&limits.Memory), "max-memory", "most memory to use beyond the models")
	flags.DurationVar(&limits.Timeout, "timeout", limits.Timeout, "longest `TIME` that a request may wait and search")
	addSearchFlags(cmd, &config.Options)
	return cmd
}

// keyVariable can hold the key. No flag can, since other users may see a command line.
const keyVariable = "STELE_KEY"

// readKey returns the key from the file or else the environment, or "" if neither
// gives one. An empty key is refused, for it would leave the server open.
func readKey(cmd *cobra.Command, file string) (string, error) {
	text, isSet := os.LookupEnv(keyVariable)
	place := keyVariable
	if cmd.Flags().Changed("key-file") {
		lines, err := textio.ReadLines(file)
		if err != nil {
			return "", err
		}
		text, place = strings.Join(lines, "\n"), file
	} else if !isSet {
		return "", nil
	}
	key := strings.TrimSpace(text)
	if key == "" || strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", fmt.Errorf("%s must hold the key and nothing else: one line of ASCII characters", place)
	}
	return key, nil
}

func serve(cmd *cobra.Command, s *server.Server, address string, config *server.Config) error {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return err
	}
	isOpen := !resolved.IP.IsLoopback() && config.Key == ""
	if isOpen && config.Learn {
		return fmt.Errorf("with --learn, whoever can reach %s could change the translations: set a key with --key-file or %s", address, keyVariable)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return err
	}
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)

	var reloader sync.WaitGroup
	defer reloader.Wait()
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	reloader.Go(func() {
		for {
			select {
			case <-hangups:
				s.Reload()
			case <-ctx.Done():
				return
			}
		}
	})

	if isOpen {
		note(cmd, "warning: whoever can reach this address can translate and reload; set a key with --key-file or %s", keyVariable)
	}
	note(cmd, "serving on http://%s/", listener.Addr())
	return s.Serve(ctx, listener)
}
