package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"
)

// Facts are what a package does with its variables.
type Facts struct {
	info   *types.Info
	bodies map[*types.Func]*ast.BlockStmt
	// first holds the value in each variable's declaration, and changed a place after that which may change it.
	first   map[*types.Var]ast.Expr
	changed map[*types.Var]token.Pos
	// changedLate is changed without the package's init functions.
	changedLate map[*types.Var]token.Pos
	// onlyLocals keeps Value from following the package's variables.
	onlyLocals bool
}

// FactsOf returns those of a package.
func (l *Lowerer) FactsOf(p *packages.Package) *Facts {
	if l.facts[p] != nil {
		return l.facts[p]
	}
	facts := &Facts{
		info: p.TypesInfo, bodies: map[*types.Func]*ast.BlockStmt{}, first: map[*types.Var]ast.Expr{},
		changed: map[*types.Var]token.Pos{}, changedLate: map[*types.Var]token.Pos{},
	}
	for _, file := range p.Syntax {
		for _, declaration := range file.Decls {
			function, isFunction := declaration.(*ast.FuncDecl)
			if isFunction {
				object, _ := p.TypesInfo.Defs[function.Name].(*types.Func)
				facts.bodies[object] = function.Body
			}
			for node := range ast.Preorder(declaration) {
				for _, place := range facts.note(node) {
					if v := facts.rootOf(place); v != nil {
						if facts.changed[v] = place.Pos(); !isFunction || function.Name.Name != "init" || function.Recv != nil {
							facts.changedLate[v] = place.Pos()
						}
					}
				}
			}
		}
	}
	l.facts[p] = facts
	return facts
}

// note records what a node declares, and returns the places that it may change.
func (facts *Facts) note(node ast.Node) []ast.Expr {
	declare := func(name ast.Expr, value ast.Expr) {
		if name, ok := name.(*ast.Ident); ok {
			if v, ok := facts.info.Defs[name].(*types.Var); ok {
				facts.first[v] = value
			}
		}
	}
	switch node := node.(type) {
	case *ast.ValueSpec:
		for i, name := range node.Names {
			if len(node.Values) == len(node.Names) {
				declare(name, node.Values[i])
			}
		}
	case *ast.AssignStmt:
		for i, name := range node.Lhs {
			if len(node.Rhs) == len(node.Lhs) {
				declare(name, node.Rhs[i])
			}
		}
		return node.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{node.X}
	case *ast.RangeStmt:
		return []ast.Expr{node.Key, node.Value}
	case *ast.UnaryExpr:
		if node.Op == token.AND {
			return []ast.Expr{node.X}
		}
	}
	return nil
}

// rootOf returns the variable that holds a place, unless this is its declaration.
func (facts *Facts) rootOf(place ast.Expr) *types.Var {
	switch e := ast.Unparen(place).(type) {
	case *ast.Ident:
		v, _ := facts.info.Uses[e].(*types.Var)
		return v
	case *ast.IndexExpr:
		return facts.rootOf(e.X)
	case *ast.SelectorExpr:
		if facts.info.Selections[e] == nil {
			return facts.rootOf(e.Sel)
		}
		return facts.rootOf(e.X)
	}
	return nil
}

// Changes reports whether a variable may get another value than its first.
func (facts *Facts) Changes(v *types.Var) bool { return facts.changed[v] != token.NoPos }

// Value returns what e stands for: if it names a variable that keeps its first value, that value.
func (facts *Facts) Value(e ast.Expr) ast.Expr {
	e = ast.Unparen(e)
	if name, ok := e.(*ast.Ident); ok {
		if v, ok := facts.info.Uses[name].(*types.Var); ok && facts.first[v] != nil && !facts.Changes(v) && (!facts.onlyLocals || v.Parent() != v.Pkg().Scope()) {
			return facts.Value(facts.first[v])
		}
	}
	return e
}

// Callee returns the function that e stands for, if that is known and is not bound to a receiver.
func (facts *Facts) Callee(e ast.Expr) (Callee, bool) {
	switch e := facts.Value(e).(type) {
	case *ast.FuncLit:
		return Callee{Literal: e}, true
	case *ast.IndexExpr:
		return facts.Callee(e.X)
	case *ast.IndexListExpr:
		return facts.Callee(e.X)
	case *ast.CallExpr:
		if facts.info.Types[e.Fun].IsType() {
			return facts.Callee(e.Args[0])
		}
	case *ast.SelectorExpr:
		selection := facts.info.Selections[e]
		if selection == nil {
			return facts.Callee(e.Sel)
		}
		// Go wraps a method that is promoted, or that is reached through a pointer it does not take.
		if method, ok := selection.Obj().(*types.Func); ok && selection.Kind() == types.MethodExpr && types.Identical(method.Signature().Recv().Type(), selection.Recv()) {
			return methodOf(method), !types.IsInterface(selection.Recv())
		}
	case *ast.Ident:
		function, ok := facts.info.Uses[e].(*types.Func)
		return Callee{Func: function, TypeArgs: slices.Collect(facts.info.Instances[e].TypeArgs.Types())}, ok
	}
	return Callee{}, false
}

func methodOf(method *types.Func) Callee {
	receiver := types.Unalias(method.Signature().Recv().Type())
	if pointer, ok := receiver.(*types.Pointer); ok {
		receiver = types.Unalias(pointer.Elem())
	}
	if named, ok := receiver.(*types.Named); ok {
		return Callee{Func: method, TypeArgs: slices.Collect(named.TypeArgs().Types())}
	}
	return Callee{Func: method}
}
