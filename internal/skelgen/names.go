package skelgen

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"heddle/internal/compile"
	"heddle/internal/ir"
)

// fresh returns a name that hides none of the package's or of those that the file imports.
func (g *generator) fresh(name string) string {
	return ir.Distinct(name, func(name string) bool { return g.taken.Lookup(name) != nil || g.imported[name] != "" })
}

// importing returns the file's name for a package.
func (g *generator) importing(path, name string) string {
	for name, imported := range g.imported {
		if imported == path {
			return name
		}
	}
	name = g.fresh(name)
	g.imported[name] = path
	return name
}

// importsOf returns the lines for the packages that some declarations name, the standard ones first.
func (g *generator) importsOf(declarations string) (string, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+declarations, 0)
	if err != nil {
		return "", err
	}
	var groups [2]string
	for _, name := range slices.Sorted(maps.Keys(g.imported)) {
		if imported := g.imported[name]; slices.ContainsFunc(file.Unresolved, func(used *ast.Ident) bool { return used.Name == name }) { //nolint:staticcheck // Packages need no types.
			group := 0
			if strings.Contains(imported, ".") || imported == kernelPath || imported == libraryPath {
				group = 1
			}
			if name == path.Base(imported) {
				name = ""
			}
			groups[group] += fmt.Sprintf("%s %q\n", name, imported)
		}
	}
	return groups[0] + "\n" + groups[1], nil
}

func (g *generator) qualifier(p *types.Package) string {
	if p == g.Types {
		return ""
	}
	return g.importing(p.Path(), p.Name())
}

func (g *generator) typeName(t types.Type) string { return types.TypeString(t, g.qualifier) }

func (g *generator) objectName(object types.Object) string {
	return strings.TrimPrefix(g.qualifier(object.Pkg())+"."+object.Name(), ".")
}

// functionName returns how the generated file names a function, or nothing if it cannot.
func (g *generator) functionName(callee compile.GoCallee, signature *types.Signature) string {
	if callee.Func == nil || !g.canName(callee.Func) || !g.canSpell(signature) || slices.ContainsFunc(callee.TypeArgs, g.cannotSpell) {
		return ""
	}
	if receiver := callee.Func.Signature().Recv(); receiver != nil {
		return "(" + g.typeName(receiver.Type()) + ")." + callee.Func.Name()
	}
	var arguments []string
	for _, t := range callee.TypeArgs {
		arguments = append(arguments, g.typeName(t))
	}
	if len(arguments) == 0 {
		return g.objectName(callee.Func)
	}
	return g.objectName(callee.Func) + "[" + strings.Join(arguments, ", ") + "]"
}

// canName reports whether the generated file can, in every build of the package.
func (g *generator) canName(object types.Object) bool {
	switch p := object.Pkg(); {
	case p == nil:
		return true
	case object.Parent() != nil && object.Parent() != p.Scope():
		return false
	case p != g.Types:
		return object.Exported() && (g.Imports[p.Path()] != nil || !strings.Contains(p.Path()+"/", "internal/"))
	}
	return g.isInEveryBuild(object.Pos())
}

func (g *generator) isInEveryBuild(at token.Pos) bool {
	file := g.fileAt(at)
	if file == nil {
		return false
	}
	for _, group := range file.Comments {
		if group.Pos() < file.Package && slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return constraint.IsGoBuild(c.Text) }) {
			return false
		}
	}
	dir, name := filepath.Split(g.Fset.Position(file.Package).Filename)
	everywhere, _ := (&build.Context{GOOS: "none", GOARCH: "none"}).MatchFile(dir, name) // It is false after an error.
	return everywhere
}

func (g *generator) fileAt(at token.Pos) *ast.File {
	for _, file := range g.Syntax {
		if file.FileStart <= at && at <= file.FileEnd {
			return file
		}
	}
	return nil
}

// named is a defined type or an alias.
type named interface {
	Obj() *types.TypeName
	TypeArgs() *types.TypeList
}

func (g *generator) cannotSpell(t types.Type) bool { return !g.canSpell(t) }

func (g *generator) canSpell(t types.Type) bool {
	var parts []types.Type
	switch t := t.(type) {
	case *types.TypeParam:
		return false
	case named:
		if parts = slices.Collect(t.TypeArgs().Types()); !g.canName(t.Obj()) {
			return false
		}
	case *types.Map:
		parts = []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		parts = []types.Type{t.Elem()}
	case *types.Interface:
		return t.Empty()
	case *types.Signature:
		for _, v := range slices.Concat(slices.Collect(t.Params().Variables()), slices.Collect(t.Results().Variables())) {
			parts = append(parts, v.Type())
		}
	case *types.Struct:
		for field := range t.Fields() {
			if parts = append(parts, field.Type()); !field.Exported() && field.Pkg() != g.Types {
				return false
			}
		}
	}
	return !slices.ContainsFunc(parts, g.cannotSpell)
}
