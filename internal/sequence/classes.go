package sequence

import (
	"errors"
	"io"

	"github.com/stele-mt/stele/binfmt"
)

func classesFormat() binfmt.Format { return binfmt.Format{Kind: "classes", Version: 1} }

// WriteClasses writes the class of each word, and the class of any other word.
func WriteClasses(out io.Writer, words []string, classOf []int32, unknown int32) error {
	largest := unknown
	for _, class := range classOf {
		largest = max(largest, class)
	}
	file := binfmt.NewWriter(out, classesFormat())
	file.WriteStrings("words", words)
	file.WritePacked("classes", binfmt.Width(int(largest)), func(yield func(uint64) bool) {
		for _, class := range classOf {
			if !yield(uint64(class)) {
				return
			}
		}
		yield(uint64(unknown))
	})
	_, err := file.Finish()
	return err
}

// Classes is a mapped file of word classes, safe for concurrent use. As with any
// binfmt.File, check Err before trusting what was read.
type Classes struct {
	*binfmt.File
	words   *binfmt.Strings
	classes binfmt.Packed // by word, and then that of unknown words
}

// OpenClasses maps the file at path.
func OpenClasses(path string) (*Classes, error) {
	file, err := binfmt.OpenInPlace(path, classesFormat())
	if err != nil {
		return nil, err
	}
	c := &Classes{File: file}
	err = binfmt.Guard(func() error {
		c.words, c.classes = file.Strings("words"), file.Packed("classes")
		return file.Err()
	})
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return c, nil
}

// Of returns the class of a word.
func (c *Classes) Of(word string) int32 {
	id, known := c.words.Find([]byte(word))
	if !known {
		id = int32(c.words.Len())
	}
	return int32(c.classes.Get(uint64(id)))
}
