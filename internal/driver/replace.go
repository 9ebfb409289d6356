package driver

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// replaceFile atomically gives an existing file the contents of another, and keeps its mode.
func replaceFile(path, from string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	contents, err := os.Open(from)
	if err != nil {
		return err
	}
	defer contents.Close()
	// A rename is atomic only within one file system.
	staged, err := os.CreateTemp(filepath.Dir(path), ".heddle-")
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	_, err = io.Copy(staged, contents)
	if err := errors.Join(err, staged.Chmod(info.Mode()), staged.Close()); err != nil {
		return err
	}
	return os.Rename(staged.Name(), path)
}
