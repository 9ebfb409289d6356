// Package runtime holds the C that generated kernels are linked with.
package runtime

import (
	_ "embed"
	"regexp"
	"slices"
)

// The names under which the runtime's files are written.
const (
	HeaderName = "heddle_runtime.h"
	SourceName = "heddle_runtime.c"
)

// Header is the text of the file [HeaderName].
//
//go:embed c/heddle_runtime.h
var Header string

// Source is the text of the file [SourceName].
//
//go:embed c/heddle_runtime.c
var Source string

// Symbols returns the external symbols that [Source] defines.
func Symbols() []string {
	declaration := regexp.MustCompile(`(?m)^HEDDLE_API [^(;]*?(\w+)[(;]`)
	var symbols []string
	for _, match := range declaration.FindAllStringSubmatch(Header, -1) {
		symbols = append(symbols, match[1])
	}
	slices.Sort(symbols)
	return symbols
}
