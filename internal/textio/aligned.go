package textio

import "fmt"

// ReadAligned returns the lines of each of some files, which must have equally many.
func ReadAligned(paths ...string) ([][]string, error) {
	files := make([][]string, len(paths))
	for i, path := range paths {
		var err error
		if files[i], err = ReadLines(path); err != nil {
			return nil, err
		}
		if err := CheckAligned(paths[0], len(files[0]), path, len(files[i])); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// CheckAligned returns an error, with both counts, unless two texts have equally many lines.
func CheckAligned(name string, lines int, otherName string, otherLines int) error {
	if lines == otherLines {
		return nil
	}
	return fmt.Errorf("%s has %d lines but %s has %d: each needs one line for each sentence", name, lines, otherName, otherLines)
}
