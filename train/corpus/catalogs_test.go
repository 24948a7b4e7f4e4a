package corpus

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/document"
	"github.com/stele-mt/stele/internal/testkit/check"
)

const (
	english = `["a file" "%d files" "The size" "%<PRIu64> bytes"]`
	german  = `["eine Datei" "%d Dateien" "Die Größe" "%<PRIu64> Byte"]`

	sampleXLIFF = `<?xml version="1.0"?><!-- a licence -->
<xliff version="1.2"><file source-language="en-US" target-language="de"><body>
<trans-unit><source>Move <x id="a"/> to <x id="b"/></source><target state="final">Nach <x id="b"/>: <g id="c"><x id="a"/></g></target>
  <alt-trans><source>no</source><target>nein</target></alt-trans></trans-unit>
<trans-unit><source>one<ph id="1">&lt;br/></ph>two&#xB;</source><target><bpt id="1">{</bpt>zwei<ept id="1">}</ept></target></trans-unit>
<trans-unit><source>guessed</source><target state="needs-review-translation">geraten</target></trans-unit>
<trans-unit translate="no"><source>name</source><target>name</target></trans-unit>
<trans-unit><source>empty</source></trans-unit>
</body></file></xliff>`
)

func sample(name string) string { return string(check.Must(os.ReadFile("testdata/" + name))) }

func TestCatalogs(t *testing.T) {
	for _, name := range []string{"messages.po", "messages.mo", "big-endian.mo"} {
		checkFiles(t, "corpus.gz", []fileCase{
			{sample(name), Sides{}, english + german},
			{sample(name), Sides{SourceLanguage: "en", TargetLanguage: "de-DE"}, english + german},
			{sample(name), Sides{SourceLanguage: "de"}, german + english},
			{sample(name), Sides{TargetLanguage: "fr"}, "it translates into de"},
			{sample(name), Sides{Columns: []int{2, 1}}, "has no columns"},
		})
	}
	const version2 = `<xliff version="2.0" srcLang="en" trgLang="de"><file><unit>
		<segment><source>a</source><target>b</target></segment>
		<segment state="initial"><source>c</source><target>d</target></segment></unit></file></xliff>`
	checkFiles(t, "corpus.xml", []fileCase{
		{sampleXLIFF, Sides{}, `["Move {x1} to {x2}" "one two"]["Nach {x2}: {x1}" "zwei"]`},
		{version2, Sides{}, `["a"]["b"]`},
		{version2, Sides{TargetLanguage: "en"}, `["b"]["a"]`},
		{strings.Replace(version2, "<segment>", `<segment state="initial">`, 1), Sides{}, "all 2 are fuzzy or in need of review"},
		{sampleXLIFF[:200], Sides{}, "corpus.xml:3: unexpected EOF"},
		{sample("messages.mo")[:300], Sides{}, "corpus.xml: the MO file is damaged or cut short"},
		{"msgid \"a\"\nmsgstr \"b", Sides{}, "corpus.xml:2: the string has no closing quote"},
	})
}

func TestAFolderOfCatalogs(t *testing.T) {
	dir := t.TempDir()
	write := func(name, content string) {
		check.OK(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		check.OK(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	write("README", "text")
	fileCase{want: "has no PO, MO or XLIFF file"}.check(t, dir)

	write("de/LC_MESSAGES/app.po", sample("messages.po"))
	write("de/LC_MESSAGES/app.mo", sample("messages.mo"))
	write("de/LC_MESSAGES/._app.po", "\x00")
	write(".git/old.po", "broken")
	fileCase{want: english + german}.check(t, dir)

	write("po/fr.po", "msgid \"yes\"\nmsgstr \"oui\"")
	fileCase{want: "several languages: choose a target language from de, fr"}.check(t, dir)
	write("ru/LC_MESSAGES/app.mo", "broken")
	fileCase{want: "app.mo: this is no MO file"}.check(t, dir)
	fileCase{sides: Sides{TargetLanguage: "de"}, want: english + german}.check(t, dir)
	fileCase{sides: Sides{SourceLanguage: "fr", TargetLanguage: "en"}, want: `["oui"]["yes"]`}.check(t, dir)
}

func FuzzCatalogs(f *testing.F) {
	for _, seed := range []string{sample("messages.po"), sample("messages.mo"), sample("big-endian.mo"), sampleXLIFF} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		for _, format := range []document.Format{document.PO, document.XLIFF, moFormat} {
			catalogs, _ := readCatalogs(bytes.NewReader(content), "corpus", format, len(content)%2 == 0)
			raw, _ := catalogPairs(catalogs, "corpus", Sides{})
			checkInStep(t, raw)
		}
	})
}
