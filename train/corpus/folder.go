package corpus

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/langtag"
	"github.com/stele-mt/stele/internal/textio"
)

// Files returns the files that ReadRawFile reads for a path: the path itself, or
// the PO, MO and XLIFF files under a folder. Hidden ones are left out, and so is
// an MO file beside the PO file that it was compiled from.
func Files(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil // whoever opens it reports what is wrong
	}
	var files []string
	found := map[string]bool{}
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch isHidden := name != "." && err == nil && strings.HasPrefix(entry.Name(), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case !isHidden && !entry.IsDir() && catalogFormat(name, nil) != "" && textio.Extension(name) != ".pot":
			file := filepath.Join(path, filepath.FromSlash(name))
			files, found[file] = append(files, file), true
		}
		return nil
	})
	files = slices.DeleteFunc(files, func(file string) bool {
		return catalogFormat(file, nil) == moFormat && found[strings.TrimSuffix(file, filepath.Ext(file))+".po"]
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("the folder %s has no PO, MO or XLIFF file", path)
	}
	return files, err
}

func readFolder(path string, sides Sides) (Raw, error) {
	files, err := Files(path)
	if err != nil {
		return Raw{}, err
	}
	s := newSelection(sides)
	for _, file := range files {
		if err := s.offerFile(file); err != nil {
			return Raw{}, err
		}
	}
	return s.finish(path)
}

func (s *selection) offerFile(path string) error {
	// A system's folder of locales has hundreds of languages, and a fault in another must not stop this one.
	locale, source, target := localeOf(path), s.sides.SourceLanguage, s.sides.TargetLanguage
	if locale != "" && target != "" && !langtag.Matches(target, locale) && !langtag.Matches(source, locale) {
		s.seen[langtag.Canonical(locale)] = true
		return nil
	}
	file, err := textio.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	catalogs, err := readCatalogs(file, path, catalogFormat(path, nil), s.sides.Verbatim)
	s.offer(catalogs)
	return err
}
