package driver

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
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

// WriteFile writes one whole or not at all.
func WriteFile(path string, contents []byte) error {
	var files stagedFiles
	defer files.discard()
	if _, err := files.add(path, contents); err != nil {
		return err
	}
	return files.publish()
}

// stagedFiles holds files that are written beside their places, until all are ready.
type stagedFiles []stagedFile

type stagedFile struct {
	path, staged string
	contents     []byte
	// direct is set for a device or a pipe, which is written and not replaced.
	direct bool
}

// add writes the contents under another name, and returns that.
func (files *stagedFiles) add(path string, contents []byte) (string, error) {
	file, dir := stagedFile{path: path, contents: contents}, ""
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return "", fmt.Errorf("%s is a directory", path)
	} else if file.direct = err == nil && !info.Mode().IsRegular(); !file.direct {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			file.path = target
		}
		dir = filepath.Dir(file.path)
	}
	file.staged = filepath.Join(cmp.Or(dir, os.TempDir()), ".heddle-"+rand.Text())
	*files = append(*files, file)
	if err := os.WriteFile(file.staged, contents, 0o666); err != nil {
		return "", fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return file.staged, nil
}

func (files *stagedFiles) publish() (err error) {
	for _, file := range *files {
		if file.direct {
			err = errors.Join(err, os.WriteFile(file.path, file.contents, 0o666))
		} else {
			err = errors.Join(err, os.Rename(file.staged, file.path))
		}
	}
	return err
}

func (files *stagedFiles) discard() {
	for _, file := range *files {
		os.Remove(file.staged)
	}
}
