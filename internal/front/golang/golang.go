// Package golang lowers Go functions to IR for devices, with Go's meaning for every operator.
// A refusal's reason continues the sentence "The function…", and its span starts at a token.Pos.
package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// Lowerer lowers the functions that one package gives to skeletons, and those that they call.
type Lowerer struct {
	home     *packages.Package
	packages map[*types.Package]*packages.Package
	facts    map[*packages.Package]*Facts
	lowered  map[instance]*Function
	records  map[string]*ir.Record
	taken    map[string]bool
	// typeArguments numbers those that have been seen.
	typeArguments typeutil.Map
}

// NewLowerer needs the syntax and types of home and of all that it imports.
func NewLowerer(home *packages.Package) *Lowerer {
	l := &Lowerer{
		home: home, packages: map[*types.Package]*packages.Package{}, facts: map[*packages.Package]*Facts{},
		lowered: map[instance]*Function{}, records: map[string]*ir.Record{}, taken: map[string]bool{},
	}
	for p := range packages.Postorder([]*packages.Package{home}) {
		l.packages[p.Types] = p
	}
	return l
}

// Callee is a function that is known at compile time: a declared one, with any type arguments, or else a literal.
type Callee struct {
	Func     *types.Func
	TypeArgs []types.Type
	Literal  *ast.FuncLit
}

// instance identifies a Callee. A literal has one for each instance of the function around it.
type instance struct {
	at       token.Pos
	typeArgs string
	// ownSlices spells the numbers of the parameters that get such.
	ownSlices string
}

// Function is a lowered one. After its own parameters it takes the addresses of the variables that
// it captures and of those of packages that it reads, and then that of a flag if it may panic.
type Function struct {
	*ir.Function
	// Types are those of its own parameters, and then of its result.
	Types     []Type
	Variables []Variable
	MayPanic  bool
	// Inexact is set if it calls a part of the math library that devices may round otherwise.
	Inexact bool
	// Work estimates the operations of one call.
	Work int

	captured []*types.Var
	callees  []*Function
	refusal  *remark.Refusal
	finished bool
}

// Type is a plain one, whose values come through View if that is not nil.
type Type struct{ Elem, View ir.Type }

// Variable is one of a package.
type Variable struct {
	Var  *types.Var
	Type Type
}

// Closure returns the functions and all that they call, each after its callees.
func Closure(functions []*Function) (all []*ir.Function) {
	seen := map[*Function]bool{}
	var visit func(*Function)
	visit = func(f *Function) {
		if !seen[f] {
			seen[f] = true
			for _, callee := range f.callees {
				visit(callee)
			}
			all = append(all, f.Function)
		}
	}
	for _, f := range functions {
		visit(f)
	}
	return all
}

// Entry lowers a function that a skeleton calls.
func (l *Lowerer) Entry(callee Callee) (entry *Function, refusal *remark.Refusal) {
	outside := &function{Lowerer: l, in: l.home}
	refusal = remark.Catch(func() {
		if callee.Func != nil && isIntrinsic(callee.Func) {
			entry = outside.wrapped(callee.Func)
		} else {
			entry = outside.lower(callee, nil)
		}
		at, signature := token.Pos(entry.Span.Start), outside.signatureOf(callee)
		if len(entry.captured) > 0 {
			outside.bail(at, "captures %s, so it runs at once; a skeleton whose name ends in With can pass it that value", entry.captured[0].Name())
		}
		entry.Types = nil
		for _, v := range slices.Concat(parametersOf(signature), slices.Collect(signature.Results().Variables())) {
			entry.Types = append(entry.Types, outside.boundary(v.Type(), at))
		}
	})
	return entry, refusal
}

// signatureOf returns that of an instance.
func (f *function) signatureOf(callee Callee) *types.Signature {
	if callee.Literal != nil {
		signature, _ := f.in.TypesInfo.TypeOf(callee.Literal).(*types.Signature)
		return signature
	}
	f.bindTypes(callee)
	return callee.Func.Origin().Signature()
}

func parametersOf(signature *types.Signature) []*types.Var {
	parameters := slices.Collect(signature.Params().Variables())
	if signature.Recv() != nil {
		return slices.Insert(parameters, 0, signature.Recv())
	}
	return parameters
}

func (f *function) bindTypes(callee Callee) {
	signature := callee.Func.Origin().Signature()
	f.typeArgs = map[*types.TypeParam]types.Type{}
	for i, parameter := range slices.Concat(slices.Collect(signature.RecvTypeParams().TypeParams()), slices.Collect(signature.TypeParams().TypeParams())) {
		f.typeArgs[parameter] = callee.TypeArgs[i]
	}
}

// lower returns a function that f calls with some arguments.
func (f *function) lower(callee Callee, args []ir.Expr) *Function {
	inner := &function{Lowerer: f.Lowerer, in: f.in, typeArgs: f.typeArgs, instance: f.instance}
	var body *ast.BlockStmt
	var at token.Pos
	name := "literal"
	if callee.Literal != nil {
		at, body = callee.Literal.Pos(), callee.Literal.Body
		name += fmt.Sprint("_", f.in.Fset.Position(at).Line)
	} else {
		at, name, inner.in, inner.instance = callee.Func.Pos(), callee.Func.Name(), f.packages[callee.Func.Pkg()], ""
		body = f.FactsOf(inner.in).bodies[callee.Func.Origin()]
		for _, t := range callee.TypeArgs {
			inner.instance += f.identity(t)
		}
	}
	key := instance{at: at, typeArgs: inner.instance}
	for i, arg := range args {
		if isOwnSlice(arg.Type()) {
			key.ownSlices += fmt.Sprint(i, ";")
		}
	}
	done := f.lowered[key]
	if done == nil {
		done = &Function{}
		f.lowered[key], inner.Function = done, done
		done.refusal, done.finished = remark.Catch(func() {
			if body == nil {
				inner.bail(at, "has no body in Go")
			}
			inner.define(name, at, inner.signatureOf(callee), args, func() { inner.body(body) })
		}), true
	}
	if !done.finished {
		f.bail(at, "is recursive")
	} else if done.refusal != nil {
		panic(done.refusal)
	}
	return done
}

// identity spells a type so that two of one name differ.
func (l *Lowerer) identity(t types.Type) string {
	if l.typeArguments.At(t) == nil {
		l.typeArguments.Set(t, l.typeArguments.Len())
	}
	return fmt.Sprint(l.typeArguments.At(t), ";")
}

// function is the state of one that is being lowered.
type function struct {
	*Lowerer
	*Function
	in       *packages.Package
	typeArgs map[*types.TypeParam]types.Type
	instance string

	results []*types.Var
	// places holds the variables, and hidden the parameters through which those from outside come.
	places map[*types.Var]ir.Expr
	hidden map[*types.Var]*ir.Symbol
	// panicked is the flag's address, and none what is returned once that is set.
	panicked, none *ir.Symbol
	out            *[]ir.Stmt
	around         []*jumpTarget
	labels         map[string]bool
	hasGoto        bool
	// at is where the statement in hand starts, and settled holds those of its operands that were worked out early.
	at      token.Pos
	settled map[ast.Expr]ir.Expr
	// repeats is how often the code in hand is taken to run.
	repeats int
}

func (f *function) define(name string, at token.Pos, signature *types.Signature, args []ir.Expr, body func()) {
	name = ir.Distinct("go_"+spelled(name), func(name string) bool { return f.taken[name] })
	f.taken[name] = true
	f.places, f.hidden, f.labels, f.repeats = map[*types.Var]ir.Expr{}, map[*types.Var]*ir.Symbol{}, map[string]bool{}, 1
	f.settled = map[ast.Expr]ir.Expr{}
	f.results = slices.Collect(signature.Results().Variables())
	fn := &ir.Function{Node: ir.Node{Span: f.span(at)}, Symbol: &ir.Symbol{Name: name, Type: ir.FunctionType, Storage: ir.Static}, Result: f.resultOf(signature, at)}
	f.Function.Function = fn
	for i, v := range parametersOf(signature) {
		param := &ir.Symbol{Name: spelled(v.Name()), Type: f.typeOf(v.Type(), v.Pos()), Storage: ir.Parameter}
		if i < len(args) && isOwnSlice(args[i].Type()) {
			param.Type = args[i].Type()
		}
		fn.Params, f.places[v] = append(fn.Params, param), ir.Ref(param)
	}
	fn.Body = f.block(func() {
		for _, v := range f.results {
			if v.Name() != "" {
				f.declare(v, nil)
			}
		}
		body()
	})
	if f.none != nil {
		fn.Body.Stmts = slices.Insert(fn.Body.Stmts, 0, ir.Stmt(&ir.Declare{Symbol: f.none, Zeroed: true}))
	}
	for _, v := range f.captured {
		fn.Params = append(fn.Params, f.hidden[v])
	}
	for _, v := range f.Variables {
		fn.Params = append(fn.Params, f.hidden[v.Var])
	}
	if f.MayPanic = f.panicked != nil; f.MayPanic {
		fn.Params = append(fn.Params, f.panicked)
	}
}

func (f *function) body(body *ast.BlockStmt) {
	for node := range ast.Preorder(body) {
		branch, ok := node.(*ast.BranchStmt)
		f.hasGoto = f.hasGoto || ok && branch.Tok == token.GOTO
	}
	f.statements(body.List)
}

func (l *Lowerer) span(at token.Pos) ir.Span {
	position := l.home.Fset.Position(at)
	return ir.Span{File: position.Filename, Line: position.Line, Start: int(at)}
}

func (l *Lowerer) bail(at token.Pos, format string, args ...any) {
	remark.Bail(l.span(at), format, args...)
}

// spelled returns a name that C accepts.
func spelled(name string) string {
	var out strings.Builder
	if name == "" || name == "_" {
		return "unused"
	}
	for i, r := range name {
		switch {
		case r > '~':
			fmt.Fprintf(&out, "u%x", r)
		case r == '_' && i == 0:
			out.WriteString("u_")
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
