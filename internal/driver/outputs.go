package driver

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"heddle/internal/ad"
	"heddle/internal/driver/gccargs"
	"heddle/internal/driver/host"
)

// checkOutputs fails if writing the derivation's files could lose the user's work.
func (d Derivation) checkOutputs(inputs []string, isFortran bool) error {
	outputs := []string{d.Output, d.Test, d.Page}
	for i, output := range outputs {
		if output == "" {
			continue
		}
		if output == "-" {
			return errors.New("derivatives cannot go to standard output: name a file")
		}
		if slices.ContainsFunc(inputs, func(input string) bool { return host.SameFile(input, output) }) {
			return fmt.Errorf("%s is a source, and would be overwritten: choose another name", output)
		}
		if slices.ContainsFunc(outputs[:i], func(other string) bool {
			return filepath.Clean(other) == filepath.Clean(output) || host.SameFile(other, output)
		}) {
			return fmt.Errorf("%s is named for two outputs", output)
		}
	}
	if named := (gccargs.Arg{Role: gccargs.Input, Value: d.Output}); named.SourceLanguage() != "" && named.IsFortran() != isFortran {
		return fmt.Errorf("%s has a name for another language: a derivative is in that of its sources", d.Output)
	}
	if text := existing(d.Output); len(text) > 0 && !ad.IsDerivative(text) {
		return fmt.Errorf("%s was not written by heddle ad: remove it, or choose another name", d.Output)
	}
	if text := existing(d.Test); len(text) > 0 && !isSealed(text) {
		return fmt.Errorf("%s was not written by heddle ad, or was edited since: remove it, or choose another name", d.Test)
	}
	return checkPage(d.Page, inputs)
}

// existing returns the contents of a regular file, or nil.
func existing(path string) []byte {
	text, _ := readRegular(path) // Writing will say what is wrong.
	return text
}

// sealed ends a file that is there to be edited with its digest.
func sealed(text []byte) []byte {
	return fmt.Appendf(slices.Clip(text), "\n/* heddle ad replaces this file only while it is unchanged: %.8x */\n", sha256.Sum256(text))
}

func isSealed(text []byte) bool {
	return bytes.Equal(text, sealed(text[:max(len(text)-len(sealed(nil)), 0)]))
}

// checkPage refuses a path for HTML that is one of the inputs, or is named as a source is.
func checkPage(path string, inputs []string) error {
	isRead := slices.ContainsFunc(inputs, func(name string) bool { return host.SameFile(name, path) })
	if isRead || filepath.Ext(path) == ".h" || gccargs.IsDatabase(path) || (gccargs.Arg{Role: gccargs.Input, Value: path}).SourceLanguage() != "" {
		return fmt.Errorf("the page would take the place of the source or input %s: give --html a name such as loops.html", path)
	}
	return nil
}
