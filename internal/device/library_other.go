//go:build !linux || !(amd64 || arm64)

package device

import "errors"

func bind[Functions any](...string) (*Functions, error) {
	return nil, errors.New("drivers are loaded only on Linux, on x86-64 and arm64")
}
