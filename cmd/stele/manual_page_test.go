package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

const repository = "../.."

// page is a Markdown file of the manual.
type page struct {
	name   string // its path in the repository
	prose  string // all but its blocks
	blocks []block
}

// block is a fenced block.
type block struct {
	language, text string
	line           int
	notRun         bool // it follows a comment <!-- not run: REASON -->
}

func manualPages(t *testing.T) []page {
	t.Helper()
	paths, err := filepath.Glob(repository + "/docs/*.md")
	check.OK(t, err)
	pages := []page{readPage(t, "README.md")}
	for _, path := range paths {
		pages = append(pages, readPage(t, "docs/"+filepath.Base(path)))
	}
	return pages
}

func readPage(t *testing.T, name string) page {
	t.Helper()
	p, previous := page{name: name}, ""
	var open *block
	for i, line := range strings.Split(readFile(t, filepath.Join(repository, name)), "\n") {
		language, isFence := strings.CutPrefix(line, "```")
		switch {
		case isFence && open == nil:
			open = &block{language: language, line: i + 1, notRun: strings.HasPrefix(previous, "<!-- not run: ")}
		case isFence:
			p.blocks, open = append(p.blocks, *open), nil
		case open != nil:
			open.text += line + "\n"
		case previous == "" && strings.HasPrefix(line, "    "), strings.Contains(line, "```"):
			t.Errorf("%s:%d: an indented block would not be tested; put it between ```sh or ```text and ```", name, i+1)
		default:
			p.prose += line + "\n"
		}
		previous = line
	}
	if open != nil {
		t.Errorf("%s:%d: the block does not end", name, open.line)
	}
	return p
}

// anchors returns the fragments that name the page's headings.
func (p page) anchors() (anchors []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, title := range matches(`(?m)^#+ (.*)$`, p.prose) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title), ""), " ", "-"))
	}
	return anchors
}

// matches returns the first group of each match.
func matches(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check.OK(t, err)
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}
