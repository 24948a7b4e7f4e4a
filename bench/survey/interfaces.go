package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/textio"
)

// These commands do the job of "stele decode MODEL" through the other interfaces.

func libraryCommand() *cobra.Command {
	return &cobra.Command{
		Use: "library MODEL", Args: cobra.ExactArgs(1), Hidden: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := stele.Open(args[0])
			if err != nil {
				return err
			}
			return errors.Join(translateLines(cmd, func(line string) (string, error) {
				result, err := model.Translate(cmd.Context(), line, stele.Options{})
				if err != nil {
					return "", err
				}
				return result.Text(), nil
			}), model.Close())
		},
	}
}

func clientCommand() *cobra.Command {
	return &cobra.Command{
		Use: "client MODEL", Args: cobra.ExactArgs(1), Hidden: true,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			server := exec.CommandContext(cmd.Context(), "stele", "serve", args[0], "--port", "0")
			notes, err := server.StderrPipe()
			if err != nil {
				return err
			}
			if err := server.Start(); err != nil {
				return err
			}
			defer func() { err = errors.Join(err, server.Process.Signal(os.Interrupt), server.Wait()) }()
			address, err := announcedAddress(notes)
			if err != nil {
				return err
			}
			return translateLines(cmd, func(line string) (string, error) { return request(address, line) })
		},
	}
}

func announcedAddress(notes io.Reader) (string, error) {
	last := ""
	for lines := bufio.NewScanner(notes); lines.Scan(); last = lines.Text() {
		if _, address, ok := strings.Cut(lines.Text(), "serving on "); ok {
			return address, nil
		}
	}
	return "", fmt.Errorf("the server did not start: %s", last)
}

func request(address, line string) (string, error) {
	body, err := json.Marshal(map[string]string{"text": line})
	if err != nil {
		return "", err
	}
	response, err := http.Post(address+"v1/translate", "application/json", bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	var reply struct {
		Error        string
		Translations []struct{ Text string }
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return "", err
	}
	if len(reply.Translations) != 1 {
		return "", fmt.Errorf("%s: %s", response.Status, reply.Error)
	}
	return reply.Translations[0].Text, nil
}

func translateLines(cmd *cobra.Command, translate func(line string) (string, error)) error {
	lines := textio.NewLines(cmd.InOrStdin(), "standard input")
	return textio.Buffered(cmd.OutOrStdout(), func(out *bufio.Writer) error {
		for lines.Next() {
			text, err := translate(lines.Text())
			if err != nil {
				return lines.Errorf("%w", err)
			}
			fmt.Fprintln(out, text)
		}
		return lines.Err()
	})
}
