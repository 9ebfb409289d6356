package emit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"heddle/internal/annotate"
	"heddle/internal/compile"
	"heddle/internal/driver"
	"heddle/internal/driver/gccargs"
)

// Annotate writes the command line's Fortran into dir with its independent loops marked, and prints the verdict on each loop.
func Annotate(ctx context.Context, session *driver.Session, line gccargs.Line, style annotate.Style, dir string) error {
	if !slices.Contains(annotate.Styles(), style) {
		return fmt.Errorf("--fortran is %q, which is not one of %v", style, annotate.Styles())
	}
	if session.Target != compile.CPU {
		return fmt.Errorf("--fortran writes no kernels, so it cannot be used with --target=%s", session.Target)
	}
	for _, input := range line.Sources() {
		if input.Value == gccargs.Stdin || !input.IsFortran() {
			return fmt.Errorf("--fortran edits source files in Fortran, and %s is not one", input.Value)
		}
	}
	return session.Load(ctx, line, func(sources []*driver.Source) error {
		p, err := newProject(session, line, sources)
		if err != nil {
			return err
		}
		var texts []string
		for _, u := range p.units {
			texts = append(texts, u.text)
		}
		results, flags, err := session.Annotate(ctx, sources, texts, style)
		if err != nil {
			return err
		}
		for i, u := range p.units {
			u.result, p.files[u.path] = &compile.Result{}, []byte(results[i].Text)
		}
		p.moreFlags = append(p.moreFlags, flags...)
		p.files[makefileName] = p.makefile(ctx)
		if err := publish(dir, p.files, p.layout.files); err != nil {
			return err
		}
		return reportMarks(session, results, dir)
	})
}

func reportMarks(session *driver.Session, results []annotate.Result, dir string) error {
	var out strings.Builder
	marked := 0
	for _, result := range results {
		for _, warning := range result.Warnings {
			session.Warn(warning)
		}
		for _, r := range result.Remarks {
			if fmt.Fprintf(&out, "%s: %s\n", r.Place, r.Reason); r.Transformed {
				marked++
			}
		}
	}
	_, err := fmt.Fprintf(session.Streams.Out, "%sloops marked: %d\nbuild with: make -C %s\n", &out, marked, shellQuote(dir))
	return err
}
