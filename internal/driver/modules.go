package driver

import (
	"errors"
	"fmt"
	"slices"

	"heddle/internal/compile"
	"heddle/internal/driver/gccargs"
)

// errSharedModule is an obstacle because a module's file holds only its last definition.
var errSharedModule = errors.New("give the files of one program at a time")

// checkModules fails if a module that one source uses is defined by several others.
func checkModules(sources []*Source) error {
	if len(sources) < 2 {
		return nil
	}
	definers, used := map[string][]string{}, []string{}
	for _, source := range sources {
		if source == nil || source.Fortran == nil {
			continue
		}
		outline := compile.OutlineFortran(source.Fortran)
		for _, name := range outline.Defines {
			definers[name] = append(definers[name], source.Input.Value)
		}
		used = append(used, slices.DeleteFunc(outline.Uses, func(name string) bool { return slices.Contains(outline.Defines, name) })...)
	}
	for _, name := range used {
		if files := definers[name]; len(files) > 1 {
			return fmt.Errorf("both %s and %s define the module %s: %w", files[0], files[1], name, errSharedModule)
		}
	}
	return nil
}

// withModulesIn returns a line under which gfortran writes its modules to dir, and still reads those where the user has them go.
func withModulesIn(line gccargs.Line, dir string) gccargs.Line {
	if !slices.ContainsFunc(line, gccargs.Arg.IsFortran) {
		return line
	}
	flags := []string{"-J", dir}
	for _, own := range line.Values("-J") {
		flags = append(flags, "-I", own)
	}
	return slices.Concat(line.Without(gccargs.Modules), gccargs.Parse(flags))
}

// WithModulesIn is for a command that must leave no module in the user's directories.
func WithModulesIn(args []string, dir string) []string {
	return withModulesIn(gccargs.Parse(args), dir).Words()
}
