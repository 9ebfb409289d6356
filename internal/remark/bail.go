package remark

import (
	"fmt"
	"runtime"
	"strings"

	"heddle/internal/ir"
)

// Bail abandons the work inside the nearest [Catch]. It is for analyses that
// recurse deeply and can meet their reason to stop at any depth.
func Bail(at ir.Span, format string, args ...any) { panic(Refuse(at, format, args...)) }

// Catch runs work and returns the Refusal with which it bailed, or nil. Other panics pass through.
func Catch(work func()) (refusal *Refusal) {
	defer func() {
		if thrown := recover(); thrown != nil {
			var ok bool
			if refusal, ok = thrown.(*Refusal); !ok {
				panic(thrown)
			}
		}
	}()
	work()
	return nil
}

// Fault describes a recovered panic as an internal failure at the given position.
func Fault(at ir.Span, thrown any) error {
	return fmt.Errorf("%s:%d: internal failure: %v%s", at.File, at.Line, thrown, origin())
}

// origin names the function that panicked, for a report to Heddle's authors.
func origin() string {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	where, panicking := "", false
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if inRuntime := strings.HasPrefix(frame.Function, "runtime."); panicking && !inRuntime {
			where = fmt.Sprintf(" (in %s, line %d)", frame.Function, frame.Line)
			panicking = false
		}
		panicking = panicking || frame.Function == "runtime.gopanic"
	}
	return where
}
