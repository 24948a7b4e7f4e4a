package tokenize

import (
	"errors"
	"io"

	"github.com/stele-mt/stele/binfmt"
)

func format() binfmt.Format { return binfmt.Format{Kind: "text", Version: 1} }

// settings is all of a Processor but its list of word forms.
type settings struct {
	Mode     Mode
	Splitter splitter
	Caser    caser
	Spacing  spacing
}

// Write stores the processor. The same training text gives the same bytes.
func (p *Processor) Write(out io.Writer) error {
	w := binfmt.NewWriter(out, format())
	binfmt.WriteJSON(w, "settings", settings{p.mode, p.splitter, p.caser, p.spacing})
	w.Section("forms")
	w.Append([]byte(p.caser.forms))
	_, err := w.Finish()
	return err
}

// Read loads the file at path that Write made. The file is not kept open.
func Read(path string) (*Processor, error) {
	file, err := binfmt.Open(path, format())
	if err != nil {
		return nil, err
	}
	s := binfmt.ReadJSON[settings](file, "settings")
	s.Caser.forms = string(file.Section("forms").Copy())
	if s.Mode != Words && s.Mode != Characters {
		file.Damaged("unknown mode")
	}
	if err := errors.Join(file.Err(), file.Close()); err != nil {
		return nil, err
	}
	return &Processor{s.Mode, s.Splitter, s.Caser, s.Spacing}, nil
}
