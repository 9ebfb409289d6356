// Package gccargs reads the command lines of gcc and clang.
package gccargs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// Stdin is the name of the input that is read from standard input.
const Stdin = "-"

// The -x names of the languages that Heddle transforms.
const (
	LanguageC            = "c"
	LanguagePreprocessed = "cpp-output"
	// gfortran takes the form of these two from the file's name or from its flags, unless they start with f77.
	LanguageFortran       = "f95"
	LanguageFortranMacros = "f95-cpp-input"
)

// Arg is one option with its value, or one input.
type Arg struct {
	Role Role
	// Name is the option without its value. It is empty for inputs and unlisted options.
	Name string
	// Value is the option's value, or the input's path.
	Value string
	// Words spell the argument for the host compiler.
	Words []string
	// Language is the -x in effect for an input, or "" if its extension decides.
	Language string
	// Own are the flags of an input that comes from a compile_commands.json.
	Own Line
	// Original, if not empty, is the file that an input in Fortran was preprocessed from.
	Original string
}

// Dir returns the folder in which gfortran looks for what an input includes or uses.
func (a Arg) Dir() string { return filepath.Dir(cmp.Or(a.Original, a.Value)) }

// Line is a parsed command line, with response files expanded.
type Line []Arg

// Parse reads a command line. It never fails: the host compiler reports what is wrong.
func Parse(words []string) Line {
	words = expandResponseFiles(words)
	var line Line
	language := ""
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		if word == Stdin || !strings.HasPrefix(word, "-") {
			line = append(line, Arg{Role: Input, Value: word, Words: []string{word}, Language: language})
			continue
		}
		// Each option in a list for the preprocessor has a role of its own.
		if list, isList := strings.CutPrefix(word, "-Wp,"); isList {
			if first, rest, hasMore := strings.Cut(list, ",-"); hasMore {
				word, words = "-Wp,"+first, slices.Concat([]string{"-Wp,-" + rest}, words)
			}
		}
		spelling := shortSpelling(word)
		opt := lookup(spelling[0])
		if opt.takesNext && len(spelling) == 1 {
			if len(words) == 0 {
				// The host will reject it, and nothing may be appended that it could take as the value.
				return append(line, Arg{Role: NoObject, Words: spelling})
			}
			spelling, words = append(spelling, words[0]), words[1:]
		}
		arg := Arg{Role: opt.role, Name: opt.name, Words: spelling}
		if opt.name != "" {
			arg.Value = strings.Join(spelling, "")[len(opt.name):]
		}
		if arg.Role == Language {
			language = arg.Value
			if language == "none" {
				language = ""
			}
		}
		line = append(line, arg)
	}
	return line
}

// SplitCommand parts the options at the end of a command, as in "nice -n 5 gcc -m64", from the words that name it.
func SplitCommand(words []string) (command []string, flags Line) {
	for end := 1; ; end++ {
		if flags = Parse(words[end:]); len(flags.Only(Input)) == 0 {
			return words[:end], flags
		}
	}
}

// SourceLanguage returns the -x name of an input in C or Fortran, and otherwise "".
func (a Arg) SourceLanguage() string {
	byExtension := a.Role == Input && a.Language == ""
	switch ext := filepath.Ext(a.Value); {
	case a.Language == LanguageC, byExtension && ext == ".c":
		return LanguageC
	case a.Language == LanguagePreprocessed, byExtension && ext == ".i":
		return LanguagePreprocessed
	case strings.HasPrefix(a.Language, "f77"), strings.HasPrefix(a.Language, LanguageFortran):
		return a.Language
	case byExtension && slices.Contains(strings.Fields(".f .for .ftn .f90 .f95 .f03 .f08"), ext):
		return LanguageFortran
	case byExtension && slices.Contains(strings.Fields(".F .FOR .FTN .fpp .FPP .F90 .F95 .F03 .F08"), ext):
		return LanguageFortranMacros
	}
	return ""
}

// Incomplete returns the last option if it lacks its value, and otherwise "".
func (l Line) Incomplete() string {
	if last := l[max(len(l)-1, 0):]; len(last) == 1 && len(last[0].Words) == 1 && last[0].Role == NoObject && lookup(last[0].Words[0]).takesNext {
		return last[0].Words[0]
	}
	return ""
}

// IsFortran reports whether the argument is an input in that language.
func (a Arg) IsFortran() bool { return strings.HasPrefix(a.SourceLanguage(), "f") }

// IsFixedForm reports whether an input in Fortran is, under the line's flags.
func (l Line) IsFixedForm(input Arg) bool {
	if flag := l.Last("-ffixed-form -ffree-form"); flag != "" {
		return flag == "-ffixed-form"
	}
	return strings.HasPrefix(input.Language, "f77") || slices.Contains(strings.Fields(".f .for .ftn .fpp"), strings.ToLower(filepath.Ext(input.Value)))
}

// Preprocesses reports whether an input in Fortran goes through the C preprocessor, under the line's flags.
func (l Line) Preprocesses(input Arg) bool {
	flag := l.Last("-cpp -nocpp")
	return !l.Has("-fpreprocessed") && (flag == "-cpp" || flag == "" && strings.HasSuffix(input.SourceLanguage(), "cpp-input"))
}

// HasOpenMP reports whether the source's own directives are in effect.
func (l Line) HasOpenMP() bool { return l.Last("-fopenmp -fno-openmp") == "-fopenmp" }

// Values returns those of the options of the given name, in order.
func (l Line) Values(name string) (values []string) {
	for _, a := range l {
		if a.Name == name {
			values = append(values, a.Value)
		}
	}
	return values
}

// Stem returns an input's name without its directory and extension.
func (a Arg) Stem() string {
	base := filepath.Base(a.Value)
	return strings.TrimSuffix(base, filepath.Ext(base))
}

func (a Arg) isHeader() bool {
	if a.Language != "" {
		return strings.HasSuffix(a.Language, "-header")
	}
	return slices.Contains([]string{".h", ".hh", ".hpp", ".hxx", ".H"}, filepath.Ext(a.Value))
}

// Only returns the arguments that have one of the roles, in their order.
func (l Line) Only(roles ...Role) Line {
	return l.keep(func(a Arg) bool { return slices.Contains(roles, a.Role) })
}

// Without returns the arguments that have none of the roles, in their order.
func (l Line) Without(roles ...Role) Line {
	return l.keep(func(a Arg) bool { return !slices.Contains(roles, a.Role) })
}

// Sources returns the inputs that are in C or Fortran.
func (l Line) Sources() Line {
	return l.keep(func(a Arg) bool { return a.SourceLanguage() != "" })
}

func (l Line) keep(wanted func(Arg) bool) Line {
	return slices.DeleteFunc(slices.Clone(l), func(a Arg) bool { return !wanted(a) })
}

// Words spells the line for the host compiler.
func (l Line) Words() []string {
	var words []string
	for _, a := range l {
		words = append(words, a.Words...)
	}
	return words
}

// CompileFlags returns the flags that apply to the user's code once it is preprocessed.
func (l Line) CompileFlags() []string { return l.Only(Compile, Target, Codegen, Math).Words() }

// SourceFlags returns the flags that apply to the user's sources.
func (l Line) SourceFlags() []string {
	return l.Only(Preprocess, Compile, Target, Codegen, Math, Fortran).Words()
}

// Last returns the last option that matches one of the space-separated
// patterns, or "". A final * in a pattern stands for any suffix.
func (l Line) Last(patterns string) string {
	for _, a := range slices.Backward(l) {
		if a.Role != Input && matchesAny(patterns, a.Words[0]) {
			return a.Words[0]
		}
	}
	return ""
}

// Has reports whether any option matches one of the patterns, which are as for Last.
func (l Line) Has(patterns string) bool { return l.Last(patterns) != "" }

// MakesCode reports whether the command writes objects or links them.
func (l Line) MakesCode() bool {
	return len(l.Only(NoObject)) == 0 && slices.ContainsFunc(l, func(a Arg) bool {
		return a.Role == Input && !a.isHeader() || a.Name == "-l"
	})
}

// Links reports whether the command runs the linker.
func (l Line) Links() bool { return l.MakesCode() && len(l.Only(NoLink)) == 0 }

// OutputOf returns the file that the command makes from the input.
func (l Line) OutputOf(input Arg) string {
	if outputs := l.Only(Output); len(outputs) > 0 {
		return outputs[len(outputs)-1].Value
	}
	if l.Links() {
		return "a.out"
	}
	return input.Stem() + ".o"
}

// Obstacle returns why nothing can be transformed under these flags, or "".
func (l Line) Obstacle() string {
	level := l.Last("-O*")
	inEffect := l.keep(func(a Arg) bool {
		overridden := strings.HasPrefix(a.Words[0], "-O") && a.Words[0] != level
		// CMake gives it with all the Fortran that Ninja builds.
		if a.Name == "-fpreprocessed" {
			return slices.ContainsFunc(l.Sources(), func(source Arg) bool { return !source.IsFortran() })
		}
		// A partial link leaves the choice of libraries to the final one.
		return !overridden && (a.Role != Link || !l.Has("-r"))
	})
	for _, group := range obstacles {
		if flag := inEffect.Last(group.patterns); flag != "" {
			return flag + " " + group.why
		}
	}
	return ""
}
