package driver

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/cache"
)

// cached makes the file at path by calling build, unless an earlier call with the same
// key left its contents in the user's cache. A cache that cannot be used costs only time.
func cached(path string, build func() error, key ...string) error {
	store, id := openCache(), cache.ActionID(sha256.Sum256(fmt.Appendf(nil, "%q", key)))
	if store == nil {
		return build()
	}
	if contents, _, err := store.GetBytes(id); err == nil {
		return os.WriteFile(path, contents, 0o600)
	}
	if err := build(); err != nil {
		return err
	}
	if contents, err := os.ReadFile(path); err == nil && store.PutBytes(id, contents) == nil {
		_ = store.Trim()
	}
	return nil
}

// openCache returns Heddle's folder of the user's cache, or nil.
func openCache() *cache.Cache {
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
