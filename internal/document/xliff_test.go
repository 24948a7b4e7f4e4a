package document

import (
	"strings"
	"testing"
)

func version1(units string) string {
	return `<?xml version="1.0"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file source-language="en" target-language="de"><body>
` + units + "\n</body></file></xliff>\n"
}

func version2(units string) string {
	return `<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de"><file id="f">` + units + "</file></xliff>"
}

const (
	review1 = ` state="needs-review-translation" state-qualifier="mt-suggestion"`
	review2 = ` state="initial" subState="stele:needs-review"`
)

// filled1 is an example of XLIFF 1.2 whose one unit has no target.
func filled1(name, source, target string, segments ...string) example {
	start := `<trans-unit id="1"><source>` + source + `</source>`
	return example{name, version1(start + `</trans-unit>`), version1(start + `<target` + review1 + `>` + target + `</target></trans-unit>`), segments}
}

func xliffExamples() []example {
	untouched := version1(`<trans-unit id="1"><source>a</source><target state="new">b</target></trans-unit>
<group translate="no"><trans-unit id="2"><source>c</source></trans-unit></group>
<trans-unit id="3"><source> </source></trans-unit>`)
	const alternative = `<alt-trans><source>b</source><target/></alt-trans>`
	const segmented = `<source>a. b.</source><seg-source><mrk mtype="seg" mid="1">a.</mrk> <mrk mtype="seg" mid="2">b.</mrk></seg-source>`
	const codes2 = `a <pc id="1">b</pc> <ph id="2"/> <sc id="3"/>c<ec startRef="3"/> <mrk id="4" translate="no">d</mrk>`
	return []example{
		{"nothing to fill", untouched, untouched, []string{}},
		{
			"layout",
			version1("<trans-unit id='1'>\r\n\t<source xml:space='preserve'> a\n  b </source>\n\t<note>c</note>" + alternative + "</trans-unit>"),
			version1("<trans-unit id='1'>\r\n\t<source xml:space='preserve'> a\n  b </source>\n\t<target xml:space=\"preserve\"" + review1 +
				"> A\n  B </target>\n\t<note>c</note>" + alternative + "</trans-unit>"), []string{"a\n  b"},
		},
		{
			"an empty target",
			version1(`<trans-unit approved='yes'><source>a</source><target x=" state='a'" state='new' /></trans-unit>`),
			version1(`<trans-unit approved="no"><source>a</source><target x=" state='a'"` + review1 + `>A</target></trans-unit>`), nil,
		},
		{
			"segments",
			version1(`<trans-unit>` + segmented + `<target><mrk mtype="seg" mid="1"/></target></trans-unit>`),
			version1(`<trans-unit>` + segmented + `<target` + review1 + `><mrk mtype="seg" mid="1">A.</mrk> <mrk mtype="seg" mid="2">B.</mrk></target></trans-unit>`),
			[]string{"a.", "b."},
		},
		filled1("text stays text", `a &amp; <![CDATA[<b>c</b>]]> &lt; d`, `A &amp; &lt;b&gt;C&lt;/b&gt; &lt; D`, "a & <b>c</b> < d"),
		filled1("indentation", "a\n    b\nc", "A B\nC", "a b\nc"),
		filled1("codes", `a <g id="1">b</g> <x id="2"/> <bpt id="3">&lt;i></bpt>c<ept id="3">&lt;/i></ept> d<ph id="4">ph</ph>e`,
			`A <g id="1">B</g> <x id="2"/> <bpt id="3">&lt;i></bpt>C<ept id="3">&lt;/i></ept> D<ph id="4">ph</ph>E`, "a <g1>b</g1> {x1} <g2>c</g2> d", "e"),
		filled1("codes in a row", `a <x id="1"/><x id="2"/>, <x id="3"/>b`, `A <x id="1"/><x id="2"/>, <x id="3"/>B`, "a {x1}, <x1/>b"),
		filled1("Angular", `a <x id="START_LINK_1"/>b<x id="CLOSE_LINK"/>`, `A <x id="START_LINK_1"/>B<x id="CLOSE_LINK"/>`, "a <g1>b</g1>"),
		filled1("choices", `{n, plural, =0 {none} other {{n} or {m} files}}`, `{n, plural, =0 {NONE} other {{n} OR {m} FILES}}`, "none", "{n} or {m} files"),
		filled1("no words", `<x id="1"/> 3`, `<x id="1"/> 3`),
		{
			"version 2",
			version2(`<unit><segment id="1"><source>` + codes2 + `</source></segment><ignorable><source>e</source></ignorable></unit>` +
				`<unit translate="no"><segment><source>f</source></segment></unit>`),
			version2(`<unit><segment id="1"` + review2 + `><source>` + codes2 + `</source><target>` +
				strings.NewReplacer("a <", "A <", ">b<", ">B<", ">c<", ">C<").Replace(codes2) +
				`</target></segment><ignorable><source>e</source></ignorable></unit><unit translate="no"><segment><source>f</source></segment></unit>`),
			[]string{"a <g1>b</g1> {x1} <g2>c</g2> {x2}"},
		},
		{
			"a prefix, and no target language",
			`<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:2.0"><x:segment><x:source>a</x:source></x:segment></x:xliff>`,
			`<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:2.0" trgLang="pt-BR"><x:segment` + review2 + `><x:source>a</x:source><x:target>A</x:target></x:segment></x:xliff>`, nil,
		},
	}
}

func TestXLIFF(t *testing.T) {
	checkExamples(t, Options{Format: XLIFF, Language: "pt_BR"}, xliffExamples())
}

func TestMalformedXLIFF(t *testing.T) {
	checkRefusals(t, XLIFF, [][2]string{
		{version1(`<trans-unit><source>a <g>b</source></trans-unit>`), "file:3: element <g> closed by </source>"},
		{version1(`<trans-unit><source>a & b</source></trans-unit>`), "file:3: invalid character entity"},
		{version1(`<trans-unit><target/></trans-unit>`), "file:3: <trans-unit> has no <source>"},
		{version1(`<trans-unit><source/><trans-unit/></trans-unit>`), "file:3: <trans-unit> is inside another"},
		{strings.TrimSuffix(version1(""), "</xliff>\n"), "file:4: unexpected EOF"},
		{version1("") + "<xliff/>", "file:5: <xliff> comes after the end"},
		{"\n<tmx/>", "file:2: this is no XLIFF file: it starts with <tmx>"},
		{"text", "file:1: this is no XLIFF file"},
	})
}
