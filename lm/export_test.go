package lm

// OpenLazily opens a model of any size as Open does a large one.
func OpenLazily(path string) (*Model, error) { return open(path, 0) }
