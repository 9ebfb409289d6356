package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"heddle/internal/ir"
)

func (f *function) statements(list []ast.Stmt) {
	for _, s := range list {
		f.statement(s, nil)
	}
}

func (f *function) scoped(work func()) {
	block := f.block(work)
	if slices.ContainsFunc(block.Stmts, func(s ir.Stmt) bool { return ir.Declared(s) != nil }) {
		f.emit(block)
	} else {
		f.emit(block.Stmts...)
	}
}

func (f *function) statement(s ast.Stmt, label types.Object) {
	if s != nil {
		f.at = s.Pos()
	}
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
	case *ast.LabeledStmt:
		label := f.in.TypesInfo.Defs[s.Label]
		if f.labels[labelOf(s.Label)] {
			f.bail(s.Pos(), "falls through to a label")
		} else if f.hasGoto {
			f.labels[labelOf(s.Label)] = true
			f.emit(&ir.Label{Name: labelOf(s.Label)})
		}
		f.statement(s.Stmt, label)
	case *ast.DeclStmt:
		declaration, _ := s.Decl.(*ast.GenDecl)
		for _, spec := range declaration.Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok {
				f.declareAll(spec)
			}
		}
	case *ast.AssignStmt:
		if s.Tok == token.DEFINE || !f.hasGoto {
			f.assignment(s)
		} else {
			// In C++ no goto may pass the declaration of a temporary.
			f.scoped(func() { f.assignment(s) })
		}
	case *ast.BranchStmt:
		f.branch(s)
	default:
		f.scoped(func() { f.compound(s, label) })
	}
}

func labelOf(name *ast.Ident) string { return "label_" + spelled(name.Name) }

func (f *function) compound(s ast.Stmt, label types.Object) {
	switch s := s.(type) {
	case *ast.BlockStmt:
		f.statements(s.List)
	case *ast.ExprStmt:
		f.expr(s.X)
	case *ast.IncDecStmt:
		op := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok]
		place := f.target(s.X)
		f.set(place, f.binary(op, place, f.constant(one(), place.Type()), f.goType(s.X), s.Pos()))
	case *ast.ReturnStmt:
		f.returns(s)
	case *ast.IfStmt:
		f.conditional(s)
	case *ast.ForStmt:
		f.loop(s, label)
	case *ast.RangeStmt:
		f.ranging(s, label)
	case *ast.SwitchStmt:
		f.switching(s, label)
	case *ast.GoStmt:
		f.bail(s.Pos(), "starts a goroutine")
	case *ast.DeferStmt:
		f.bail(s.Pos(), "defers a call")
	case *ast.TypeSwitchStmt:
		f.bail(s.Pos(), "uses an interface")
	default:
		f.bail(s.Pos(), "uses a channel")
	}
}

func (f *function) declareAll(spec *ast.ValueSpec) {
	var names []ast.Expr
	for _, name := range spec.Names {
		v, isVariable := f.in.TypesInfo.Defs[name].(*types.Var)
		if names = append(names, name); !isVariable {
			return
		} else if len(spec.Values) == 0 {
			f.declare(v, nil)
		}
	}
	if len(spec.Values) > 0 {
		f.assign(names, spec.Values)
	}
}

func (f *function) assignment(s *ast.AssignStmt) {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		f.assign(s.Lhs, s.Rhs)
		return
	}
	f.settle(s.Lhs[0], s.Rhs[0])
	place := f.target(s.Lhs[0])
	f.set(place, f.binary(s.Tok-token.ADD_ASSIGN+token.ADD, place, f.expr(s.Rhs[0]), f.goType(s.Lhs[0]), s.TokPos))
}

func (f *function) assign(left, right []ast.Expr) {
	if _, isFunction := f.callee(right[0]); isFunction && len(left) == 1 {
		// Calls go straight to the function, or are refused if the variable changes.
		return
	}
	f.settle(slices.Concat(left, right)...)
	places := f.targets(left)
	for i, place := range places {
		if place != nil && isOwnSlice(place.Type()) && (len(left) != len(right) || !cutsItself(left[i], right[i])) {
			f.bailAtKeptSlice(left[i].Pos())
		}
	}
	values := f.values(right)
	for i, value := range values {
		if len(values) > 1 && slices.ContainsFunc(places, func(place ir.Expr) bool { return place != nil }) {
			values[i] = f.copied(value)
		}
	}
	f.store(left, places, values)
}

// targets returns the places in a list, and nil for what is blank, absent or being declared.
func (f *function) targets(list []ast.Expr) []ir.Expr {
	places := make([]ir.Expr, len(list))
	for i, e := range list {
		if name, isName := ast.Unparen(e).(*ast.Ident); e != nil && (!isName || f.in.TypesInfo.Uses[name] != nil) {
			places[i] = f.target(e)
		}
	}
	return places
}

func (f *function) store(left []ast.Expr, places, values []ir.Expr) {
	for i, e := range left {
		if places[i] != nil {
			f.set(places[i], values[i])
		} else if name, ok := e.(*ast.Ident); ok && name.Name != "_" {
			v, _ := f.in.TypesInfo.Defs[name].(*types.Var)
			f.declare(v, values[i])
		}
	}
}

// target returns a place that is assigned. Its subscripts keep the values that they have now.
func (f *function) target(e ast.Expr) ir.Expr {
	place := f.expr(e)
	if v := f.FactsOf(f.in).rootOf(e); isShared(place) || v != nil && v.Parent() == v.Pkg().Scope() {
		f.bail(e.Pos(), "writes to %s, which all elements share", types.ExprString(e))
	} else if ir.IsPointer(place.Type()) {
		f.bail(e.Pos(), "changes the pointer %s", types.ExprString(e))
	}
	return place
}

func (f *function) returns(s *ast.ReturnStmt) {
	values := f.values(s.Results)
	if len(values) == 0 {
		for _, v := range f.results {
			values = append(values, f.places[v])
		}
	}
	if slices.ContainsFunc(values, func(value ir.Expr) bool { return isOwnSlice(value.Type()) }) {
		f.bailAtKeptSlice(s.Pos())
	}
	switch len(values) {
	case 0:
		f.emit(&ir.Return{})
	case 1:
		f.emit(&ir.Return{Value: as(f.Result, values[0])})
	default:
		f.emit(&ir.Return{Value: f.build(f.Result, values...)})
	}
}

func (f *function) conditional(s *ast.IfStmt) {
	f.statement(s.Init, nil)
	cond := f.condition(s.Cond)
	// Package math has a version in Go for each function that it has in assembly.
	if name, ok := s.Cond.(*ast.Ident); ok && f.in.PkgPath == "math" && strings.HasPrefix(name.Name, "haveArch") {
		cond = ir.Truth(false)
	}
	then, otherwise := func() { f.statements(s.Body.List) }, func() { f.statement(s.Else, nil) }
	if block, ok := s.Else.(*ast.BlockStmt); ok {
		otherwise = func() { f.statements(block.List) }
	}
	f.either(cond, then, otherwise)
}

// either leaves out a branch that never runs, which may hold what a device cannot do.
func (f *function) either(cond ir.Expr, then, otherwise func()) {
	switch holds, known := ir.IntValue(cond); {
	case !known:
		f.emit(&ir.If{Cond: cond, Then: f.block(then), Else: f.block(otherwise)})
	case holds != 0:
		f.scoped(then)
	default:
		f.scoped(otherwise)
	}
}
