package align

import (
	"strings"
	"testing"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
)

// Whatever the sections hold under sound checksums, a model that opens gives links within each pair.
func FuzzRead(f *testing.F) {
	names := [...]string{"source", "target", "counts"}
	text, _ := cipher(1, 3, 4)
	options := DefaultOptions()
	options.Threads = 1
	model := check.Must(Train(f.Context(), text, options))
	file := check.Must(binfmt.Open(testdir.Write(f, "aligner", string(saved(model))), format()))
	f.Add(file.Section(names[0]).Copy(), file.Section(names[1]).Copy(), file.Section(names[2]).Copy())
	check.OK(f, file.Close())
	f.Fuzz(func(t *testing.T, source, target, counts []byte) {
		var content strings.Builder
		w := binfmt.NewWriter(&content, format())
		for i, section := range [...][]byte{source, target, counts} {
			w.Section(names[i])
			w.Append(section)
		}
		check.Must(w.Finish())
		model, err := Read(testdir.Write(t, "aligner", content.String()))
		if err != nil {
			return
		}
		for i, links := range check.Must(model.Align(t.Context(), text, options)) {
			for _, link := range links {
				if int(link.Source) >= len(text.Source.Sentence(i)) || int(link.Target) >= len(text.Target.Sentence(i)) {
					t.Errorf("pair %d has the link %v", i, link)
				}
			}
		}
	})
}
