package model

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/stele-mt/stele/internal/textio"
)

// The two files of a model that people edit.
const (
	ConfigFile  = "model.toml"
	WeightsFile = "weights"
)

// Read reads the model in dir and hands it to open, which opens the files that
// it needs. If the model is replaced meanwhile, Read tries again, and calls
// open again if it has to.
func Read(dir string, open func(Config, Weights) error) error {
	path := filepath.Join(dir, ConfigFile)
	for {
		before, err := os.Stat(path)
		if err != nil {
			return fmt.Errorf("%s is not a model: %w", dir, whyNoModel(dir, err))
		}
		replaced := func() bool {
			now, err := os.Stat(path)
			return err == nil && (!os.SameFile(before, now) || !before.ModTime().Equal(now.ModTime()))
		}
		config, weights, err := readText(dir)
		if replaced() {
			continue
		}
		if err == nil {
			err = open(config, weights)
		}
		if err == nil || !replaced() {
			return err
		}
	}
}

// whyNoModel explains the error of looking for the configuration in dir.
func whyNoModel(dir string, err error) error {
	info, dirErr := os.Stat(dir)
	_, workErr := os.Stat(filepath.Join(dir, WorkDir))
	switch {
	case errors.Is(dirErr, fs.ErrNotExist):
		return errors.New("there is no such folder")
	case dirErr == nil && !info.IsDir():
		return errors.New("it is a file, and a model is the folder that stele train, compile or import makes")
	case errors.Is(err, fs.ErrNotExist) && workErr == nil:
		return errors.New("it has stages but no " + ConfigFile + ", as when training has not finished")
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("it has no " + ConfigFile)
	}
	return err
}

func readText(dir string) (Config, Weights, error) {
	config, err := readConfig(filepath.Join(dir, ConfigFile))
	if err != nil {
		return config, nil, err
	}
	weights, err := ReadWeights(filepath.Join(dir, config.Format.StagedWeights))
	if errors.Is(err, fs.ErrNotExist) {
		weights, err = ReadWeights(filepath.Join(dir, WeightsFile))
	}
	return config, weights, err
}

func readConfig(path string) (Config, error) {
	var config Config
	err := ReadTOML(path, &config)
	if version := config.Format.Version; version < 0 || version > Version {
		return config, fmt.Errorf("%s: format version %d is not supported: this release reads versions 1 to %d", path, version, Version)
	}
	if err != nil {
		return config, err
	}
	if err := config.validate(); err != nil {
		return config, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

// ReadTOML reads the file at path into value. A key that value has no field for
// is an error, which like any other names its line.
func ReadTOML[T any](path string, value *T) error {
	file, err := textio.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	err = toml.NewDecoder(file).DisallowUnknownFields().Decode(value)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := unknown.Errors[0].Key()
		return &textio.Error{File: path, Line: line, Cause: fmt.Errorf("the setting %q is not supported", key[len(key)-1])}
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		// The library's words for a value of the wrong type are those of the Go struct.
		if _, goType, ok := strings.Cut(err.Error(), " of type "); ok && len(malformed.Key()) > 0 {
			err = fmt.Errorf("%s must be %s", strings.Join(malformed.Key(), "."), describeType(goType))
		}
		return &textio.Error{File: path, Line: line, Cause: err}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func describeType(goType string) string {
	switch goType = strings.TrimPrefix(goType, "*"); {
	case strings.HasPrefix(goType, "[]"):
		return "a list, in square brackets"
	case goType == "bool":
		return "true or false"
	case goType == "string":
		return "text, in quotes"
	case strings.HasPrefix(goType, "int"), strings.HasPrefix(goType, "uint"):
		return "a whole number"
	case strings.HasPrefix(goType, "float"):
		return "a number"
	}
	return "another kind of value"
}

func (c *Config) text() ([]byte, error) {
	var text bytes.Buffer
	err := toml.NewEncoder(&text).Encode(c)
	return text.Bytes(), err
}
