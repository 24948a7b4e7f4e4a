package lm

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/atomicfile"
)

// Use calls use with the model at path, binary or ARPA, and then closes it. An
// ARPA file is first converted, in the folder for temporary files.
func Use(ctx context.Context, path string, use func(*Model) error) error {
	if !binfmt.IsContainer(path) {
		builder, err := ReadARPA(ctx, path)
		if err != nil {
			return err
		}
		file, err := atomicfile.Create(os.TempDir())
		if err == nil {
			defer file.Discard()
			err = builder.Write(file)
		}
		if err != nil {
			return fmt.Errorf("converting %s: %w", path, err)
		}
		path = file.Name()
	}
	model, err := Open(path)
	if err != nil {
		return err
	}
	return errors.Join(binfmt.Guard(func() error { return use(model) }), model.Err(), model.Close())
}
