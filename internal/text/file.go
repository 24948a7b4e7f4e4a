package text

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/stele-mt/stele/binfmt"
)

func format() binfmt.Format { return binfmt.Format{Kind: "text", Version: 1} }

// Write stores the language. The same training text gives the same bytes.
func (l *Language) Write(out io.Writer) error {
	w := binfmt.NewWriter(out, format())
	binfmt.WriteJSON(w, "settings", l.settings)
	w.Section("forms")
	w.Append([]byte(l.Caser.forms))
	w.Section("index")
	w.Append(l.Caser.index())
	_, err := w.Finish()
	return err
}

// ReadLanguage loads the file at path that Write made. The file is not kept open.
func ReadLanguage(path string) (*Language, error) {
	file, err := binfmt.Open(path, format())
	if err != nil {
		return nil, err
	}
	l := &Language{binfmt.ReadJSON[settings](file, "settings")}
	l.Caser.setForms(string(file.Section("forms").Copy()))
	if slices.Contains(file.Sections(), "index") {
		index := file.Section("index").Copy()
		l.Caser.index = func() []byte { return index }
	}
	if l.Mode != Words && l.Mode != Characters {
		file.Damaged("unknown mode")
	}
	if err := errors.Join(file.Err(), file.Close()); err != nil {
		return nil, err
	}
	if !l.Caser.HasAllForms {
		l.guessHabits()
	}
	return l, nil
}

// guessHabits fills in, for a file of the first release, what its list of words can tell.
func (l *Language) guessHabits() {
	c := &l.Caser
	if c.Sometimes = c.Capitalizes; c.Capitalizes {
		c.Scripts = latin | cyrillic | greek | armenian
	}
	if strings.Count(c.forms, "’") > strings.Count(c.forms, "'") {
		l.Spellings = map[string]string{"'": "’"}
	}
}
