package emit

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"heddle/internal/driver/host"
)

// manifestName is the file that lists what emit wrote, in the format of sha256sum.
const manifestName = ".heddle-emit"

// tree holds files by their path within a directory.
type tree map[string][]byte

// has reports whether the path is one of the files, or a directory above one.
func (t tree) has(path string) bool {
	for file := range t {
		if within(path, file) {
			return true
		}
	}
	return false
}

func (t tree) write(dir string) error {
	for path, contents := range t {
		path = filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, contents, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// manifest holds the digests of the files that emit wrote, by path.
type manifest map[string]string

func digest(contents []byte) string { return fmt.Sprintf("%x", sha256.Sum256(contents)) }

func readManifest(dir string) manifest {
	written := manifest{}
	text, _ := os.ReadFile(filepath.Join(dir, manifestName)) // Without one, nothing there is emit's.
	for line := range strings.Lines(string(text)) {
		if sum, path, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "  "); ok {
			written[path] = sum
		}
	}
	return written
}

func (m manifest) text() []byte {
	var text []byte
	for _, path := range slices.Sorted(maps.Keys(m)) {
		text = fmt.Appendf(text, "%s  %s\n", m[path], path)
	}
	return text
}

// publish puts the files into dir. It replaces only what emit wrote there and
// nobody has changed since, and touches nothing until every file is ready.
func publish(dir string, files tree, inputs []string) error {
	written := readManifest(dir)
	changed := tree{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		target := filepath.Join(dir, path)
		if slices.ContainsFunc(inputs, func(input string) bool { return host.SameFile(input, target) }) {
			return fmt.Errorf("%s is an input, and would be overwritten: choose another directory", target)
		}
		switch existing, err := os.ReadFile(target); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case bytes.Equal(existing, files[path]):
			continue
		case digest(existing) != written[path]:
			return fmt.Errorf("%s was not written by heddle emit, or was edited since: move it, or choose another directory", target)
		}
		changed[path], written[path] = files[path], digest(files[path])
	}
	changed[manifestName] = written.text()
	return moveIn(filepath.Clean(dir), changed)
}

// moveIn stages the files on dir's file system, then renames them into place: all at once if dir is new.
func moveIn(dir string, files tree) error {
	_, err := os.Stat(dir)
	isNew := errors.Is(err, fs.ErrNotExist)
	parent := dir
	if isNew {
		parent = filepath.Dir(dir)
	}
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	temp, err := os.MkdirTemp(parent, ".heddle-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	staged := filepath.Join(temp, "files") // Unlike temp, it gets the user's usual permissions.
	if err := files.write(staged); err != nil {
		return err
	}
	if isNew {
		return os.Rename(staged, dir)
	}
	for path := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o777); err != nil {
			return err
		}
	}
	for path := range files {
		if err := os.Rename(filepath.Join(staged, path), filepath.Join(dir, path)); err != nil {
			return err
		}
	}
	return nil
}
