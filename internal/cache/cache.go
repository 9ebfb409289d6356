// Package cache keeps results in Heddle's folder of the user's cache. A cache that cannot be used costs only time.
package cache

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/cache"
)

// Bytes returns what an earlier call with the same key left in the cache, or else the result of compute.
func Bytes(key []string, compute func() ([]byte, error)) ([]byte, error) {
	store, id := open(), cache.ActionID(sha256.Sum256(fmt.Appendf(nil, "%q", key)))
	if store == nil {
		return compute()
	}
	if contents, _, err := store.GetBytes(id); err == nil {
		return contents, nil
	}
	contents, err := compute()
	if err == nil && store.PutBytes(id, contents) == nil {
		_ = store.Trim()
	}
	return contents, err
}

// File is Bytes for a result that build writes to path.
func File(key []string, path string, build func() error) error {
	contents, err := Bytes(key, func() ([]byte, error) {
		if err := build(); err != nil {
			return nil, err
		}
		return os.ReadFile(path)
	})
	if err != nil {
		return err
	}
	return os.WriteFile(path, contents, 0o600)
}

// open returns the cache, or nil.
func open() *cache.Cache {
	root, err := os.UserCacheDir()
	if err != nil {
		return nil
	}
	dir := filepath.Join(root, "heddle")
	if os.MkdirAll(dir, 0o700) != nil {
		return nil
	}
	store, _ := cache.Open(dir)
	return store
}
