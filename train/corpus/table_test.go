package corpus

import (
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/table"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
)

func TestTSV(t *testing.T) {
	checkFiles(t, "corpus.gz", []fileCase{
		{"\ufeff<s>\tb\t\r\n\r\n\tc\nd\t", Sides{}, `["<s>" "" "" "d"]["b" "" "c" ""]`},
		{"a\tb\nc\td\tcredit\n", Sides{Columns: []int{2, 1}}, `["b" "d"]["a" "c"]`},
		{`"Ja"` + "\t" + `"Say ""yes"""` + "\na\tb", Sides{}, `["\"Ja\"" "a"]["Say \"yes\"" "b"]`},
		{`"Ja"` + "\t" + `"Say ""yes"""` + "\n\n", Sides{}, `["Ja" ""]["Say \"yes\"" ""]`},
		{"a\tb\nc\t\td\n", Sides{}, "corpus.gz:2: 3 columns where the first line has 2"},
		{"a\tb\nc,d\n", Sides{}, "corpus.gz:2: want at least 2 columns"},
		{"a\tb\n\xff\tb\n", Sides{}, "corpus.gz:2: the text is not UTF-8"},
		{"a\tb\n", Sides{Columns: []int{0, 1}}, "two different columns"},
		{"\"Ja, gut\"\t\"Yes\"\na\tb", Sides{}, `["Ja, gut" "a"]["\"Yes\"" "b"]`},
		{"\"Ja, gut\"\tx\na, b\tc", Sides{}, `["\"Ja, gut\"" "a, b"]["x" "c"]`},
		{"a\tb\n\"c\nd\"\t\"e\tf\"\ng\t\n", Sides{}, `["a" "c d" "g"]["b" "e f" ""]`},
		{"\"a\tb\nc\"\td\n", Sides{}, `["\"a" "c\""]["b" "d"]`},
		{"a,b\n", Sides{}, "give the file a name that ends in .csv"},
		{"My corpus\na\tb\n", Sides{}, `corpus.gz:1: want at least 2 columns with tabs between them, found 1 in "My corpus"; if this is a title`},
		{"PK\x03\x04", Sides{}, "save it as CSV UTF-8"},
	})
}

const twoPairs = `["Ja, gut." "Haus"]["Say \"yes\"; go" "house"]`

func TestCSV(t *testing.T) {
	const commas = "\"Ja, gut.\",\"Say \"\"yes\"\"; go\"\nHaus,house\n"
	checkFiles(t, "corpus.CSV.gz", []fileCase{
		{commas, Sides{}, twoPairs},
		{"\ufeff" + strings.ReplaceAll(commas, "\n", ",\r\n"), Sides{}, twoPairs},
		{strings.ReplaceAll(commas, "\n", "\r"), Sides{}, twoPairs},
		{"\"Ja,\ngut.\", \"Say \"\"yes\"\"; go\" \n Haus , house", Sides{}, twoPairs},
		{"Ja, gut.;\"Say \"\"yes\"\"; go\"\nHaus;house\n", Sides{}, twoPairs},
		{"Ja, gut.\tSay \"yes\"; go\nHaus\thouse\n", Sides{}, twoPairs},
		{"sep=,\na;b,c\n", Sides{}, `["" "a;b"]["" "c"]`},
		{"1,a,b\n2,c,d\n", Sides{Columns: []int{3, 2}}, `["b" "d"]["a" "c"]`},
		{"a,b\nJa, gut,Yes\nc,d\n", Sides{Columns: []int{1, 2}}, ":2: 3 columns where the first line has 2: put quotes around a cell that holds a comma"},
		{"a;b\nc\n", Sides{}, ":2: want at least 2 columns with semicolons"},
		{"a,b\n\"c,d\ne,f\n", Sides{}, ":2: a quote is out of place"},
		{"a,b\nGr\xf6\xdfe,size\n", Sides{}, ":2: the text is not UTF-8"},
	})
}

func TestAHeaderAndWhatIsAboveItAreNoPairs(t *testing.T) {
	for name, separator := range map[string]string{"corpus.csv": ";", "corpus.tsv": "\t"} {
		with := func(text string) string { return strings.ReplaceAll(text, "|", separator) }
		const rows, want = "Haus|house\nHund|dog\n", `["Haus" "Hund"]["house" "dog"]`
		var cases []fileCase
		for _, header := range []string{
			"de|en", "de-DE|en_US", "deu|eng", "German|English", " DEUTSCH | Englisch", `"source"|"target"`, "src_text|tgt_text", "Quelltext|Übersetzung",
			"Text|Translation", "Deutscher Satz|English sentence", "German (Swiss)|English (United States)", "Column 1|Column 2", "немецкий|英語",
		} {
			for _, above := range []string{"", "My corpus\n\n", "My corpus|\n|\n", "# Exported: 2020-01-01\n# Source: us\n"} {
				cases = append(cases, fileCase{with(above + header + "\n" + rows), Sides{}, want})
			}
		}
		const numbered = "1|Haus|house\n2|Hund|dog\n3||\n"
		checkFiles(t, name, append(cases, []fileCase{
			{with("Exported|2020-01-01\nBy|us\nGerman|English\n" + rows), Sides{}, want},
			{with("de|en\nHaus|house\nde|en\nHund|dog\n"), Sides{}, want},
			{with("de|en\n" + rows), Sides{SourceLanguage: "en"}, `["house" "dog"]["Haus" "Hund"]`},
			{with("de|en\n" + rows), Sides{TargetLanguage: "de-AT"}, `["house" "dog"]["Haus" "Hund"]`},
			{with("de|en\n" + rows), Sides{TargetLanguage: "fr"}, `:1: the header has no column in the language "fr": choose from de, en`},
			{with("target|source\n" + rows), Sides{}, `["house" "dog"]["Haus" "Hund"]`},
			{with("id|en\nrumah|house\n"), Sides{SourceLanguage: "id", TargetLanguage: "en"}, `["rumah"]["house"]`},
			{with("id|de|en\n" + numbered), Sides{}, `["Haus" "Hund" ""]["house" "dog" ""]`},
			{with("|de|en|note\n|Haus|house|x\n|Hund|dog|\n"), Sides{}, want},
			{with("row|left|right\n" + numbered), Sides{Columns: []int{2, 3}}, `["Haus" "Hund" ""]["house" "dog" ""]`},
			{with("row|left|right\n" + numbered), Sides{}, `:1: the header ["row" "left" "right"] does not say which columns to read`},
			// These are translations.
			{with("Deutsch|German\nQuelle|source\nText|text\nZielordner|Target folder\nso|to\n"), Sides{},
				`["Deutsch" "Quelle" "Text" "Zielordner" "so"]["German" "source" "text" "Target folder" "to"]`},
			{with("OS|BS\n"), Sides{}, `["OS"]["BS"]`},
			{with("a|b\nc|d\nes|it\n"), Sides{}, `["a" "c" "es"]["b" "d" "it"]`},
		}...))
	}
}

func TestAHeaderIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		"Title\nde,en\na,b\n":          `corpus.csv:2 is taken for a header: reading "de" as the source`,
		"Title,\nold,new\na,b\n":       `corpus.csv:2 is read as the pair "old", "new"; if it is a header, remove it`,
		"old,new\na.,b.\nc?,d?\ne!,f!": `corpus.csv:1 is read as the pair "old", "new"`,
		"old,new\na,b\nc,d\ne,f":       "",
	} {
		raw, err := ReadRawFile(testdir.Write(t, "corpus.csv", content), Sides{})
		check.OK(t, err)
		if notes := strings.Join(raw.Notes, "\n"); !strings.Contains(notes, want) || want == "" && notes != "" {
			t.Errorf("%q: got the notes %q, want %q", content, notes, want)
		}
	}
}

func FuzzTable(f *testing.F) {
	f.Add("a b\t\"c \"\"d\"\"\"\r\n\n\te\t\n", 0, 0)
	f.Add("1\t\"a\"\t\"b\"\n", 3, 2)
	f.Add("sep=;\nTitle\nid;de;English (US)\n1;\"a\nb\";c\n", 0, 0)
	f.Fuzz(func(t *testing.T, content string, source, target int) {
		var sides Sides
		if source != 0 {
			sides.Columns = []int{source, target}
		}
		for _, name := range []string{"corpus.tsv", "corpus.csv"} {
			read, err := table.Read(strings.NewReader(content), name)
			if err != nil {
				continue
			}
			raw, err := tablePairs(read, sides)
			if err == nil && len(raw.Source) != len(read.Rows) {
				t.Errorf("%d rows give %q", len(read.Rows), raw)
			}
			checkInStep(t, raw)
		}
	})
}
