package learnt

import (
	"cmp"
	"encoding/xml"
	"io"
	"strings"

	"github.com/stele-mt/stele/model"
)

// The elements of TMX 1.4.
type (
	tmxFile struct {
		XMLName xml.Name  `xml:"tmx"`
		Version string    `xml:"version,attr"`
		Header  tmxHeader `xml:"header"`
		Body    tmxBody   `xml:"body"`
	}
	tmxHeader struct {
		Tool           string `xml:"creationtool,attr"`
		ToolVersion    string `xml:"creationtoolversion,attr"`
		SegmentType    string `xml:"segtype,attr"`
		Format         string `xml:"o-tmf,attr"`
		AdminLanguage  string `xml:"adminlang,attr"`
		SourceLanguage string `xml:"srclang,attr"`
		DataType       string `xml:"datatype,attr"`
	}
	tmxBody struct {
		Units []tmxUnit `xml:"tu"`
	}
	tmxUnit struct {
		Created  string        `xml:"creationdate,attr"`
		Variants [2]tmxVariant `xml:"tuv"`
	}
	tmxVariant struct {
		Language string `xml:"xml:lang,attr"`
		Text     string `xml:"seg"`
	}
)

// WriteTMX writes pairs as a translation memory. XML cannot hold most control characters, so those become U+FFFD.
func WriteTMX(w io.Writer, pairs []Pair, languages model.Languages) error {
	// Codes that start with q are kept for private use. The two sides need different ones.
	source := strings.ReplaceAll(cmp.Or(languages.Source, "qaa"), "_", "-")
	target := strings.ReplaceAll(cmp.Or(languages.Target, "qab"), "_", "-")
	file := tmxFile{Version: "1.4", Header: tmxHeader{"Stele", "1", "sentence", "Stele", "en", source, "plaintext"}}
	for _, p := range pairs {
		file.Body.Units = append(file.Body.Units, tmxUnit{p.Time.UTC().Format("20060102T150405Z"), [2]tmxVariant{{source, p.Source}, {target, p.Target}}})
	}
	text, err := xml.MarshalIndent(file, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}
