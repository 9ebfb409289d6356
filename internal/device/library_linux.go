//go:build amd64 || arm64

package device

import (
	"cmp"
	"reflect"

	"github.com/ebitengine/purego"
)

// bind sets each function in a struct to the one that its tag names, in the first of the libraries that loads.
func bind[Functions any](paths ...string) (*Functions, error) {
	var library uintptr
	var failed error
	for _, path := range paths {
		var err error
		if library, err = purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL); err == nil {
			break
		}
		failed = cmp.Or(failed, err)
	}
	if library == 0 {
		return nil, failed
	}
	functions := new(Functions)
	for field, value := range reflect.ValueOf(functions).Elem().Fields() {
		address, err := purego.Dlsym(library, field.Tag.Get("c"))
		if err != nil {
			return nil, err
		}
		purego.RegisterFunc(value.Addr().Interface(), address)
	}
	return functions, nil
}
