package input

import "testing"

func TestEscapedQuotesAreReadAsInMoses(t *testing.T) {
	for text, want := range map[string]string{
		`<n translation="5\" disk">x</n>`:                     `5\" disk`,
		`<n translation="\"a\"" prob="1">x</n>`:               `\"a\"`,
		`<n translation="C:\">x</n> <n translation="y">z</n>`: `C:\`,
	} {
		got, rest, err := cutTag(text)
		if err != nil || got.attributes["translation"] != want || rest[0] != 'x' {
			t.Errorf("%s: got %q before %q, and %v", text, got.attributes, rest, err)
		}
	}
}
