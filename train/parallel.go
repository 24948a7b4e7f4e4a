package train

import "errors"

// ErrNotParallel is the cause of the error for a corpus whose two sides do not translate each other.
var ErrNotParallel = errors.New("the pairs do not match")
