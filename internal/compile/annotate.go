package compile

import (
	"errors"
	"fmt"
	"slices"

	"heddle/internal/annotate"
	"heddle/internal/front/fortran"
	"heddle/internal/front/fortran/syntax"
	"heddle/internal/isl"
	"heddle/internal/remark"
)

// Annotate marks the independent loops in all the sources of a program.
func Annotate(manuscripts []annotate.Manuscript, style annotate.Style, dialect Dialect, options Options) (_ []annotate.Result, err error) {
	defer recoverInto(&err, manuscripts[0].Name)
	library, err := isl.Load()
	if err != nil {
		return nil, err
	}
	parsed := make([]*syntax.File, len(manuscripts))
	// Any file may hold the call that makes another's dummies overlap, so all must be read.
	unread := func(err error) ([]annotate.Result, error) {
		refusal, ok := errors.AsType[*remark.Refusal](err)
		if !ok {
			return nil, err
		}
		return nil, fmt.Errorf("%s: %w", remark.PlaceOf(refusal.At), refusal)
	}
	for i, m := range manuscripts {
		if parsed[i], err = syntax.Parse(m.Source); err != nil {
			return unread(err)
		}
	}
	program, err := fortran.Read(manuscripts[0].Name, parsed, dialect.Meaning)
	if err != nil {
		return unread(err)
	}
	// The loops will run as they are written, with their induction variables.
	runPasses(program.Unit, slices.DeleteFunc(passes(true), func(p pass) bool { return p.name == substituteInductions }), options)
	program.Finish()
	return annotate.Mark(program, parsed, manuscripts, annotate.Options{
		Style: style, Config: dialect.Meaning, Solver: library, Reassociates: options.Reassociates, Strict: options.Strict,
	})
}
