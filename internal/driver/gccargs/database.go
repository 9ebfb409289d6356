package gccargs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// entry is one command of a compile_commands.json.
type entry struct {
	Directory, File, Command string
	Arguments                []string
}

// IsDatabase reports whether an input is a compile_commands.json.
func IsDatabase(path string) bool { return filepath.Ext(path) == ".json" }

// For returns the line under which one of its inputs is compiled. The line's flags come last, and so win.
func (l Line) For(input Arg) Line { return slices.Concat(input.Own, l) }

// After returns the line with some flags ahead of all that it has, those from a database included.
func (l Line) After(flags Line) Line {
	if !slices.ContainsFunc(l, func(a Arg) bool { return a.Own != nil }) {
		return slices.Concat(flags, l)
	}
	l = slices.Clone(l)
	for i := range l {
		if l[i].Own != nil {
			l[i].Own = slices.Concat(flags, l[i].Own)
		}
	}
	return l
}

// WithDatabase puts the sources that a compile_commands.json among the inputs lists in its place, each with its own flags.
// If the line has sources already, they only get their flags from it.
func (l Line) WithDatabase() (Line, error) {
	at := slices.IndexFunc(l, func(a Arg) bool { return a.Role == Input && IsDatabase(a.Value) })
	if at < 0 {
		return l, nil
	}
	path, rest := l[at].Value, slices.Delete(slices.Clone(l), at, at+1)
	listed, err := readDatabase(path)
	if err != nil {
		return nil, err
	} else if len(rest.Sources()) == 0 {
		return append(rest, listed...), nil
	}
	for i, arg := range rest {
		if arg.SourceLanguage() == "" {
			continue
		}
		found := slices.IndexFunc(listed, func(source Arg) bool { return Identity(source.Value) == Identity(arg.Value) })
		if found < 0 {
			return nil, fmt.Errorf("%s has no command for %s", path, arg.Value)
		}
		rest[i] = listed[found]
	}
	return rest, nil
}

// readDatabase returns the sources in C and Fortran. One that is built twice has the flags of its first command.
func readDatabase(path string) (sources Line, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var entries []entry
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &entries); err != nil {
		fault := ""
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			fault = fmt.Sprintf(": line %d: %v", 1+bytes.Count(text[:min(syntax.Offset, int64(len(text)))], []byte("\n")), err)
		}
		return nil, fmt.Errorf("%s is not a list of compile commands%s", path, fault)
	}
	seen := map[string]bool{}
	for i, e := range entries {
		if e.Arguments == nil {
			e.Arguments = Split(e.Command)
		}
		if e.File == "" || len(e.Arguments) == 0 {
			return nil, fmt.Errorf("entry %d of %s lacks a file or a command", i+1, path)
		}
		e.Directory = resolved(filepath.Dir(path), e.Directory)
		if source := e.source(); source.SourceLanguage() != "" && !seen[Identity(source.Value)] {
			sources, seen[Identity(source.Value)] = append(sources, source), true
		}
	}
	if len(sources) == 0 {
		return nil, fmt.Errorf("%s lists no source in C or Fortran", path)
	}
	return sources, nil
}

// source returns the entry's file with the flags that say what it means, their paths made good for this directory.
func (e entry) source() Arg {
	words := slices.Clone(e.Arguments[1:])
	for i, word := range words {
		if file, ok := strings.CutPrefix(word, "@"); ok {
			words[i] = "@" + resolved(e.Directory, file)
		}
	}
	path := resolved(e.Directory, e.File)
	source := Arg{Role: Input, Value: path, Words: []string{path}, Own: Parse([]string{"-c"})}
	for _, arg := range Parse(words).Without(Output, NoLink, NoObject, Report, Language) {
		switch moved := resolved(e.Directory, arg.Value); {
		case arg.Role == Input:
			// The others are what a launcher starts, or more sources.
			if moved == path {
				source.Language = arg.Language
			}
		case IsHeddles(arg.Words[0]):
		case arg.Role == Modules:
			source.Own = append(source.Own, Parse([]string{"-I" + moved})...)
		case matchesAny(directoryOptions, arg.Name), matchesAny(searchedOptions, arg.Name) && exists(moved):
			source.Own = append(source.Own, Parse([]string{strings.TrimSuffix(arg.Name, "="), moved})...)
		default:
			source.Own = append(source.Own, arg)
		}
	}
	if source.IsFortran() {
		// Modules go there by default.
		source.Own = append(source.Own, Parse([]string{"-I" + e.Directory})...)
	}
	return source
}

// resolved returns a path that is relative to dir, as short as it can be from this directory.
func resolved(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	here, _ := os.Getwd()
	if below, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(below) && !strings.HasPrefix(below, "-") {
		return below
	}
	return path
}

// Identity is the same for all the paths of a file.
func Identity(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
