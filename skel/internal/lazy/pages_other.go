//go:build !linux

package lazy

import "unsafe"

func preferHugePages(unsafe.Pointer, int) {}
