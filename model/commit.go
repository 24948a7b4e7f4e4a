package model

// This file makes a draft the folder's model, in one step and without losing
// what the user did to the previous one.
//
// Renaming model.toml is the step that changes the model. That file names a
// staged copy of the weights, which counts until it is renamed in its turn. The
// copy's name is a hash of the configuration and the weights, and stays in
// model.toml, so it also tells later whether either was changed since.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/internal/atomicfile"
)

// Commit makes the folder hold the given model, and removes the binary files
// that neither config nor keep names. If the previous model was tuned or edited,
// its weights and model.toml stay beside the new ones.
func (d *Draft) Commit(config Config, weights Weights, keep ...string) error {
	config, err := withFormat(config, weights.Text())
	if err != nil {
		return err
	}
	text, err := config.text()
	if err != nil {
		return err
	}
	news, err := d.keepEdits(config)
	if err != nil {
		return err
	}
	staged := config.Format.StagedWeights
	if err := d.AddNamed(staged, content(weights.Text())); err != nil {
		return err
	}
	atomicfile.SyncFolder(d.Dir)
	if err := d.AddNamed(ConfigFile, content(text)); err != nil {
		return err
	}
	d.added, d.created = nil, false
	if news != "" && d.Note != nil {
		d.Note(news)
	}
	if err := d.unstage(config); err != nil {
		return err
	}
	return d.removeAllBut(append(config.Files(), keep...))
}

// withFormat names the staged weights by the whole model. If the weights alone
// named them, a previous model that began with the same ones would take them back.
func withFormat(config Config, weights []byte) (Config, error) {
	config.Format = Format{Version: Version}
	text, err := config.text()
	config.Format.StagedWeights = FileName("weights", xxhash.Sum64(append(text, weights...)))
	return config, cmp.Or(err, config.validate())
}

// Stamp returns the Format that Commit gives a model. Tuning and editing leave
// it as it is, so a model with this Format began as the given one.
func Stamp(config Config, weights Weights) (Format, error) {
	config, err := withFormat(config, weights.Text())
	return config.Format, err
}

// unstage renames the staged weights, unless that is done.
func (d *Draft) unstage(config Config) error {
	err := os.Rename(filepath.Join(d.Dir, config.Format.StagedWeights), filepath.Join(d.Dir, WeightsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// keepEdits copies the previous model's two text files if they hold anything
// that neither its own commit wrote nor the next one will. It returns what to tell the user.
func (d *Draft) keepEdits(next Config) (news string, err error) {
	previous, configErr := readConfig(filepath.Join(d.Dir, ConfigFile))
	if configErr == nil {
		if err := d.unstage(previous); err != nil {
			return "", err
		}
	}
	files, err := readTextFiles(d.Dir)
	if err != nil || files.weights == nil {
		return "", err
	}
	if now, err := withFormat(previous, files.weights); configErr == nil && err == nil {
		if now.Format == previous.Format || now.Format == next.Format {
			return "", nil
		}
	}
	weights, err := d.keep(WeightsFile, files.weights)
	if err != nil {
		return "", err
	}
	config, err := d.keep(ConfigFile, files.config)
	return fmt.Sprintf("the previous model had been tuned or edited: its weights are kept as %s, and its settings as %s", weights, config), err
}

// keep writes data under the first free name such as weights.kept-1, unless one such file has it already.
func (d *Draft) keep(name string, data []byte) (path string, err error) {
	for number := 1; ; number++ {
		kept := fmt.Sprint(name, keptInfix, number)
		path = filepath.Join(d.Dir, kept)
		earlier, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, d.AddNamed(kept, content(data))
		}
		if err != nil || bytes.Equal(earlier, data) {
			return path, err
		}
	}
}

// textFiles holds the bytes of the files that people edit. A missing one is nil.
type textFiles struct{ config, weights []byte }

func readTextFiles(dir string) (textFiles, error) {
	config, configErr := os.ReadFile(filepath.Join(dir, ConfigFile))
	weights, weightsErr := os.ReadFile(filepath.Join(dir, WeightsFile))
	for _, err := range []error{configErr, weightsErr} {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return textFiles{}, err
		}
	}
	return textFiles{config, weights}, nil
}

func (d *Draft) removeAllBut(keep []string) error {
	atomicfile.SyncFolder(d.Dir)
	entries, err := os.ReadDir(d.Dir)
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(d.Dir, name)
		if IsFileName(name) && !slices.Contains(keep, name) || isTemporary(name) && !atomicfile.InUse(path) {
			// Windows refuses while a decoder maps the file; the next commit tries again.
			_ = os.Remove(path)
		}
	}
	return err
}
