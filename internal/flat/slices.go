package flat

// Resized returns n elements with any content, in the storage of s if they fit.
func Resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n)
	}
	return s[:n]
}

// Zeroed is Resized with every element zero.
func Zeroed[T any](s []T, n int) []T { return append(s[:0], make([]T, n)...) }
