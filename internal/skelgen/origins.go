package skelgen

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/packages"

	"heddle/skel/kernel"
)

// origins collects the module's declarations that the functions for devices were made from.
type origins struct {
	files        map[*token.File]moduleFile
	positions    *token.FileSet
	declarations map[ast.Node]bool
}

type moduleFile struct {
	*ast.File
	info *types.Info
}

// origins returns their entries.
func (g *generator) origins() (entries []string, err error) {
	o := origins{map[*token.File]moduleFile{}, g.Fset, map[ast.Node]bool{}}
	for p := range packages.Postorder([]*packages.Package{g.Package}) {
		if p.Module != nil && g.Module != nil && p.Module.Path == g.Module.Path && p.PkgPath != kernelPath {
			for _, file := range p.Syntax {
				o.files[g.Fset.File(file.Pos())] = moduleFile{file, p.TypesInfo}
			}
		}
	}
	for _, start := range g.device.Starts() {
		o.add(start)
	}
	for _, c := range g.calls {
		if c.entry != nil {
			o.addTypes(c.signature)
		}
	}
	var last ast.Node
	for _, node := range slices.SortedFunc(maps.Keys(o.declarations), o.compare) {
		if last != nil && last.Pos() <= node.Pos() && node.End() <= last.End() {
			continue
		}
		last = node
		file := g.Fset.File(node.Pos())
		path, err := filepath.Rel(g.Dir, file.Name())
		text, readErr := os.ReadFile(file.Name())
		if err != nil || readErr != nil {
			return nil, fmt.Errorf("cannot read %s", file.Name())
		}
		if filepath.Ext(path) != ".go" {
			continue // It is cgo's output.
		}
		lines := kernel.LinesOf(text)[file.PositionFor(node.Pos(), false).Line-1 : file.PositionFor(node.End(), false).Line]
		if entry := fmt.Sprintf("{File: %q, Lines: %d, Sum: %#08x},\n", filepath.ToSlash(path), len(lines), kernel.Sum(lines)); !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// compare puts a declaration before those inside it.
func (o origins) compare(a, b ast.Node) int {
	return cmp.Or(comparePositions(o.positions, a.Pos(), b.Pos()), cmp.Compare(b.End(), a.End()))
}

// add takes in what is declared at a position, and all that that names.
func (o origins) add(at token.Pos) {
	file, inModule := o.files[o.positions.File(at)]
	if !inModule {
		return
	}
	path, _ := astutil.PathEnclosingInterval(file.File, at, at)
	found := slices.IndexFunc(path, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.FuncDecl, *ast.FuncLit, *ast.GenDecl, *ast.AssignStmt:
			return true
		}
		return false
	})
	if found < 0 || o.declarations[path[found]] {
		return
	}
	declaration := path[found]
	o.declarations[declaration] = true
	for node := range ast.Preorder(declaration) {
		name, _ := node.(*ast.Ident)
		object := file.info.Uses[name]
		if _, isImport := object.(*types.PkgName); object != nil && !isImport && (object.Pos() < declaration.Pos() || object.Pos() >= declaration.End()) {
			o.add(object.Pos())
		}
	}
}

// addTypes is for those that a generic function gets without naming them.
func (o origins) addTypes(t types.Type) {
	switch t := t.(type) {
	case *types.Signature:
		for _, v := range slices.Concat(slices.Collect(t.Params().Variables()), slices.Collect(t.Results().Variables())) {
			o.addTypes(v.Type())
		}
	case named:
		o.add(t.Obj().Pos())
		for argument := range t.TypeArgs().Types() {
			o.addTypes(argument)
		}
	case interface{ Elem() types.Type }:
		o.addTypes(t.Elem())
	}
}
