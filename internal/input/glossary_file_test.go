package input

import (
	"slices"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
)

func TestAGlossaryFromASpreadsheet(t *testing.T) {
	g := check.Must(ReadGlossary(testdir.Write(t, "terms.csv", "Our terms;\r\nGerman;English\r\nHaus;\"house; home\"\r\n")))
	if want := []Term{{"Haus", "house; home"}}; !slices.Equal(g.terms, want) {
		t.Errorf("got %q, want %q", g.terms, want)
	}
	_, err := ReadGlossary(testdir.Write(t, "terms.csv", "Haus,house\nHund => dog\n"))
	check.Fails(t, err, "terms.csv:2: expected a source, a comma and a target")
}
