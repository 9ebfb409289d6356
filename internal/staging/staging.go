// Package staging writes files whole or not at all.
package staging

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// WriteFile writes one. A file that is there already keeps its mode.
func WriteFile(path string, contents []byte) error {
	var files Files
	defer files.Discard()
	if _, err := files.Add(path, contents); err != nil {
		return err
	}
	return files.Publish()
}

// Files are written beside their places, since a rename is atomic only within one file system, until all are ready.
type Files []file

type file struct {
	path, staged string
	contents     []byte
	// direct is set for a device or a pipe, which is written and not replaced.
	direct bool
}

// Add writes the contents under another name, and returns that.
func (files *Files) Add(path string, contents []byte) (string, error) {
	f, dir, mode := file{path: path, contents: contents}, "", os.FileMode(0o666)
	info, err := os.Stat(path)
	exists := err == nil
	if exists && info.IsDir() {
		return "", fmt.Errorf("%s is a directory", path)
	}
	if f.direct = exists && !info.Mode().IsRegular(); !f.direct {
		if target, err := filepath.EvalSymlinks(path); exists && err == nil {
			f.path, mode = target, info.Mode()
		}
		dir = filepath.Dir(f.path)
	}
	f.staged = filepath.Join(cmp.Or(dir, os.TempDir()), ".heddle-"+rand.Text())
	*files = append(*files, f)
	if err = os.WriteFile(f.staged, contents, mode); err == nil && exists {
		err = os.Chmod(f.staged, mode) // The umask may have narrowed it.
	}
	if err != nil {
		return "", fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return f.staged, nil
}

// Publish puts them all in their places.
func (files *Files) Publish() (err error) {
	for _, f := range *files {
		if f.direct {
			err = errors.Join(err, os.WriteFile(f.path, f.contents, 0o666))
		} else {
			err = errors.Join(err, os.Rename(f.staged, f.path))
		}
	}
	return err
}

// Discard removes what has not been published.
func (files *Files) Discard() {
	for _, f := range *files {
		os.Remove(f.staged)
	}
}
