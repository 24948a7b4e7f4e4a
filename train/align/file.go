package align

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/stele-mt/stele/binfmt"
)

// A saved model is a binfmt container. The sections "source" and "target" are
// savedSide in JSON. "counts" has, for each source class, the varint length of
// its row and then a varint target class and a float count for each entry.
func format() binfmt.Format { return binfmt.Format{Kind: "aligner", Version: 1} }

type savedSide struct {
	Classes             []string
	Linked, Null, Jumps []float32
}

// Write saves the model.
func (m *Model) Write(out io.Writer) error {
	w := binfmt.NewWriter(out, format())
	binfmt.WriteJSON(w, "source", m.source.saved())
	binfmt.WriteJSON(w, "target", m.target.saved())
	w.Section("counts")
	var record []byte
	for _, entries := range m.counts.rows {
		record = binary.AppendUvarint(record[:0], uint64(len(entries)))
		for _, e := range entries {
			record = binfmt.AppendFloat(binary.AppendUvarint(record, uint64(e.target)), e.count())
		}
		w.Append(record)
	}
	_, err := w.Finish()
	return err
}

func (s *side) saved() savedSide { return savedSide{s.classes.All(), s.linked, s.null, s.jumps} }

// Read loads the file at path that Write made.
func Read(path string) (*Model, error) {
	file, err := binfmt.Open(path, format())
	if err != nil {
		return nil, err
	}
	m := &Model{source: readSide(file, "source"), target: readSide(file, "target")}
	rows := make([]row, m.source.classes.Len())
	m.counts = &table{rows: rows}
	cursor := binfmt.Cursor{Data: file.Section("counts").Copy()}
	for source := range rows {
		rows[source] = make(row, cursor.Count())
		for i := range rows[source] {
			target := cursor.Uint()
			if target >= uint64(m.target.classes.Len()) {
				file.Damaged("a count for an unknown word")
			}
			rows[source][i] = newEntry(int32(target), fixed(cursor.Float()))
		}
	}
	if cursor.Overrun() {
		file.Damaged("the counts end early")
	}
	if err := errors.Join(file.Err(), file.Close()); err != nil {
		return nil, err
	}
	return m, nil
}

func readSide(file *binfmt.File, name string) side {
	saved := binfmt.ReadJSON[savedSide](file, name)
	s := side{linked: saved.Linked, null: saved.Null, jumps: saved.Jumps}
	for _, class := range saved.Classes {
		s.classes.Add(class)
	}
	if n := s.classes.Len(); n == 0 || len(s.linked) != n || len(s.null) != n || s.jumps != nil && len(s.jumps) != jumpPlaces {
		file.Damaged("the tables of the " + name + " differ in size")
	}
	return s
}
