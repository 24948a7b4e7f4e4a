package binfmt

// Unchecked returns a section of a file from OpenInPlace with no copy and no check,
// for a reader that has called Verify, or calls Bytes for each range that it reads.
// The bytes are read-only and live until the file is closed.
func (s Section) Unchecked() []byte { return s.file.view[s.start : s.start+s.size : s.start+s.size] }

// PreferHugePages suits a file from OpenInPlace that is probed all over.
func (f *File) PreferHugePages() { preferHugePages(f.view) }

// HugeBytes returns zeroed memory for a table that is probed all over.
func HugeBytes(size uint64) []byte {
	data := make([]byte, size)
	if size >= 2<<20 {
		preferHugePages(data)
	}
	return data
}
