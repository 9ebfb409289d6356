package fortran

import (
	"slices"
	"strings"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
)

// Only a procedure that will be printed again needs its allocations, its stops and its calls of unknown code spelled out.

func (l *lowerer) action(s *syntax.Action) {
	switch {
	case !l.config.Redeclares:
	case isOutput(s) && l.onlyPrints(s):
		return
	case s.Keyword == "stop" || s.Keyword == "errorstop":
		l.library("exit", nil, ir.Number(ir.Int32, 1))
		return
	case s.Keyword == "allocate" || s.Keyword == "deallocate":
		l.allocation(s)
		return
	}
	switch s.Keyword {
	case "allocate", "deallocate", "nullify", "stop", "pause", "assign":
		unsupported("%s statement", withArticle(strings.ToUpper(s.Keyword)))
	case "errorstop":
		unsupported("an ERROR STOP statement")
	}
	unsupported("input or output")
}

func withArticle(word string) string {
	if word[0] == 'A' {
		return "an " + word
	}
	return "a " + word
}

// onlyPrints reports whether output changes no variable that Heddle models.
func (l *lowerer) onlyPrints(s *syntax.Action) bool {
	return len(s.Labels) == 0 && !slices.ContainsFunc(s.Args, func(arg syntax.Arg) bool { return arg.Keyword == "iostat" })
}

func (l *lowerer) library(name string, result *ir.Symbol, args ...ir.Expr) {
	call := ir.CallOf(name, args...)
	call.Node, call.Result, call.Callee.Declaration = l.here, result, &ir.Declaration{Header: "stdlib.h"}
	l.add(call)
}

// isOwned reports whether the IR allocates the variable itself.
func (s *storage) isOwned() bool {
	return s.variable.Binding == ir.Allocatable && len(s.symbols) > 0 && s.variable.Module == "" && s.params == nil &&
		(s.symbols[0].IsAutomatic() || s.symbols[0].Declaration != nil && s.symbols[0].Declaration.Defined)
}

func (l *lowerer) allocation(s *syntax.Action) {
	var source *value
	for _, arg := range s.Args {
		switch arg.Keyword {
		case "source", "mold":
			source = new(l.expr(arg.Value))
		case "stat":
			status := l.expr(arg.Value)
			l.set(status.scalar(), ir.Number(status.typ.scalar(), 0))
		}
	}
	for _, arg := range s.Args {
		if arg.Keyword != "" {
			continue
		}
		object, lowers, shape := arg.Value, []ir.Expr(nil), []ir.Expr(nil)
		if apply, ok := object.(*syntax.Apply); ok {
			object = apply.Base
			for _, dim := range apply.Args {
				first, last := boundsOf(dim.Value)
				lowers = append(lowers, l.indexOr(first, ir.Int(1)))
				shape = append(shape, count(lowers[len(lowers)-1], l.index(last)))
			}
		} else if source != nil {
			shape = source.sized()
			for d := range shape {
				lowers = append(lowers, lowerOf(*source, d))
			}
		}
		v := l.expr(object)
		if v.whole == nil || !v.whole.isOwned() || v.derived != nil {
			unsupported("an allocation of something other than the procedure's own array of numbers")
		}
		if s.Keyword == "deallocate" {
			l.deallocate(v.whole)
			continue
		}
		if l.allocate(v.whole, lowers, shape); slices.ContainsFunc(s.Args, func(arg syntax.Arg) bool { return arg.Keyword == "source" }) {
			l.assignArray(v, *source, nil)
		}
	}
}

func (l *lowerer) allocate(s *storage, lowers, shape []ir.Expr) {
	if len(shape) != len(s.extent) {
		unsupported("an allocation that Heddle cannot follow")
	}
	pointer := s.symbols[0]
	elem := ir.ElemOf(pointer.Type)
	for range len(s.pitch) {
		elem = ir.ElemOf(elem)
	}
	for d := range shape {
		l.set(s.extent[d], shape[d])
		l.set(s.lower[d], lowers[d])
	}
	block := l.invent("tmp", ir.Pointer{Elem: ir.Void})
	l.library("malloc", block, ir.Cast(ir.Uint64, ir.Bin(ir.Mul, product(s.extent), ir.Bytes(elem))))
	l.set(ir.Ref(pointer), ir.Cast(pointer.Type, ir.Ref(block)))
	l.set(ir.Operands(s.exists)[0], ir.Number(ir.Int32, 1))
}

func (l *lowerer) deallocate(s *storage) {
	pointer := ir.Ref(s.symbols[0])
	l.when(s.exists, func() {
		l.library("free", nil, ir.Cast(ir.Pointer{Elem: ir.Void}, pointer))
		l.set(ir.Operands(s.exists)[0], ir.Number(ir.Int32, 0))
	})
}

// callOutside calls a procedure that the files do not define, with the address of each argument.
func (l *lowerer) callOutside(name string, args []syntax.Arg, isFunction bool) value {
	e := l.lookup(name)
	if e != nil && (e.dummy || e.specifics != nil || e.module != "") || (e == nil || !e.isProcedure()) && slices.Contains(otherIntrinsics, name) {
		unsupported("a call of `%s`, whose source is not among the files", name)
	}
	p, t := &passer{lowerer: l}, l.implicitType(name)
	if e != nil {
		t = e.typ()
	}
	call := &ir.Call{Node: l.here}
	signature := &ir.Signature{Result: ir.Void}
	for _, arg := range args {
		v, dummy := new(l.expr(arg.Value)), &entity{name: "argument", usage: usage{passed: true}}
		if !v.isPlace || v.constant || !v.inRows && v.shape != nil {
			v = p.copied(*v, dummy)
		}
		address := rowsAt(*p.packed(v, dummy), ir.Pointer{})
		call.Args, signature.Params = append(call.Args, address), append(signature.Params, address.Type())
	}
	if isFunction {
		call.Result, call.Declares, signature.Result = l.invent(name, t.mustBeScalar()), true, t.scalar()
	}
	if at := slices.IndexFunc(l.Symbols, func(sym *ir.Symbol) bool { return sym.Type == ir.Type(ir.FunctionType) && sym.Origin.Name == name }); at >= 0 {
		call.Callee = l.Symbols[at]
	} else {
		call.Callee = l.lasting(name, ir.FunctionType, ir.External)
		call.Callee.Span, call.Callee.Origin, call.Callee.Declaration.Signature = l.here.Span, &ir.Origin{Variable: &ir.Variable{Name: name}}, signature
	}
	l.add(call)
	for _, step := range p.afterwards {
		step()
	}
	return scalarValue(t, ir.Ref(call.Result))
}
