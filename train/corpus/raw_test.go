package corpus

import (
	"bufio"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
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

func TestReadRawFile(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sampleTMX)
	check.OK(t, err)
	const german, english = `["Ein großes Haus." "<allein>"]`, `["A big house& more" ""]`
	three := strings.Replace(sampleTMX, `lang="de-DE"><seg><!`, `lang="fr"><seg><!`, 1)
	for _, c := range []struct {
		content string
		sides   Sides
		want    string
	}{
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

		{"\ufeff<s>\tb\t\r\n\r\n\tc\nd\t", Sides{}, `["<s>" "" "" "d"]["b" "" "c" ""]`},
		{"a\tb\nc\td\tcredit\n", Sides{Columns: []int{2, 1}}, `["b" "d"]["a" "c"]`},
		{`"Ja"` + "\t" + `"Say ""yes"""` + "\na\tb", Sides{}, `["\"Ja\"" "a"]["Say \"yes\"" "b"]`},
		{`"Ja"` + "\t" + `"Say ""yes"""` + "\n\n", Sides{}, `["Ja" ""]["Say \"yes\"" ""]`},
		{"a\tb\nc\t\td\n", Sides{}, "corpus.gz:2: 3 columns where the first line has 2"},
		{"a\tb\nc,d\n", Sides{}, "corpus.gz:2: want at least 2 columns"},
		{"a\tb\n\xff\tb\n", Sides{}, "corpus.gz:2: the text is not UTF-8"},
		{"a\tb\n", Sides{Columns: []int{0, 1}}, "two different columns"},
	} {
		path := filepath.Join(t.TempDir(), "corpus.gz")
		if err := textio.WriteFile(path, func(w *bufio.Writer) error { w.WriteString(c.content); return nil }); err != nil {
			t.Fatal(err)
		}
		raw, err := ReadRawFile(path, c.sides)
		if !strings.HasPrefix(c.want, "[") {
			check.Fails(t, err, c.want)
		} else if got := fmt.Sprintf("%q%q", raw.Source, raw.Target); got != c.want || err != nil {
			t.Errorf("with %+v got %s, %v; want %s", c.sides, got, err, c.want)
		}
	}
}

func TestReadRaw(t *testing.T) {
	source := testdir.Write(t, "de", "Ja.\r\n\r\nNein.")
	raw, err := ReadRaw(source, testdir.Write(t, "en", "Yes.\nWell\nNo.\n"))
	if got := fmt.Sprintf("%q", raw); err != nil || got != `{["Ja." "" "Nein."] ["Yes." "Well" "No."]}` {
		t.Errorf("got %s, %v", got, err)
	}
	_, err = ReadRaw(source, testdir.Write(t, "en", "Yes.\n"))
	check.Fails(t, err, "de has 3 lines", "en has 1")
}

func FuzzReadTMX(f *testing.F) {
	f.Add(sampleTMX)
	f.Fuzz(func(t *testing.T, content string) {
		raw, _ := readTMX(strings.NewReader(content), "tmx", Sides{})
		if len(raw.Source) != len(raw.Target) || strings.Contains(strings.Join(append(raw.Source, raw.Target...), ""), "\n") {
			t.Errorf("the sides are out of step: %q", raw)
		}
	})
}

func FuzzReadTSV(f *testing.F) {
	f.Add("a b\t\"c \"\"d\"\"\"\r\n\n\te\t\n", 0, 0)
	f.Add("1\t\"a\"\t\"b\"\n", 3, 2)
	f.Fuzz(func(t *testing.T, content string, source, target int) {
		var columns []int
		if source != 0 {
			columns = []int{source, target}
		}
		raw, err := readTSV(textio.NewLines(strings.NewReader(content), "tsv"), columns)
		lines, _ := textio.NewLines(strings.NewReader(content), "tsv").All()
		if err == nil && (len(raw.Source) != len(lines) || len(raw.Target) != len(lines)) {
			t.Errorf("%d lines give %q", len(lines), raw)
		}
	})
}
