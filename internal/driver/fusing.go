package driver

import (
	"bytes"
	"context"
	"errors"
	"os"
	"regexp"
	"slices"

	"heddle/internal/compile"
	"heddle/internal/driver/ctext"
	"heddle/internal/staging"
)

// gcc 12's vectorizer fuses complex products, also those written in reals, even with contraction off.
// Where it does depends on how it inlines, so any change to the text can show in the results.

var errFused = errors.New("gcc 12 fuses complex products even with contraction off, so a changed file could give other bits; -fno-tree-vectorize prevents that")

// alternating matches the instructions that it then uses, and that nothing else would.
var alternating = regexp.MustCompile(`\tvfm(addsub|subadd)`)

func mayFuseUnasked(source *Source, opts compile.Options) bool {
	// An optimize attribute or pragma may turn the vectorizer back on.
	return !source.macros.IsClang() && source.macros.Version() == 12 && source.macros.Defines("__FMA__") && !opts.Contracts &&
		(gccMayVectorize(source.line) || bytes.Contains(source.Text, []byte("optimize")))
}

// replace puts a transformed output in place of the plain one, unless the host has fused operations in either.
func (b *build) replace(ctx context.Context, plain, transformed string) error {
	if slices.ContainsFunc(b.units, func(u unit) bool { return u.mayFuse }) {
		code, err := b.Host.Disassemble(ctx, targetFlags(b.line), plain, transformed)
		if err != nil {
			return err
		}
		if alternating.Match(code) {
			return errFused
		}
	}
	contents, err := os.ReadFile(transformed)
	if err != nil {
		return err
	}
	return staging.WriteFile(plain, contents)
}

var complexInFortran = regexp.MustCompile(`(?im)^[^!\n]*(complex|cmplx)`)

// complexObstacle refuses a file with complex numbers if the host may fuse them in code that Heddle never sees.
func complexObstacle(source *Source) string {
	if !source.mayFuse || !source.isEmitted() && !source.line.Has("-flto*") {
		return ""
	}
	if source.Fortran != nil && complexInFortran.Match(source.Fortran.Text) {
		return errFused.Error()
	}
	for token := range ctext.Scan(source.markedName(), source.Text) {
		if token.Text == "_Complex" && (!token.System || token.File == source.markedName()) {
			return errFused.Error()
		}
	}
	return ""
}
