package skelgen

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"heddle/internal/compile"
	"heddle/skel/kernel"
)

// skeleton is how one of the library's functions calls the program's.
type skeleton struct {
	kind kernel.Kind
	// apart is set if no loop takes in both it and its input, or the skeleton after it.
	apart bool
}

func skeletonNamed(name string) (skeleton, bool) {
	s, known := map[string]skeleton{
		"Generate": {kind: kernel.Generate}, "Map": {kind: kernel.Map}, "MapMatrix": {kind: kernel.Map}, "Zip": {kind: kernel.Zip}, "ZipMatrix": {kind: kernel.Zip},
		"Gather": {kind: kernel.Gather}, "Reduce": {kind: kernel.Reduce},
		"GenerateMatrix": {kernel.GenerateMatrix, true}, "Stencil": {kernel.Stencil, true}, "Stencil2D": {kernel.Stencil2D, true},
		"Filter": {kernel.Map, true}, "Scan": {kernel.Scan, true}, "SortFunc": {kernel.SortFunc, true}, "Sort": {apart: true},
	}[strings.TrimSuffix(name, "With")]
	return s, known
}

// call is one of a skeleton.
type call struct {
	skeleton
	*ast.CallExpr
	// use is that of its result.
	use kernel.Use
	// signature is that of its function, and callee the function if it is known.
	signature *types.Signature
	callee    compile.GoCallee
	known     bool
	// name is how the generated file names the function, if it can.
	name  string
	entry *compile.GoFunction
	// fused is set once a later call's loop has taken this one in.
	fused bool
}

// libraryName returns that of the library's function or method that a node calls, if it does.
func (g *generator) libraryName(node ast.Node) string {
	if e, ok := node.(*ast.CallExpr); ok {
		if function := typeutil.StaticCallee(g.TypesInfo, e); function != nil && function.Pkg() != nil && function.Pkg().Path() == libraryPath {
			return function.Name()
		}
	}
	return ""
}

// findCalls lists those in the package's own files, or for a test in the tests'.
func (g *generator) findCalls() {
	files := slices.DeleteFunc(slices.Clone(g.Syntax), func(file *ast.File) bool {
		return strings.HasSuffix(g.Fset.File(file.Pos()).Name(), "_test.go") != (g.ForTest != "")
	})
	root := inspector.New(files).Root()
	for at := range root.Preorder((*ast.Ident)(nil)) {
		name, _ := at.Node().(*ast.Ident)
		if v, ok := g.TypesInfo.Uses[name].(*types.Var); ok {
			g.mentions[v] = append(g.mentions[v], at)
		}
	}
	for at := range root.Preorder((*ast.CallExpr)(nil)) {
		e, _ := at.Node().(*ast.CallExpr)
		s, isSkeleton := skeletonNamed(g.libraryName(e))
		if !isSkeleton {
			continue
		}
		c := &call{skeleton: s, CallExpr: e, use: g.readsOf(at, at).use()}
		if parameters, _ := g.TypesInfo.TypeOf(e.Fun).(*types.Signature); s.kind != 0 {
			c.signature, _ = parameters.Params().At(parameters.Params().Len() - 1).Type().(*types.Signature)
			c.callee, c.known = g.device.Callee(e.Args[len(e.Args)-1])
		}
		g.calls, g.callAt[e] = append(g.calls, c), c
	}
}

// reads counts what is done with a vector. It escapes to where they cannot be counted.
type reads struct {
	count   int
	escapes bool
}

func (r reads) use() kernel.Use {
	switch {
	case r.count > 1 || r.count == 1 && r.escapes:
		return kernel.Again
	case r.escapes:
		return kernel.Unknown
	}
	return kernel.Once
}

// readsOf follows the vector or matrix at a node, which the call `made` has returned.
func (g *generator) readsOf(at, made inspector.Cursor) reads {
	parent := at.Parent()
	if _, isMethod := parent.Node().(*ast.SelectorExpr); isMethod {
		parent = parent.Parent()
	}
	name := g.libraryName(parent.Node())
	_, isSkeleton := skeletonNamed(name)
	switch {
	case name == "Reshape" || name == "Vector":
		return g.readsOf(parent, made)
	case name == "Len" || name == "Shape" || name == "Release":
		return reads{}
	case isSkeleton || name == "Slice" || name == "View" || name == "Compute":
		if repeats(at, made) {
			return reads{count: 2}
		}
		return reads{count: 1}
	}
	var left, right []ast.Expr
	switch node := at.Parent().Node().(type) {
	case *ast.ParenExpr:
		return g.readsOf(at.Parent(), made)
	case *ast.AssignStmt:
		left, right = node.Lhs, node.Rhs
	case *ast.ValueSpec:
		for _, name := range node.Names {
			left, right = append(left, name), node.Values
		}
	}
	if i := slices.IndexFunc(right, func(e ast.Expr) bool { return e == at.Node() }); i >= 0 {
		name, _ := left[i].(*ast.Ident)
		if v, ok := g.TypesInfo.Defs[name].(*types.Var); ok && v.Parent() != g.Types.Scope() && !g.device.Changes(v) {
			var total reads
			for _, mention := range g.mentions[v] {
				r := g.readsOf(mention, made)
				total = reads{total.count + r.count, total.escapes || r.escapes}
			}
			return total
		}
	}
	return reads{escapes: true}
}

// repeats reports whether a node is in a loop or a function that another is not.
func repeats(at, other inspector.Cursor) bool {
	for around := range at.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.FuncLit)(nil)) {
		return !around.Contains(other)
	}
	return false
}

// inputOf returns the call that makes one of c's inputs, if one loop can take in both.
func (g *generator) inputOf(c *call, number int) *call {
	if c.apart || number >= len(c.Args) {
		return nil
	}
	for e := c.Args[number]; ; {
		made, ok := g.device.Value(e).(*ast.CallExpr)
		if !ok {
			return nil
		}
		selector, _ := ast.Unparen(made.Fun).(*ast.SelectorExpr)
		switch input := g.callAt[made]; {
		case g.libraryName(made) == "Reshape":
			e = made.Args[0]
		case g.libraryName(made) == "Vector" && selector != nil:
			e = selector.X
		case input != nil && input.use == kernel.Once && !input.apart && input.name != "" && input.kind != kernel.Reduce:
			return input
		default:
			return nil
		}
	}
}
