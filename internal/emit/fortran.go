package emit

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"heddle/internal/driver"
	"heddle/internal/driver/gccargs"
)

// longestFortranID leaves room, in a name of 63 letters, for that of a procedure.
const longestFortranID = 16

// includeByPath matches an INCLUDE line or an #include that goes through a directory.
var includeByPath = regexp.MustCompile(`(?im)^[ \t#]*include[ \t]*['"<][^'">\n]*/([^'">\n/]+)['">]`)

func (u *unit) isFortran() bool { return u.source.Input.IsFortran() }

// transformFortran replaces the copy of a unit that has kernels by its text with seams.
func (p *project) transformFortran(ctx context.Context, u *unit) (err error) {
	if u.result, err = p.session.Translate(ctx, u.source); err == nil && u.hasKernels() {
		p.files[u.path], p.files[u.kernelSource()] = u.result.Rewritten, []byte(u.result.Kernels)
	}
	return err
}

// fortranFlags returns those with which a unit's copy is compiled.
func (u *unit) fortranFlags() string {
	flags, language := []string{"$(FFLAGS)"}, u.source.Input.SourceLanguage()
	if u.source.Input.Language != "" {
		flags = append(flags, map[bool]string{true: "-ffixed-form", false: "-ffree-form"}[u.line.IsFixedForm(u.source.Input)], "-x", language)
	}
	if u.hasKernels() {
		flags = append(flags, driver.SeamFlags(u.line)...)
		if u.line.Has("-cpp") || strings.HasSuffix(language, "cpp-input") {
			flags = append(flags, "-nocpp")
		}
	}
	return strings.Join(flags, " ")
}

// suppliers returns the other units whose modules one uses.
func (p *project) suppliers(u *unit) []*unit {
	return slices.DeleteFunc(slices.Clone(p.units), func(other *unit) bool {
		return !slices.ContainsFunc(u.outline.Uses, func(module string) bool {
			return slices.Contains(other.outline.Defines, module) && !slices.Contains(u.outline.Defines, module)
		})
	})
}

// libraryModuleFlags name the directories of the modules that the sources use and do not define.
func (p *project) libraryModuleFlags(line gccargs.Line) (flags []string) {
	for _, u := range p.units {
		dirs := slices.Concat([]string{".", filepath.Dir(u.name)}, line.Values("-I"), line.Values("-J"))
		for _, module := range u.outline.Uses {
			if slices.ContainsFunc(p.units, func(other *unit) bool { return slices.Contains(other.outline.Defines, module) }) {
				continue
			}
			at := slices.IndexFunc(dirs, func(dir string) bool {
				_, err := os.Stat(filepath.Join(dir, module+".mod"))
				return err == nil
			})
			if at >= 0 && !slices.Contains(flags, "-I"+p.layout.absolute(dirs[at])) {
				flags = append(flags, "-I"+p.layout.absolute(dirs[at]))
			}
		}
	}
	return flags
}

// includedBy returns the user's files that a unit in Fortran reads. Those of the compiler and of the system stay where they are.
func includedBy(source *driver.Source, files []string, line gccargs.Line, l layout) []string {
	own := append(line.Values("-I"), ".", filepath.Dir(source.Input.Value))
	return slices.DeleteFunc(slices.Clone(files), func(name string) bool {
		info, err := os.Stat(name)
		return err != nil || !info.Mode().IsRegular() ||
			filepath.IsAbs(name) && strings.HasPrefix(name, "/usr/") && !slices.ContainsFunc(own, func(dir string) bool { return within(l.absolute(dir), name) })
	})
}
