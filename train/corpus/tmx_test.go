package corpus

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/stele-mt/stele/internal/testkit/check"
)

const sampleTMX = `<?xml version="1.0" encoding="UTF-16"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="de-DE"/><body>
<tu><note>no text</note>
 <tuv xml:lang="EN-us"><seg>A <bpt i="1">&lt;a title="<sub>x</sub>"></bpt>big<ept i="1">&lt;/a></ept>
   house<ph>&lt;br/></ph>&amp; <hi>more</hi></seg></tuv>
 <tuv xml:lang="de-DE"><seg>Ein großes<ph/>Haus<ph/>.</seg></tuv></tu>
<tu><tuv lang="de-DE"><seg><![CDATA[<allein>]]></seg></tuv></tu>
</body></tmx>`

func TestTMX(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sampleTMX)
	check.OK(t, err)
	const german, english = `["Ein großes Haus." "<allein>"]`, `["A big house& more" ""]`
	three := strings.Replace(sampleTMX, `lang="de-DE"><seg><!`, `lang="fr"><seg><!`, 1)
	checkFiles(t, "corpus.gz", []fileCase{
		{sampleTMX, Sides{}, german + english},
		{utf16, Sides{}, german + english},
		{sampleTMX, Sides{SourceLanguage: "en"}, english + german},
		{sampleTMX, Sides{TargetLanguage: "DE"}, english + german},
		{three, Sides{TargetLanguage: "fr"}, `["Ein großes Haus." ""]["" "<allein>"]`},
		{three, Sides{}, "choose a source and a target language from de-de, en-us, fr"},
		{strings.Replace(sampleTMX, "de-DE", "*all*", 1), Sides{}, "choose a source and a target"},
		{sampleTMX, Sides{TargetLanguage: "e"}, `no text in the language "e": choose from de-de, en-us`},
		{sampleTMX, Sides{Columns: []int{2, 1}}, "has no columns"},
		{strings.Replace(sampleTMX, "ß", "\xdf", 1), Sides{}, "corpus.gz:7: invalid UTF-8"},
		{strings.TrimSuffix(sampleTMX, "</tmx>"), Sides{}, "corpus.gz:9: unexpected EOF"},
		{"<?xml version='1.0'?><html/>", Sides{}, "no TMX translation units"},
	})
}

func TestTMXAsToolsWriteIt(t *testing.T) {
	const both = `["The size" "the colour"]["Die Größe" "die Farbe"]`
	for _, c := range []fileCase{
		{"control", Sides{}, `["The size" "The size" "The size" "a non breaking hyphen"]["Die Größe" "Die Größe" "Die Größe" "ein Strich"]`},
		{"latin1", Sides{}, `["The size"]["Die Größe"]`},
		{"bare-language", Sides{}, both},
		{"bare-language", Sides{SourceLanguage: "en_GB", TargetLanguage: "de"}, both},
		{"mixed-regions", Sides{}, both},
		{"mixed-regions", Sides{TargetLanguage: "de"}, both},
		{"mixed-regions", Sides{SourceLanguage: "de", TargetLanguage: "en"}, `["Die Größe" "die Farbe"]["The size" "the colour"]`},
		{"mixed-regions", Sides{SourceLanguage: "en-US"}, `["The size" ""]["Die Größe" "die Farbe"]`},
		{"mixed-regions", Sides{TargetLanguage: "en-GB"}, `["The size" ""]["" "the colour"]`},
		{"inline", Sides{}, `["one two" "word \"quoted\"" "a b"]["كلمة أخرى" "पहला दूसरा" "한국 어"]`},
		{"omegat-tags", Sides{}, `["Click Save now."]["Jetzt Speichern klicken."]`},
	} {
		c.check(t, "testdata/"+c.content+".tmx")
	}
	unit := func(encoding, text string) string {
		return `<?xml version="1.0" encoding="` + encoding + `"?><tmx><header srclang="a"/><tu><tuv lang="a"><seg>` + text + `</seg></tuv><tuv lang="b"><seg/></tuv></tu></tmx>`
	}
	checkFiles(t, "corpus", []fileCase{
		{unit("UTF-8", "a\x0bb&#0;c&#65535;d&#x41;"), Sides{}, `["a b c dA"][""]`},
		{unit("windows-1251", "\xe4\xe0"), Sides{}, `["да"][""]`},
		{unit("Shift_JIS", "\x95\x5c"), Sides{}, `["表"][""]`},
		{unit("ISO-8859-1", "saved again: ö"), Sides{}, `["saved again: ö"][""]`},
		{unit("klingon", ""), Sides{}, `unknown encoding "klingon"`},
		{unit("UTF-8", "(<ph/>a&lt;br0/>b<ph/>)"), Sides{}, `["(a b)"][""]`},
	})
}

func FuzzReadTMX(f *testing.F) {
	f.Add(sampleTMX)
	f.Fuzz(func(t *testing.T, content string) {
		raw, _ := readTMX(strings.NewReader(content), "tmx", Sides{})
		checkInStep(t, raw)
	})
}
