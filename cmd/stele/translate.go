package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/langtag"
	"github.com/stele-mt/stele/internal/textio"
)

type translateFlags struct {
	document stele.Document
	options  stele.Options
	input    inputFlags
	out      string
	threads  int
}

func translateCommand() *cobra.Command {
	var f translateFlags
	cmd := &cobra.Command{
		Use:   "translate MODEL FILE",
		Short: "Translate a document: text, HTML, PO or XLIFF",
		Long: `Translate the text of a document, and leave all else in it as it is. FILE is
plain text, HTML, a gettext PO file, or XLIFF 1.2 or 2.0; - is standard input.

In PO and XLIFF files only empty translations are filled, and each is marked for
review. A malformed file is refused with its line. Text that cannot be translated
is reported and left as it is, and the run then ends with status 65.`,
		Example: `  stele translate de-en index.html --out index.en.html
  stele translate en-de de.po --out de.new.po`,
		Args: arguments("MODEL", "FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(f.read(cmd, args[1]), f.input.apply(&f.options)); err != nil {
				return err
			}
			return withModel(cmd, args[0], func(m *stele.Model) error { return f.run(cmd, m, args[1]) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "`FILE` to write (default: standard output)")
	flags.StringVar((*string)(&f.document.Format), "format", "", "`FORMAT` of the document: text, html, po or xliff (default: by its extension)")
	flags.StringVar(&f.document.Language, "target-language", "", "`CODE` of the target language, for a PO or XLIFF file that names none (default: the model's)")
	flags.StringVar(&f.input.glossary, "glossary", "", "`FILE` of terms that the output must use: a source, a tab and a target on each line")
	addIgnoreLearntFlag(cmd, &f.options)
	addThreadsFlag(cmd, &f.threads)
	addSearchFlags(cmd, &f.options)
	return cmd
}

func (f *translateFlags) read(cmd *cobra.Command, path string) (err error) {
	d, in := &f.document, cmd.InOrStdin()
	d.Name, d.Format = "standard input", cmp.Or(d.Format, stele.FormatOf(path))
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }() // it is only read
		d.Name, in = path, file
	}
	if d.Format == "" {
		return fmt.Errorf("the name of %s does not tell its format: give --format text, html, po or xliff", d.Name)
	}
	d.Content, err = io.ReadAll(io.LimitReader(in, stele.MaxDocument+1))
	return err
}

func (f *translateFlags) run(cmd *cobra.Command, m *stele.Model, path string) error {
	if m.NeedsTrees() {
		return errors.New("the model needs a parse of each sentence, which only 'stele decode' can take")
	}
	if err := prepareFile(f.out, path, f.input.glossary); err != nil {
		return err
	}
	result, err := m.TranslateDocument(cmd.Context(), f.document, f.options, f.threads)
	if err != nil {
		return err
	}
	if f.out == "" {
		_, err = cmd.OutOrStdout().Write(result.Content)
	} else {
		err = textio.WriteBytes(f.out, result.Content)
	}
	if err != nil {
		return err
	}
	return f.report(cmd, m.Languages().Target, result)
}

func (f *translateFlags) report(cmd *cobra.Command, modelLanguage string, result stele.TranslatedDocument) error {
	if result.Language != "" && modelLanguage != "" && langtag.Base(result.Language) != langtag.Base(modelLanguage) {
		note(cmd, "warning: %s is for the language %q, but the model translates into %q", f.document.Name, result.Language, modelLanguage)
	}
	for _, failure := range result.Failures {
		note(cmd, "%v; it is left as it is", failure)
	}
	if format := f.document.Format; format == stele.PO || format == stele.XLIFF {
		note(cmd, "empty translations filled and marked for review: %d", result.Translated)
	}
	if len(result.Failures) > 0 {
		return fmt.Errorf("%w: %d", errCopied, len(result.Failures))
	}
	return nil
}
