package document

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

func poHeader(lines ...string) string {
	return "msgid \"\"\nmsgstr \"\"\n\"" + strings.Join(lines, "\\n\"\n\"") + "\\n\"\n\n"
}

const (
	utf8Type      = "Content-Type: text/plain; charset=UTF-8"
	sampleEntries = `# A translator's note
#: main.c:3
#, c-format
msgid "\n  open %s: \"%d%%\"\n"
msgstr ""

#| msgid "older"
msgctxt "menu"
msgid ""
"one\n"
"two"
msgstr ""
""  # a remark

msgid "done"
msgstr "fertig"

#, fuzzy
msgid "guessed"
msgstr "geraten"

#, c-format
#~ msgid "gone"
#~ msgstr ""

msgid "%s"
msgstr ""
`
	filledEntries = `# A translator's note
#: main.c:3
#, fuzzy, c-format
msgid "\n  open %s: \"%d%%\"\n"
msgstr ""
"\n"
"  OPEN %s: \"%d%%\"\n"

#, fuzzy
#| msgid "older"
msgctxt "menu"
msgid ""
"one\n"
"two"
msgstr ""
"ONE\n"
"TWO"  # a remark

msgid "done"
msgstr "fertig"

#, fuzzy
msgid "guessed"
msgstr "geraten"

#, c-format
#~ msgid "gone"
#~ msgstr ""

#, fuzzy
msgid "%s"
msgstr "%s"
`
)

// pluralEntry returns an entry with the given translations, fuzzy if the last is in capitals.
func pluralEntry(singular string, forms ...string) string {
	entry := "#, c-format\n"
	if last := forms[len(forms)-1]; last != "" && last == shout(last) {
		entry = "#, fuzzy, c-format\n"
	}
	entry += "msgid \"" + singular + "\"\nmsgid_plural \"%d files\"\n"
	for i, form := range forms {
		entry += "msgstr[" + string(rune('0'+i)) + "] \"" + form + "\"\n"
	}
	return entry
}

func poExamples() []example {
	plain, converted := poHeader(utf8Type), poHeader(utf8Type, "Language: pl")+"#, fuzzy\n"
	with := func(language string) string { return poHeader(utf8Type, "Plural-Forms: "+usualPluralRule(language)) }
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	const many, latin1 = "%d FILES", "Content-Type: text/plain; charset=ISO-8859-1"
	return []example{
		{"entries", plain + sampleEntries, plain + filledEntries, []string{`open %s: "%d%%"`, "one\ntwo"}},
		{"nothing left to fill", plain + filledEntries, plain + filledEntries, nil},
		{"CRLF", crlf(plain + sampleEntries), crlf(plain + filledEntries), nil},
		{"no header", sampleEntries, poHeader(utf8Type, "Language: pl") + filledEntries, nil},
		{"two forms", with("de") + pluralEntry("a file", "", ""), with("de") + pluralEntry("a file", "A FILE", many), nil},
		{"one form", with("ja") + pluralEntry("a file", "", ""), with("ja") + pluralEntry("a file", many), nil},
		{"21 takes the form of 1", with("ru") + pluralEntry("a file", "", ""), with("ru") + pluralEntry("a file", many, many, many), nil},
		{"the singular comes second", with("ar") + pluralEntry("%d file", ""), with("ar") + pluralEntry("%d file", many, "%d FILE", many, many, many, many), nil},
		{"a form is there", with("de") + pluralEntry("a file", "eine", ""), with("de") + pluralEntry("a file", "eine", many), nil},
		{
			"a template",
			poHeader("Language: ", "Content-Type: text/plain; charset=CHARSET", "Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;") + pluralEntry("a file", "", ""),
			poHeader("Language: pl", utf8Type, "Plural-Forms: "+usualPluralRule("pl")) + pluralEntry("a file", "A FILE", many, many), nil,
		},
		{"ASCII, as msginit declares", poHeader("Content-Type: text/plain; charset=ASCII") + `msgid "\303\251" msgstr ""`, converted + `msgid "\303\251" msgstr "É"`, nil},
		{"saved again as UTF-8", poHeader(latin1) + `msgid "é" msgstr ""`, converted + `msgid "é" msgstr "É"`, nil},
		{"Latin-1", poHeader(latin1) + "msgid \"\xe9\"\nmsgstr \"\"", poHeader(latin1) + "#, fuzzy\nmsgid \"\xe9\"\nmsgstr \"\xc9\"", nil},
		{"beyond Latin-1", poHeader(latin1) + "msgid \"\xff\"\nmsgstr \"\"", converted + "msgid \"ÿ\"\nmsgstr \"Ÿ\"", nil},
	}
}

func TestPO(t *testing.T) { checkExamples(t, Options{Format: PO, Language: "pl"}, poExamples()) }

func TestMsgfmtAcceptsTheExamples(t *testing.T) {
	if _, err := exec.LookPath("msgfmt"); err != nil {
		t.Skip("no msgfmt")
	}
	for _, e := range poExamples() {
		msgfmt := exec.Command("msgfmt", "--check", "--use-fuzzy", "--output-file=-", "-")
		var messages strings.Builder
		msgfmt.Stdin, msgfmt.Stderr = strings.NewReader(e.want), &messages
		if err := msgfmt.Run(); err != nil {
			t.Errorf("%s: %v\n%s", e.name, err, &messages)
		}
	}
}

func TestPlaceholdersThatComeBackChangedAreKeptOutOfTheModel(t *testing.T) {
	for _, c := range []struct{ flag, message, translation, want string }{
		{"c-format", "a %s b %d", "%d B %s A", "A %s B %d"},
		{"c-format", "a %1$s b %2$d", "%2$d B %1$s A", "%2$d B %1$s A"},
		{"c-format", "a %<PRIu64> b", "A %<priu64> B", "A %<PRIu64> B"},
		{"c-format", "a %s", "100% %s", "A %s"},
		{"python-format", "a %(n)s b %(m)s", "%(m)s %(n)s", "%(m)s %(n)s"},
		{"python-brace-format", "a {n}", "{ {n}", "A {n}"},
		{"sh-format", "a $1", "A $ 1", "A $1"},
		{"qt-format", "a %1 b %2", "%2 %1", "%2 %1"},
		{"no-c-format", "100% sure", "zu 100 % sicher", "zu 100 % sicher"},
		{"no-wrap", `a\nb`, "A B", `A\nB`},
		{"no-wrap", "a <b>b</b>", "A < b > B", "A <b>B</b>"},
	} {
		calls := 0
		translate := func(segments []string) ([]string, error) {
			if calls++; calls == 1 {
				return []string{c.translation}, nil
			}
			return each(shout, nil)(segments)
		}
		result, err := Translate([]byte("#, "+c.flag+"\nmsgid \""+c.message+"\"\nmsgstr \"\""), Options{Format: PO}, translate)
		if err != nil || !strings.Contains(strings.ReplaceAll(string(result.Content), "\"\n\"", ""), `msgstr "`+c.want+`"`) {
			t.Errorf("%+v: got %s, %v", c, result.Content, err)
		}
	}
}

func TestAnEntryStaysEmptyIfItsPlaceholdersCannotBeKept(t *testing.T) {
	in := "#, c-format\nmsgid \"a %d\"\nmsgstr \"\"\n"
	result, err := Translate([]byte(in), Options{Format: PO, Name: "file"}, each(func(string) string { return "%s" }, nil))
	if err != nil || string(result.Content) != in || len(result.Failures) != 1 {
		t.Fatalf("got %+v, %v", result, err)
	}
	check.Fails(t, result.Failures[0], "file:2: the translation would change a placeholder")
}

func TestMalformedPO(t *testing.T) {
	const good = "msgid \"a\"\nmsgstr \"\"\n"
	checkRefusals(t, PO, [][2]string{
		{good + "msgid \"b\nmsgstr \"\"", "file:3: the string has no closing quote"},
		{good + "msgid \"b\"\n\n", `file:3: msgid "b" has no msgstr`},
		{"msgid \"b\"\n\n" + good, `file:1: msgid "b" has no msgstr`},
		{good + "msgstr \"b\"", "file:3: msgstr is out of place"},
		{"msgstr \"b\"", "file:1: msgstr has no msgid"},
		{good + "<<<<<<< HEAD", "file:3: want a keyword"},
		{good + "msgid \"say \"b\"\"", "file:3: want a keyword"},
		{good + `msgid "C:\dir"`, `file:3: unknown escape \d`},
		{good + "msgid\nmsgstr \"\"", "file:3: the keyword has no quoted string"},
		{good + "# note\n\"b\"", "file:4: a string needs a keyword"},
		{good + good, `file:3: msgid "a" is there twice`},
		{"msgid \"a\"\nmsgstr[0] \"\"", "file:2: msgstr[0] needs a msgid_plural"},
		{"msgid \"a\"\nmsgid_plural \"b\"\nmsgstr[1] \"\"", "file:3: want msgstr[0] here"},
		{poHeader("Plural-Forms: nplurals=2; plural=(n !=;") + pluralEntry("a", ""), "file:2: Plural-Forms in the header: the expression"},
		{poHeader("Plural-Forms: nplurals=99999; plural=0;") + pluralEntry("a", ""), "nplurals must be from 1 to 20"},
		{strings.ReplaceAll(good, "\n", "\r"), "file:1: the lines end in CR alone"},
		{"", "this is no PO file"},
	})
}

func TestPluralExpressions(t *testing.T) {
	for expression, want := range map[string]int{
		"1 + 2 * 3 - 4 / 2": 5, "n - 1 - 1": 5, "n % 4 == 3": 1, "!n || n < 7": 0, "n > 6 && n <= 7": 1, "n != 7 ? 1 : n >= 8 ? 2 : 3": 3, "!(n / 0)": 1,
	} {
		if got, err := evaluate(pluralToken.FindAllString(expression, -1), 7); got != want || err != nil {
			t.Errorf("%s: got %d, %v; want %d", expression, got, err, want)
		}
	}
}
