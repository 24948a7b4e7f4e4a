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

// These commands do the jobs of "stele decode" and "stele learn" through the other
// interfaces. Each takes a model and a job, and a line to learn has a tab before its target.

func libraryCommand() *cobra.Command {
	return &cobra.Command{
		Use: "library MODEL decode|learn", Args: cobra.ExactArgs(2), Hidden: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := stele.Open(args[0])
			if err != nil {
				return err
			}
			return errors.Join(translateLines(cmd, func(line string) (string, error) {
				if source, target, _ := strings.Cut(line, "\t"); args[1] == "learn" {
					return target, model.Learn(cmd.Context(), stele.Pair{Source: source, Target: target})
				}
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
		Use: "client MODEL v1/translate|translate|suggest", Args: cobra.ExactArgs(2), Hidden: true,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			server := exec.CommandContext(cmd.Context(), "stele", "serve", args[0], "--port", "0", fmt.Sprint("--learn=", args[1] == "suggest"))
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
			return translateLines(cmd, func(line string) (string, error) { return request(address, args[1], line) })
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

func request(address, route, line string) (string, error) {
	fields := map[string]string{"text": line}
	if source, target, _ := strings.Cut(line, "\t"); route != "v1/translate" {
		fields = map[string]string{"q": source, "s": target, "source": "de", "target": "en"}
	}
	body, err := json.Marshal(fields)
	if err != nil {
		return "", err
	}
	response, err := http.Post(address+route, "application/json", bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	var reply struct {
		Error, TranslatedText string
		Translations          []struct{ Text string }
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return "", err
	}
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", response.Status, reply.Error)
	}
	if len(reply.Translations) == 0 {
		return reply.TranslatedText, nil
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
