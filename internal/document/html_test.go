package document

import "testing"

const samplePage = `<!DOCTYPE html>
<html lang=de><head><title>a &lt; title</title>
<style>p > b { color: red }</style><script>if (a<b) say("<p>hello</p>")</script>
<body><!-- a comment -->
<P CLASS='x' title="a title">
  one <B>two</B>
  three <code>four <i>five</i></code>.<br>six <img alt="picture"> seven

<pre>code <b>more</b></pre>
<ul><li translate=no>name<li><a href=/>item</a></ul>
`

func TestHTML(t *testing.T) {
	checkExamples(t, Options{Format: HTML}, []example{
		{"a page", samplePage, `<!DOCTYPE html>
<html lang=de><head><title>A &lt; TITLE</title>
<style>p > b { color: red }</style><script>if (a<b) say("<p>hello</p>")</script>
<body><!-- a comment -->
<P CLASS='x' title="a title">
  ONE <B>TWO</B> THREE <code>four <i>five</i></code>.<br>SIX <img alt="picture"> SEVEN

<pre>code <b>more</b></pre>
<ul><li translate=no>name<li><a href=/>ITEM</a></ul>
`, []string{"a &lt; title", "one <g1>two</g1> three {x1}.", "six <x1/> seven", "item"}},
		{"entities", "it&#39;s gr&uuml;n&nbsp;&amp; a < b &copy 3", "IT&#39;S GRÜN&nbsp;&amp; A &lt; B © 3", []string{"it's grün&nbsp;&amp; a < b © 3"}},
		{"tags around no words", "<a id=x></a>a <a><code>b</code></a> c", "<a id=x></a>A <a><code>b</code></a> C", []string{"a {x1} c"}},
		{"a quoted tag", `use &lt;a href="x"&gt; here`, `USE &lt;a href="x"&gt; HERE`, []string{"use {x1} here"}},
		{"Windows quotes", "<meta charset=iso-8859-1>it\x92s", "<meta charset=iso-8859-1>IT\x92S", []string{"it’s"}},
		{"a menu", "<a>one</a> | <a><b>two</b></a>", "<a>ONE</a> | <a><b>TWO</b></a>", []string{"one", "two"}},
		{"tags that cross", "a <b>b <i>c</b> d</i> e <u>f", "A <b>B <i>C</b> D</i> E <u>F", nil},
		{"a tag around blocks", "<a>a<div>b</div>c</a>", "<a>A<div>B</div>C</a>", nil},
		{"broken code", "<p><code><i>a</i><b>b</code> c", "<p><code><i>a</i><b>b</code> C", nil},
		{
			"the translate attribute",
			`<div translate="no">a <span translate="yes">b</span> c<p>d</div><p>e <span class="x notranslate">f<br>g</span> h`,
			`<div translate="no">a <span translate="yes">B</span> c<p>d</div><p>E <span class="x notranslate">f<br>g</span> H`,
			[]string{"b", "e {x1} h"},
		},
		{"XHTML", `<script src="a"/><p>a<![CDATA[b]]></p><noscript><p>c</p></noscript>`, `<script src="a"/><p>A<![CDATA[b]]></p><noscript><p>C</p></noscript>`, nil},
		{"a declared encoding", "<meta charset=iso-8859-1>\xe9\xff", "<meta charset=iso-8859-1>\xc9&#376;", []string{"éÿ"}},
		{"saved again as UTF-8", "<meta charset=iso-8859-1>é", "<meta charset=iso-8859-1>É", nil},
	})
	checkExamples(t, Options{Format: HTML, UTF8: true}, []example{{"a string", "<meta charset=latin1>&eacute;", "<meta charset=latin1>É", nil}})
	checkRefusals(t, HTML, [][2]string{
		{"<p>a\n<a href=\"x>b</a>\n<p>c", "file:2: the tag that starts here never ends"},
		{"<p>a\n<!-- b\n<p>c", "file:2: the comment that starts here is never closed"},
		{"<p>a\n<script>\n<p>c", "file:2: <script> is never closed"},
		{"\n<meta charset=klingon>", `file:2: unknown encoding "klingon"`},
		{"<meta charset=utf-8>\n\xe9", "file:2: the text is not UTF-8"},
	})
}
