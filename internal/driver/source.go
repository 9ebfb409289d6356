package driver

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"heddle/internal/compile"
	"heddle/internal/driver/ctext"
	"heddle/internal/driver/gccargs"
	"heddle/internal/driver/host"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// Source is one input after the host's preprocessor.
type Source struct {
	Input gccargs.Arg
	Text  []byte
	// Unit and Editable are passed on to the compiler: see compile.Options.
	Unit     string
	Editable func(ir.Span) string

	// Fortran is set in place of Text for that language, unless it is Unread.
	Fortran *compile.FortranSource
	unread  *remark.Refusal

	line gccargs.Line
	// freshModules are the directories in which this command has just made modules. Any others of their names are older.
	freshModules []string
	// macros are the host's predefined ones, once the source is translated.
	macros host.Macros
	// mayFuse is set if the host may fuse operations although the flags forbid it.
	mayFuse bool
	// explains is set when the remarks will be read.
	explains bool
	// requests are the pragmas that have been taken out of Text, and ignored says which of them make no sense.
	requests []*ir.Request
	ignored  []string
}

// preprocess runs the host's preprocessor on an input, unless that has been done.
func (s *Session) preprocess(ctx context.Context, line gccargs.Line, input gccargs.Arg) (*Source, error) {
	source := &Source{Input: input, line: line}
	if input.IsFortran() {
		return source, s.readFortran(ctx, source)
	}
	var err error
	if input.SourceLanguage() == gccargs.LanguagePreprocessed {
		source.Text, err = s.read(input.Value)
	} else {
		source.Text, err = s.Host.Output(ctx, s.stdin, sourceArgs(line, input, "-w", "-E")...)
	}
	source.Text, source.requests, source.ignored = TakeRequests(input.Value, source.Text)
	return source, err
}

// Translate runs the compiler proper on a source.
func (s *Session) Translate(ctx context.Context, source *Source) (*compile.Result, error) {
	if !source.Input.IsFortran() && !mayLoop(source.Text) {
		return &compile.Result{}, nil
	}
	macros, err := s.Host.Macros(ctx, source.line.CompileFlags())
	if err != nil {
		return nil, err
	}
	source.macros = macros
	opts := optionsFor(source.line, macros)
	source.mayFuse = mayFuseUnasked(source, opts)
	opts.Strict, opts.Favoured, opts.Unit, opts.Editable = s.Strict, s.Favoured, source.Unit, source.Editable
	opts.Target, opts.Requests, opts.Tuning = s.Target, source.requests, s.Tuning
	callsMPI := s.Target.HasRanks() && source.UsesMPI()
	if callsMPI {
		opts.Target = compile.CPU
	}
	// Emitted sources are a start for the user's own build, which may grow.
	opts.WholeProgram = !source.isEmitted() && linksAlone(source.line)
	if opts.Explains = source.explains; opts.Explains && !source.Input.IsFortran() {
		opts.Loops = loopsOf(source)
	}
	opts.SwitchedOff = func(number int, name string) string {
		if s.Selects == nil || s.Selects(RegionID{source.Input.Value, number, name}) {
			return ""
		}
		return fmt.Sprintf("%s switches off its region, number %d (`%s`)", SelectionVariable, number, name)
	}
	obstacle := cmp.Or(source.line.Obstacle(), targetObstacle(macros), complexObstacle(source))
	if obstacle != "" {
		// The compiler is still needed to list the loops.
		opts.Strict, opts.Editable = false, func(ir.Span) string { return obstacle }
	}
	result, err := start(func() (*compile.Result, error) {
		if source.Input.IsFortran() {
			return s.translateFortran(ctx, source, opts)
		}
		return compile.C(source.Input.Value, withoutDefinitions(source.Text), opts)
	}).wait(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Input.Value, err)
	}
	if opts.Target.HasRanks() {
		result.Warnings = append(result.Warnings, source.ignored...)
	}
	if callsMPI {
		result.Warnings = append(result.Warnings, source.Input.Value+callsMPIWarning)
	}
	if obstacle == "" {
		return result, nil
	}
	refused := &compile.Result{}
	for _, r := range result.Remarks {
		refused.Remarks = append(refused.Remarks,
			remark.Remark{Place: r.Place, Work: r.Work, Function: r.Function, Reason: "compiled unchanged: " + obstacle})
	}
	return refused, nil
}

// mayLoop reports whether preprocessed text has a loop keyword outside the system's headers.
func mayLoop(text []byte) bool {
	for token := range ctext.Scan("", text) {
		switch token.Text {
		case "for", "while", "do", "goto":
			if !token.System {
				return true
			}
		}
	}
	return false
}

// withoutDefinitions blanks the macro definitions that gcc leaves in its output
// under -g3, so that they are not expanded twice. Offsets stay as they are.
func withoutDefinitions(text []byte) []byte {
	if !bytes.Contains(text, []byte("\n#define ")) {
		return text
	}
	blanked := bytes.Clone(text)
	for token := range ctext.Scan("", text) {
		if name := token.DirectiveName(); name == "define" || name == "undef" {
			copy(blanked[token.Start:], bytes.Repeat([]byte{' '}, len(token.Text)))
		}
	}
	return blanked
}

// Outline returns that of a source in Fortran.
func (s *Source) Outline() (compile.FortranOutline, error) {
	if s.unread != nil {
		return compile.FortranOutline{}, fmt.Errorf("%s: %w", remark.PlaceOf(s.unread.At), s.unread)
	}
	return compile.OutlineFortran(s.Fortran), nil
}

// isEmitted reports whether others will build the result, so that Heddle sees neither the object nor the link.
func (s *Source) isEmitted() bool { return s.Editable != nil }
