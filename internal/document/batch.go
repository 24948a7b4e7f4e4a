package document

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// translatePassages gives each passage its translation or its failure.
func translatePassages(passages []*passage, translate Translator, options *Options) error {
	const batch = 2000 // enough to keep many threads busy, with little in memory
	for some := range slices.Chunk(passages, batch) {
		if err := translateBatch(some, translate, options); err != nil {
			return err
		}
	}
	return nil
}

func translateBatch(passages []*passage, translate Translator, options *Options) error {
	segments := make([][]*segment, len(passages))
	for i, p := range passages {
		segments[i] = p.recalledSegments(options.Recall)
	}
	all := slices.Concat(segments...)
	answers := answers{translate: translate, known: map[string]string{}}
	if !options.TextOnly {
		if err := answers.fetch(all, func(s *segment) { s.translateWhole(answers.ask) }); err != nil {
			return err
		}
		for _, s := range all {
			if !s.done {
				s.translateWhole(answers.get)
			}
		}
	}
	if err := answers.fetch(all, func(s *segment) { _ = s.translateApart(answers.ask) }); err != nil {
		return err
	}
	for i, p := range passages {
		p.finish(segments[i], answers.get)
	}
	return nil
}

// finish translates apart the segments that are not done, and joins them all.
func (p *passage) finish(segments []*segment, translate func(string) string) {
	var out strings.Builder
	for _, s := range segments {
		if !s.done {
			p.failure = s.translateApart(translate)
			if p.failure != nil {
				return
			}
		}
		if s.changed == "" {
			s.changed = joinRaw(s.pieces)
		}
		out.WriteString(s.changed)
	}
	p.translation = out.String()
}

// answers gathers the texts that segments need, so that the Translator gets many at once.
type answers struct {
	translate Translator
	known     map[string]string
	wanted    []string
}

// fetch has the texts translated that try asks for, when it is run on each segment that is not done.
func (a *answers) fetch(segments []*segment, try func(*segment)) error {
	a.wanted = nil
	for _, s := range segments {
		if !s.done {
			try(s)
		}
	}
	if len(a.wanted) == 0 {
		return nil
	}
	translations, err := a.translate(a.wanted)
	if err != nil {
		return err
	}
	if len(translations) != len(a.wanted) {
		return fmt.Errorf("%d segments got %d translations", len(a.wanted), len(translations))
	}
	for i, text := range a.wanted {
		a.known[text] = strings.ToValidUTF8(strings.Trim(translations[i], textio.Blanks), "\uFFFD")
	}
	return nil
}

// ask notes that a text is wanted. It has no translation yet.
func (a *answers) ask(text string) string {
	core := strings.Trim(text, textio.Blanks)
	if _, asked := a.known[core]; !asked {
		a.known[core], a.wanted = "", append(a.wanted, core)
	}
	return ""
}

// get returns the translation of a text, with the text's own blanks around it, or "".
func (a *answers) get(text string) string {
	before, core, after := cutEdges(text, textio.Blanks)
	if a.known[core] == "" {
		return ""
	}
	return before + a.known[core] + after
}
