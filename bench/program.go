package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// program is one benchmark.
type program struct {
	name   string
	source string
	twin   string // source of the version with OpenBLAS, with MPI or in Fortran, or empty
}

// sourceFor returns the file that c compiles, or "" if c sits this program out.
func (p program) sourceFor(c contender) string {
	if c == openBLAS {
		return p.twin
	}
	return p.source
}

// findPrograms returns the named programs under dir, or all of them if names is empty.
func findPrograms(dir string, names []string) ([]program, error) {
	names, err := chooseSources(filepath.Join(dir, "programs"), names)
	if err != nil {
		return nil, err
	}
	twins, err := sourceNames(filepath.Join(dir, "blas"))
	if err != nil {
		return nil, err
	}

	var programs []program
	for _, name := range names {
		p := program{name: name, source: filepath.Join(dir, "programs", name+".c")}
		if slices.Contains(twins, name) {
			p.twin = filepath.Join(dir, "blas", name+".c")
		}
		programs = append(programs, p)
	}
	return programs, nil
}

// findIn returns the named programs in the folders, or all of them if names is empty.
func findIn(names []string, folders ...string) (programs []program, err error) {
	for _, folder := range folders {
		known, err := sourceNames(folder)
		if err != nil {
			return nil, err
		}
		for _, name := range known {
			if len(names) == 0 || slices.Contains(names, name) {
				programs = append(programs, program{name: name, source: filepath.Join(folder, name+".c")})
			}
		}
	}
	if len(programs) < len(names) {
		return nil, fmt.Errorf("not all of %v are in %s", names, strings.Join(folders, ", "))
	}
	return programs, nil
}

func inFolder(programs []program, folder string) []program {
	return slices.DeleteFunc(slices.Clone(programs), func(p program) bool { return filepath.Base(filepath.Dir(p.source)) != folder })
}

// findObjectives is findPrograms for the functions that are differentiated.
func findObjectives(dir string, names []string) ([]program, error) {
	dir = filepath.Join(dir, "derivatives")
	names, err := chooseSources(dir, names)
	if err != nil {
		return nil, err
	}
	var programs []program
	for _, name := range names {
		programs = append(programs, program{name: name, source: filepath.Join(dir, name+".c")})
	}
	return programs, nil
}

// chooseSources returns names if dir has a source for each, or every name in dir if there are none.
func chooseSources(dir string, names []string) ([]string, error) {
	known, err := sourceNames(dir)
	if err != nil || len(names) == 0 {
		return known, err
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no program %q: choose from %s", name, strings.Join(known, ", "))
		}
	}
	return names, nil
}

func sourceNames(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("%w: run from the repository root, or set -dir", err)
	}
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".c"); ok {
			names = append(names, name)
		}
	}
	return names, nil
}
