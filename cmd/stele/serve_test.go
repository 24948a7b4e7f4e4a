package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/testdir"
)

func TestServeObeysSignals(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGHUP")
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	check(exec.Command("stele", "compile", "--out", dir,
		"--rules", testdir.Write(t, "rules", "[X] ||| chat ||| cat ||| Cost=1\n[X] ||| chat ||| tomcat ||| Cost=2\n"),
		"--lm", testdir.Write(t, "lm.arpa", "\\data\\\nngram 1=3\n\n\\1-grams:\n-2\t<unk>\n-99\t<s>\n-1\t</s>\n\n\\end\\\n"),
		"--weights", testdir.Write(t, "weights", "Cost -1\n")).Run())

	server := exec.CommandContext(t.Context(), "stele", "serve", dir, "--port", "0", "--key-file", testdir.Write(t, "key", "\uFEFFsesame \r\n\r\n"))
	stderr, err := server.StderrPipe()
	check(err)
	check(server.Start())
	notes := bufio.NewScanner(stderr)
	awaitNote := func(prefix string) string {
		t.Helper()
		if !notes.Scan() || !strings.HasPrefix(notes.Text(), prefix) {
			t.Fatalf("got the note %q, want %q", notes.Text(), prefix)
		}
		return strings.TrimPrefix(notes.Text(), prefix)
	}
	url := "http://user:sesame@127.0.0.1:" + awaitNote("stele: serving on http://127.0.0.1:") + "v1/translate"
	wantTranslation := func(want string) {
		t.Helper()
		answer, err := http.Post(url, "application/json", strings.NewReader(`{"text": "chat"}`))
		check(err)
		body, err := io.ReadAll(answer.Body)
		check(err)
		if check(answer.Body.Close()); !strings.Contains(string(body), `"text":"`+want+`"`) {
			t.Errorf("got %s, want %s", body, want)
		}
	}
	reload := func(weights, note string) {
		t.Helper()
		check(os.WriteFile(filepath.Join(dir, "weights"), []byte(weights), 0o600))
		check(server.Process.Signal(syscall.SIGHUP))
		awaitNote(note)
	}

	keyless, err := http.Post(strings.Replace(url, "user:sesame@", "", 1), "application/json", nil)
	check(err)
	check(keyless.Body.Close())
	if keyless.StatusCode != http.StatusUnauthorized {
		t.Errorf("without the key, got %s", keyless.Status)
	}
	wantTranslation("cat")
	reload("Cost 1\n", "stele: reloaded")
	wantTranslation("tomcat")
	reload("Cost high\n", "stele: the reload failed")
	wantTranslation("tomcat")
	check(server.Process.Signal(syscall.SIGTERM))
	check(server.Wait())
}
