package cache

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func expect(t *testing.T, key []string, computed, want string) {
	t.Helper()
	got, err := Bytes(key, func() ([]byte, error) { return []byte(computed), nil })
	if err != nil || string(got) != want {
		t.Errorf("%q gives %q and %v, want %q", key, got, err, want)
	}
}

func TestKeysKeepTheirWordsApart(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	expect(t, []string{"a", "b"}, "first", "first")
	expect(t, []string{"a", "b"}, "second", "first")
	expect(t, []string{"a b"}, "third", "third")
}

func TestFailuresAreNotKept(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	failure := errors.New("interrupted")
	if _, err := Bytes(nil, func() ([]byte, error) { return []byte("part"), failure }); !errors.Is(err, failure) {
		t.Errorf("the error is %v, want %v", err, failure)
	}
	expect(t, nil, "whole", "whole")
}

func TestDamagedEntriesAreComputedAgain(t *testing.T) {
	root := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", root)
	expect(t, nil, "first", "first")
	entries, _ := filepath.Glob(filepath.Join(root, "heddle", "*", "*-d"))
	for _, entry := range entries {
		if err := os.WriteFile(entry, []byte("wrong"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, nil, "second", "second")
}
