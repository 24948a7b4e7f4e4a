package server

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/model"
)

func TestPage(t *testing.T) {
	chart, phrases := start(t, toyConfig(t)), start(t, phraseConfig(t))
	browser := openBrowser(t)
	check.OK(t, chromedp.Do(browser)) // starts it
	visit := func(t *testing.T, s *running) tab {
		b := tab{t, browser}
		b.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(s.url), chromedp.WaitReady(idle))
		t.Cleanup(func() { b.run("sessionStorage.clear()") })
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
		b.wantEach("#alignment .linked", "e.dataset.detail", "le → the|noir → black|chat → cat|dort → sleeps")
		b.wantEach("#heatmap .used", "e.dataset.detail", "S into (glue): 0.125|ADV into ADJ: 0.25|N into N: 0|NP into NP: 0")
		b.wantValue(`document.querySelectorAll("#derivation .link").length`, "4")
		b.wantValue(`document.querySelectorAll("#heatmap td[style]").length`, "4")
		b.want("#list th", "#|Translation|Score|Cost|LanguageModel|MATCH|NOMATCH|subst(…)")
		b.want("#list tbody tr:first-child td", "1|the black cat sleeps|−3.73|−0.60|−4.00|1.00|−0.50|0.38")

		b.do(chromedp.Click("#list tbody tr:nth-child(2) button"))
		b.want("#translation", "the black tomcat sleeps")
		b.want("#list tbody tr:nth-child(-n+2) mark", "tomcat")
		b.want("#derivation .word", "le|chat|noir|dort|the|black|tomcat|sleeps")
		b.want("#features tbody tr:nth-child(2) td", "Cost|1.3|−1|−1.3")
		b.wantValue(`performance.getEntriesByType("resource").filter(r => !r.name.startsWith(location.origin)).length`, "0")
	})
	t.Run("text stays text", func(t *testing.T) {
		const markup = `<script>document.title="x"</script> <b>&amp;</b> __proto__`
		b := visit(t, chart)
		b.fill("glossary", "chat = <svg/onload=alert(1)>")
		b.translate("gras chat " + markup)
		const output = "<img/src=x/onerror=alert(1)> <svg/onload=alert(1)> " + markup
		b.want("#translation", output)
		b.want("#list tbody tr:first-child button", output)
		b.want("#derivation .word", strings.ReplaceAll("gras chat "+markup+" "+output, " ", "|"))
		b.wantValue(`["<i>", "<u>Cost"].map(name => document.querySelector("main").textContent.includes(name))`, "true,true")
		b.wantValue(`[document.querySelectorAll("main :is(script, img, b, i, u, [onload])").length, document.title]`, "0,Stele")
	})
	t.Run("learning", func(t *testing.T) {
		b := visit(t, chart)
		b.translate("chat")
		b.wantEach("#correct", "e.hidden", "true")
		b = visit(t, start(t, learningConfig(t)))
		b.translate("chat\nle chat noir dort")
		b.wantEach("#correction", "e.value", "cat")
		b.fill("correction", "<b>puss</b>")
		b.click("#learn")
		b.want("#legend .learnt", "1 learnt")
		b.click("#translate")
		b.want("#translation p", "<b>puss</b>|the black <b>puss</b> sleeps")
		b.fill("correction", " ")
		b.click("#learn")
		b.want("#error", "Type the right translation.")
	})
	t.Run("lines", func(t *testing.T) {
		b := visit(t, chart)
		b.translate("chat\nle chat noir dort\n\nnoir\n")
		b.want("#translation p", "cat|the black cat sleeps||black")
		b.want("#derivation .word", "chat|cat")
		b.click("#translation p:nth-child(4) [role=button]")
		b.want("#derivation .word", "noir|black")
		b.do(chromedp.Reload(), chromedp.WaitReady(idle))
		b.wantEach("#text", "e.value", "chat\nle chat noir dort\n\nnoir\n")
	})
	t.Run("sentences", func(t *testing.T) {
		b := visit(t, start(t, rawConfig(t)))
		b.fill("glossary", "Windows 10 = Linux")
		b.translate("Das Haus ist klein. Ich habe Windows 10.")
		b.want("#translation p", "The house is small. I have Linux.")
		b.click("#translation [role=button]:last-child")
		b.want("#list tbody tr:first-child button, #derivation .term text", "term|term|I have Linux.")
	})
	t.Run("glossary", func(t *testing.T) {
		b := visit(t, chart)
		for _, line := range []string{"chat => puss", "chat=puss", "chat->puss", "\"chat\"\t\"puss\"", `"chat","puss"`, "“chat” = “puss”"} {
			b.fill("glossary", line)
			b.translate("chat")
			b.want("#translation, #error, #derivation .term text", "|puss|term|term")
		}
		for line, want := range map[string]string{
			"chat =":                             "Line 2 of the glossary needs a source and a target.",
			"chat puss":                          "Line 2 of the glossary needs one = or one tab between its source and its target.",
			`"chat = puss`:                       "Line 2 of the glossary has a quote that is not closed.",
			"chat = " + strings.Repeat("s", 201): "Line 2 of the glossary: a side is longer than the limit of 200 characters",
		} {
			b.fill("glossary", "\n"+line)
			b.translate("chat")
			b.want("#error:not([hidden])", want)
		}
	})
	t.Run("keyboard and touch", func(t *testing.T) {
		b := visit(t, chart)
		b.translate("le chat noir dort")
		b.run(`document.querySelector("#glossary-box summary").focus()`)
		b.do(chromedp.KeyEvent(kb.Tab))
		b.want("#derivation .detail", "N → chat  |  cat")
		b.do(chromedp.KeyEvent(kb.ArrowRight))
		b.want("#derivation .detail", "ADV → noir  |  black")
		b.click("#alignment .linked")
		b.do(chromedp.KeyEvent(kb.ArrowDown))
		b.want("#alignment .detail", "le is not linked to black")
	})
	t.Run("widths", func(t *testing.T) {
		b := visit(t, chart)
		b.fill("nbest", "50")
		b.translate(strings.Repeat("le chat noir dort ", 13))
		for _, width := range []int64{390, 768, 1280} {
			b.do(chromedp.EmulateViewport(width, 800))
			b.wantValue("document.documentElement.scrollWidth <= innerWidth", "true")
			b.wantEach("#derivation .figure", "[e.clientWidth > 0.8 * innerWidth, e.scrollWidth > e.clientWidth]", "true,true")
			b.run(`for (const frame of document.querySelectorAll(".figure")) frame.scrollTo(1e4, 1e4)`)
			const offset = "Math.round(e.getBoundingClientRect().%[1]s - e.closest('.figure').getBoundingClientRect().%[1]s)"
			b.wantEach(":is(#list, #alignment) thead th:last-child", fmt.Sprintf(offset, "top"), "0|0")
			b.wantEach("#alignment tbody tr:last-child th", fmt.Sprintf(offset, "left"), "0")
		}
	})
	t.Run("many labels", func(t *testing.T) {
		var rules, words strings.Builder
		for i := range 25 {
			fmt.Fprintf(&rules, "[L%d] ||| w%[1]d ||| v%[1]d ||| Cost=1\n", i)
			fmt.Fprintf(&words, "w%d ", i)
		}
		b := visit(t, start(t, configFor(compileModel(t, t.TempDir(), toyRules+rules.String(), toyLM, model.Soft))))
		b.translate(words.String())
		b.wantValue(`document.querySelectorAll("#heatmap .used").length`, "25")
		b.translate(" \n ")
		b.want("#error:not([hidden]), #heatmap .used, .result:not([hidden])", "Type some text to translate.")
	})
	t.Run("a server that waits and stops", func(t *testing.T) {
		config := toyConfig(t)
		config.Limits.NBest = 3
		s := start(t, config)
		b := visit(t, s)
		b.translate("le chat noir dort")
		b.want("#list tbody td:first-child", "1|2|3")
		release := s.holdThreads(t)
		b.do(chromedp.Click("#translate"))
		b.wantValue(`document.getElementById("status").textContent.endsWith("…")`, "true")
		b.want("#translation p, .result:not([hidden])", "")
		release()
		b.do(chromedp.WaitReady(idle))
		check.OK(t, s.stop())
		b.translate("chat")
		b.want("#error:not([hidden]), #translation p", "The server cannot be reached. Check that it is still running, and try again.")
	})
	t.Run("direction", func(t *testing.T) {
		b := visit(t, start(t, configFor(oneWordModel(t, "", "", "a", "b"))))
		b.translate("مرحبا is a greeting")
		b.wantEach("#text, #translation p, #list button", "e.dir", "ltr|ltr|ltr")
		b.translate("Stele هو اسم البرنامج")
		b.wantEach("#text, #translation p, #list button", "e.dir", "rtl|rtl|rtl")
	})
	t.Run("several models and a key", func(t *testing.T) {
		config := severalConfig(t)
		config.Key = "sesame"
		b := visit(t, start(t, config))
		b.want("#error:not([hidden]), #key-label:not([hidden])", "Key |This server needs its key.")
		b.fill("key", "sesame")
		b.fill("pair", `{"source":"fr","target":"pt-PT"}`)
		b.translate("train")
		b.want("#translation", "comboio")
	})
	t.Run("phrases", func(t *testing.T) {
		b := visit(t, phrases)
		b.translate("chat noir")
		b.want("#derivation .word", "chat|noir|jet|black|cat")
		b.want("#heatmap", "This model's rules have no labels.")
	})
}
