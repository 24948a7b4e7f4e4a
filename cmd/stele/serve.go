package main

import (
	"context"
	"errors"
	"log"
	"net"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/cmd/stele/internal/server"
)

func serveCommand() *cobra.Command {
	config := server.Config{Limits: server.DefaultLimits(), Version: version()}
	var host string
	var port uint16
	cmd := &cobra.Command{
		Use:   "serve MODEL",
		Short: "Translate over HTTP, with a page that draws derivations",
		Long: `Translate over HTTP, with a page that draws derivations.

  /              the viewer
  /v1/translate  JSON, as /openapi.json describes
  /RPC2          Moses's XML-RPC translate
  /healthz, /metrics

SIGHUP or POST /v1/reload serves what MODEL holds now, and loses no request.
An interrupt stops the server once the requests under way are answered.`,
		Example: `  stele serve de-en`,
		Args:    arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			config.Dir, config.Hosts = args[0], append(config.Hosts, host)
			config.Log = log.New(cmd.ErrOrStderr(), "stele: ", 0)
			s, err := server.New(config)
			if err != nil {
				return err
			}
			return errors.Join(serve(cmd, s, net.JoinHostPort(host, strconv.Itoa(int(port)))), s.Close())
		},
	}
	flags, limits := cmd.Flags(), &config.Limits
	flags.StringVar(&host, "host", "127.0.0.1", "`ADDRESS` to listen on; 0.0.0.0 lets other machines in")
	flags.Uint16Var(&port, "port", 8080, "`PORT` to listen on; 0 is any that is free")
	flags.StringSliceVar(&config.Hosts, "allow-host", nil, "`NAME` that clients may call the server by, besides localhost and IP addresses; repeat for several")
	addThreadsFlag(cmd, &config.Threads)
	heading(cmd, "Limits")
	flags.IntVar(&limits.BodyBytes, "max-body", limits.BodyBytes, "most bytes in a request")
	flags.IntVar(&limits.Batch, "max-batch", limits.Batch, "most sentences in a request")
	flags.IntVar(&limits.Characters, "max-characters", limits.Characters, "most characters in a sentence")
	flags.IntVar(&limits.NBest, "max-nbest", limits.NBest, "longest n-best list")
	flags.IntVar(&limits.Hypotheses, "max-hypotheses", limits.Hypotheses, "most translations in a reply: sentences times n-best")
	flags.IntVar(&limits.PopLimit, "max-pop-limit", limits.PopLimit, "highest pop limit that a request may set")
	flags.IntVar(&limits.Requests, "max-requests", limits.Requests, "most translation requests under way at once")
	flags.DurationVar(&limits.Timeout, "timeout", limits.Timeout, "longest `TIME` that a request may wait and search")
	addSearchFlags(cmd, &config.Options)
	return cmd
}

func serve(cmd *cobra.Command, s *server.Server, address string) error {
	listener, err := net.Listen("tcp", address)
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

	if bound, ok := listener.Addr().(*net.TCPAddr); ok && !bound.IP.IsLoopback() {
		note(cmd, "warning: whoever can reach this address can translate and reload; the server asks for no password")
	}
	note(cmd, "serving on http://%s/", listener.Addr())
	return s.Serve(ctx, listener)
}
