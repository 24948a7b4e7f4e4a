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

func (b tab) translate(sentence string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](`document.getElementById("form").ariaBusy = null; document.getElementById("text").value = ""`),
		chromedp.SendKeys("#text", sentence), chromedp.Click("#translate"), chromedp.WaitReady(`#form[aria-busy="false"]`))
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
	b.wantValue("[...document.querySelectorAll("+asJSON(b.t, selector)+")].map(e => e.textContent).join('|')", texts)
}

func TestPage(t *testing.T) {
	chart, phrases := start(t, toyConfig(t)), start(t, phraseConfig(t))
	browser := openBrowser(t)
	check.OK(t, chromedp.Do(browser, chromedp.EmulateViewport(1200, 1400)))
	visit := func(t *testing.T, s *running) tab {
		b := tab{t, browser}
		b.do(chromedp.Navigate(s.url), chromedp.WaitReady("#heatmap p"))
		return b
	}

	t.Run("figures", func(t *testing.T) {
		b := visit(t, chart)
		b.translate("le chat noir dort")
		b.want("#translation", "the black cat sleeps")
		b.want("#derivation .word", "le|chat|noir|dort|the|black|cat|sleeps")
		b.want("#derivation .match text", "N|NP|N|NP")
		b.want("#derivation .mismatch text", "ADJ ≠ ADV|ADJ ≠ ADV")
		b.want("#legend span", "2 matching|1 mismatching (gap ≠ filler)|1 glued or copied")
		b.want("#alignment .linked", "le → the|noir → black|chat → cat|dort → sleeps")
		b.want("#heatmap .cell:has(+ .used)", "S into (glue): 0.125|ADV into ADJ: 0.25|N into N: 0|NP into NP: 0")
		b.wantValue(`document.querySelectorAll("#derivation .link").length`, "4")
		b.wantValue(`document.querySelectorAll("#heatmap .cell[style]").length`, "4")
		b.want("#list th", "#|Translation|Score|Cost|LanguageModel|MATCH|NOMATCH|subst(…)")
		b.want("#list tbody tr:first-child td", "1|the black cat sleeps|−3.73|−0.60|−4.00|1.00|−0.50|0.38")

		b.do(chromedp.Click("#list tbody tr:nth-child(2) button"))
		b.want("#translation", "the black tomcat sleeps")
		b.want("#derivation .word", "le|chat|noir|dort|the|black|tomcat|sleeps")
		b.want("#features tbody tr:nth-child(2) td", "Cost|1.3|−1|−1.3")
		b.wantValue(`performance.getEntriesByType("resource").filter(r => !r.name.startsWith(location.origin)).length`, "0")
	})
	t.Run("text stays text", func(t *testing.T) {
		const markup = `<script>document.title="x"</script> <b>&amp;</b> __proto__`
		b := visit(t, chart)
		b.do(chromedp.SetValue("#glossary", "chat = <svg/onload=alert(1)>"))
		b.translate("gras chat " + markup)
		const output = "<img/src=x/onerror=alert(1)> <svg/onload=alert(1)> " + markup
		b.want("#translation", output)
		b.want("#list tbody tr:first-child button", output)
		b.want("#derivation .word", strings.ReplaceAll("gras chat "+markup+" "+output, " ", "|"))
		b.wantValue(`["<i>", "<u>Cost"].map(name => document.querySelector("main").textContent.includes(name))`, "true,true")
		b.wantValue(`[document.querySelectorAll("main :is(script, img, b, i, u, [onload])").length, document.title]`, "0,Stele")
	})
	t.Run("refusal", func(t *testing.T) {
		b := visit(t, chart)
		b.do(chromedp.SetValue("#glossary", "chat ="))
		b.translate("chat")
		b.want("#error:not([hidden])", "term 1 of the glossary: a term needs a source and a target")
	})
	t.Run("phrases", func(t *testing.T) {
		b := visit(t, phrases)
		b.translate("chat noir")
		b.want("#derivation .word", "chat|noir|jet|black|cat")
		b.want("#heatmap", "This model's rules have no labels.")
	})
}
