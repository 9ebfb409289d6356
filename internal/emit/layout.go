package emit

import (
	"path/filepath"
	"slices"
	"strings"

	"heddle/internal/driver/ctext"
	"heddle/internal/driver/gccargs"
)

// layout says where the copies of the user's files go. They all go in the top
// directory if they can; otherwise they keep their places below a common root.
type layout struct {
	workDir string
	// files are the absolute paths of the sources and headers.
	files []string
	// root is empty if the layout is flat.
	root string
}

func newLayout(workDir string, documents []*document, line gccargs.Line) layout {
	l := layout{workDir: workDir}
	bases := map[string]bool{}
	for _, d := range documents {
		l.files = append(l.files, l.absolute(d.name))
		bases[filepath.Base(d.name)] = true
	}
	if len(bases) == len(documents) && !slices.ContainsFunc(documents, func(d *document) bool { return includesByPath(d, bases) }) {
		return l
	}
	needed := slices.Clone(l.files)
	for _, arg := range line {
		if isUserSearchPath(arg) && l.holdsFile(arg.Value) {
			needed = append(needed, l.absolute(arg.Value))
		}
	}
	l.root = filepath.Dir(needed[0])
	for _, path := range needed {
		for !within(l.root, path) {
			l.root = filepath.Dir(l.root)
		}
	}
	return l
}

// includesByPath reports whether the document may include one of the named files through a directory.
func includesByPath(d *document, bases map[string]bool) bool {
	if slices.ContainsFunc(includeByPath.FindAllStringSubmatch(d.text, -1), func(parts []string) bool { return bases[parts[1]] }) {
		return true
	}
	return slices.ContainsFunc(d.tokens, func(token ctext.Token) bool {
		if token.DirectiveName() != "include" {
			return false
		}
		parts := strings.FieldsFunc(token.Text, func(r rune) bool { return r == '"' || r == '<' || r == '>' })
		namedByMacro := len(parts) < 2
		return namedByMacro || strings.Contains(parts[1], "/") && bases[filepath.Base(parts[1])]
	})
}

func isUserSearchPath(arg gccargs.Arg) bool { return arg.Name == "-I" || arg.Name == "-iquote" }

func within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func (l layout) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(l.workDir, path)
}

func (l layout) holdsFile(dir string) bool {
	return slices.ContainsFunc(l.files, func(file string) bool { return within(l.absolute(dir), file) })
}

// place returns where a file goes, relative to the output directory.
func (l layout) place(path string) string {
	if l.root == "" {
		return filepath.Base(path)
	}
	return filepath.Join(".", strings.TrimPrefix(l.absolute(path), l.root))
}

// relocate rewrites the paths in the user's flags for a build in the output directory.
func (l layout) relocate(line gccargs.Line) gccargs.Line {
	var moved gccargs.Line
	for _, arg := range line {
		switch {
		case isUserSearchPath(arg):
			dir := "."
			if l.root != "" {
				dir = l.place(arg.Value)
			}
			arg.Words = []string{arg.Name + dir}
			if !l.holdsFile(arg.Value) || slices.Contains(moved.Words(), arg.Words[0]) {
				continue
			}
		case (arg.Name == "-include" || arg.Name == "-imacros") && slices.Contains(l.files, l.absolute(arg.Value)):
			arg.Words = []string{arg.Name, l.place(arg.Value)}
		case arg.Name == "-isystem" || arg.Name == "-idirafter" || arg.Name == "-L":
			arg.Words = []string{arg.Name + l.absolute(arg.Value)}
		}
		moved = append(moved, arg)
	}
	return moved
}
