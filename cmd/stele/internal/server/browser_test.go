package server

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/stele-mt/stele/internal/testkit/check"
)

type tab struct {
	t   *testing.T
	ctx context.Context
}

func openBrowser(t *testing.T) context.Context {
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(path), chromedp.WSURLReadTimeout(2 * time.Minute)}
	for _, name := range strings.Fields("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync") {
		options = append(options, chromedp.Flag(name, true))
	}
	if os.Geteuid() == 0 { // Chromium will not start as root otherwise
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	check.OK(b.t, chromedp.Do(b.ctx, steps...))
}

func (b tab) run(script string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](script))
}

// fill sets a field as pasting does.
func (b tab) fill(id, value string) {
	b.t.Helper()
	b.run(`{ const field = document.getElementById("` + id + `"); field.value = ` + asJSON(b.t, value) + `; field.dispatchEvent(new Event("input")) }`)
}

const idle = `#form[aria-busy="false"]`

func (b tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(selector), chromedp.WaitReady(idle))
}

func (b tab) translate(text string) {
	b.t.Helper()
	b.fill("text", text)
	b.click("#translate")
}

func (b tab) wantValue(expression, want string) {
	b.t.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if check.OK(b.t, err); got != want {
		b.t.Errorf("%s\n got %s\nwant %s", expression, got, want)
	}
}

// want checks the texts of all that a selector finds, joined by bars.
func (b tab) want(selector, texts string) {
	b.t.Helper()
	b.wantEach(selector, "e.textContent", texts)
}

// wantEach checks an expression for each element e that a selector finds.
func (b tab) wantEach(selector, expression, values string) {
	b.t.Helper()
	b.wantValue("[...document.querySelectorAll("+asJSON(b.t, selector)+")].map(e => "+expression+").join('|')", values)
}
