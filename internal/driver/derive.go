package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"heddle/internal/ad"
	"heddle/internal/compile"
	"heddle/internal/driver/gccargs"
	"heddle/internal/driver/host"
	"heddle/internal/print/fortran"
	"heddle/internal/remark"
	"heddle/internal/staging"
)

// Derivation says what to differentiate, and where to write it. Test and Page may be empty.
type Derivation struct {
	ad.Request
	Output, Test, Page string
}

// Derive writes the derivatives of the command line's sources: all the files asked for, or none.
func (s *Session) Derive(ctx context.Context, line gccargs.Line, d Derivation) error {
	return s.Load(ctx, line, func(sources []*Source) error { return s.derive(ctx, sources, d) })
}

func (s *Session) derive(ctx context.Context, sources []*Source, d Derivation) error {
	// The output may include any source, and so needs the headers of all.
	line := sources[0].line
	for _, source := range sources[1:] {
		line = slices.Concat(source.Input.Own.Only(gccargs.Preprocess), line)
	}
	macros, err := s.Host.Macros(ctx, line.CompileFlags())
	if err != nil {
		return err
	}
	texts, read, err := s.withDirectives(ctx, sources)
	if err != nil {
		return err
	}
	var dialect compile.Dialect
	if s.IsFortran {
		if dialect, err = s.prepareFortran(ctx, sources, &d); err != nil {
			return s.showRefusal(err, remark.NewSources(s.readMarked))
		}
	}
	options := optionsFor(line, macros)
	options.Strict, d.Views = s.Strict, d.Page != ""
	shown := remark.NewSources(s.readMarked)
	var files staging.Files
	defer files.Discard()
	write := func(path string, request ad.Request) (*ad.Result, error) {
		request.IncludeAs = func(source string) string { return relativeTo(path, source) }
		result, err := start(func() (*ad.Result, error) { return compile.Derivatives(texts, options, dialect, request) }).wait(ctx)
		if err != nil {
			return nil, s.showRefusal(err, shown)
		}
		text := []byte(result.Text)
		if request.Test {
			text = sealed(text)
		}
		staged, err := files.Add(path, text)
		if err != nil {
			return nil, err
		}
		return result, s.checkCompiles(ctx, line, staged, path, len(result.Replaces) > 0)
	}
	result, err := write(d.Output, d.Request)
	if err != nil {
		return err
	}
	if d.Request.Test, d.Views = true, false; d.Test != "" {
		if _, err := write(d.Test, d.Request); err != nil {
			return err
		}
	}
	if d.Page != "" {
		var page bytes.Buffer
		if err := remark.WriteDerivativesHTML(&page, strings.Join(line.Only(gccargs.Input).Words(), ", "), result.Derivatives, result.Notes, shown); err != nil {
			return err
		}
		if _, err := files.Add(d.Page, page.Bytes()); err != nil {
			return err
		}
	}
	if err := d.checkOutputs(read, s.IsFortran); err != nil {
		return err
	}
	return errors.Join(remark.WriteText(s.Streams.Err, result.Notes, shown), files.Publish())
}

// prepareFortran fits a request to that language.
func (s *Session) prepareFortran(ctx context.Context, sources []*Source, d *Derivation) (compile.Dialect, error) {
	dialect, output := s.dialectOf(ctx, sources[0]), gccargs.Arg{Role: gccargs.Input, Value: d.Output}
	for _, source := range sources {
		if source.unread != nil {
			return dialect, source.unread
		}
		if source.Fortran == nil {
			return dialect, fmt.Errorf("%s is in C, and another source is in Fortran: name the files of one language", source.Input.Value)
		}
	}
	if d.Test != "" || d.Rules != nil {
		return dialect, errors.New("--test and --rule are for C only")
	}
	dialect.Preprocess = func(text string) ([]byte, error) {
		return s.Host.Output(ctx, []byte(text), "-w", "-E", "-x", gccargs.LanguageC, gccargs.Stdin)
	}
	d.Fortran = &fortran.Program{Layout: fortran.Layout{Fixed: sources[0].line.IsFixedForm(output)}}
	for i, head := range d.Heads {
		lower := func(names []string) []string { return strings.Fields(strings.ToLower(strings.Join(names, " "))) }
		d.Heads[i] = ad.HeadText{Function: strings.ToLower(head.Function), Outputs: lower(head.Outputs), Inputs: lower(head.Inputs), Listed: head.Listed}
	}
	return dialect, nil
}

// withDirectives returns the preprocessed sources, with their comments if any speaks to the differentiator, and all the files that were read.
func (s *Session) withDirectives(ctx context.Context, sources []*Source) (texts []compile.Source, read []string, err error) {
	for _, source := range sources {
		own := append(source.Headers(), source.markedName())
		text := source.Text
		if source.Input.SourceLanguage() == gccargs.LanguageC && slices.ContainsFunc(own, func(name string) bool {
			contents, _ := s.readMarked(name) // The host has just read it.
			return bytes.Contains(contents, []byte("$AD"))
		}) {
			if text, err = s.Host.Output(ctx, s.stdin, sourceArgs(source.line, source.Input, "-w", "-E", "-C")...); err != nil {
				return nil, nil, err
			}
		}
		texts, read = append(texts, compile.Source{Name: source.markedName(), Text: withoutDefinitions(text), Fortran: source.Fortran}), append(read, own...)
	}
	return texts, read, nil
}

// relativeTo returns the name by which one file includes another.
func relativeTo(includer, path string) string {
	relative, _ := filepath.Rel(gccargs.Identity(filepath.Dir(includer)), filepath.Join(gccargs.Identity(filepath.Dir(path)), filepath.Base(path)))
	return relative
}

// showRefusal prints a refusal as a compiler's error, with its line.
func (s *Session) showRefusal(err error, sources *remark.Sources) error {
	refusal, ok := errors.AsType[*remark.Refusal](err)
	if !ok {
		return err
	}
	r := remark.Remark{Place: remark.PlaceOf(refusal.At), Severity: remark.Error, Reason: refusal.Reason}
	if refusal.Help != "" {
		r.Notes = []string{refusal.Help}
	}
	return errors.Join(remark.WriteText(s.Streams.Err, []remark.Remark{r}, sources), &host.ExitError{Status: 1})
}

func (s *Session) checkCompiles(ctx context.Context, line gccargs.Line, path, name string, includesSource bool) error {
	flags := line.CompileFlags()
	if includesSource {
		flags = line.SourceFlags()
	}
	var err error
	if s.IsFortran {
		err = s.checkFortran(ctx, line, slices.Concat(line.SourceFlags(), fortranFlags(line, gccargs.Arg{Value: name}), SeamFlags(line),
			[]string{"-w", "-nocpp", "-fsyntax-only", "-x", gccargs.LanguageFortran, path}))
	} else {
		_, err = s.Host.Output(ctx, nil, append(flags, "-std=gnu11", "-Wno-error", "-Werror=implicit-function-declaration", "-fsyntax-only", "-x", "c", path)...)
	}
	if rejected, ok := errors.AsType[*host.ToolError](err); ok {
		return fmt.Errorf("the derivative does not compile, so nothing is written. If its sources have private names that clash, rename one; otherwise Heddle is at fault:\n%s",
			strings.ReplaceAll(rejected.Messages, path, name))
	}
	return err
}
