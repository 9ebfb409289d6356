// Package adjoint differentiates a canonical program in reverse.
//
// The forward sweep runs what the reverse sweep will need. When that reaches a statement, each value that it needs is as
// it was there: what was overwritten is restored, and the variables of a block are stored or worked out again.
package adjoint

import (
	"fmt"
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ad/section"
	"heddle/internal/ad/shadow"
	"heddle/internal/ir"
)

// Options are the choices that hold for a whole program.
type Options struct {
	// Budget is the bytes that time loops may use, or 0 for the default.
	Budget int64
	// MayOverlap is set when the caller's objects may be one.
	MayOverlap bool
}

// Stored is a value that the forward sweep keeps for the reverse.
type Stored struct {
	At   ir.Span
	Name string
	How  string
}

// Result is the code of an adjoint.
type Result struct {
	// Body is that of the entry, and Helpers are the functions that it calls.
	Body    []ir.Stmt
	Helpers []*ir.Function
	Stored  []Stored
	// Divisible holds the loops that are recorded a step at a time, although their iterations are independent.
	Divisible []code.Line
}

// program is the state that all functions share.
type program struct {
	// analysis sees the twins too.
	analysis *memory.Memory
	Options
	shadows   *shadow.Shadows
	reversals map[ir.Stmt]reversal
	functions map[*ir.Symbol]*function
	entry     *function
	// needed holds the cells, other than registers, that any part of the reverse sweep reads.
	needed memory.Set
	// given holds the inputs that are copied, to be put back at the end.
	given      memory.Set
	everything memory.Set
	result     Result
}

// Differentiate returns the adjoint of a program whose expressions have been split, and whose active numbers are passed by pointer.
func Differentiate(s *shadow.Shadows, boundary *shadow.Boundary, options Options) Result {
	p := &program{Options: options, shadows: s, reversals: reverseStatements(s, options.MayOverlap), functions: map[*ir.Symbol]*function{}}
	boundary.Insert(s.Functions)
	s.Mirror(func(ir.Stmt) []ir.Stmt { return nil }, nil)
	var extra []ir.Stmt
	for _, fn := range s.Functions {
		nameDecisions(s.Memory, fn)
		ir.Walk(fn.Body, func(stmt ir.Stmt) bool { extra = append(extra, p.reversals[stmt].stmts...); return true })
	}
	p.analysis = memory.Analyze(s.Program, extra...)
	for _, fn := range p.analysis.Functions {
		p.functions[fn.Symbol] = newFunction(p, section.New(p.analysis, fn, options.MayOverlap))
	}
	p.entry = p.functions[s.Program.Entry.Symbol]
	p.plan()
	p.keepInputs()
	scope := &root{direct: true}
	forward, reverse := p.entry.block(p.entry.Function.Body, p.entry.instances[nil], scope)
	p.result.Body = slices.Concat(scope.declarations, commented("Forward sweep", forward), commented("Reverse sweep", reverse))
	return p.result
}

func commented(text string, stmts []ir.Stmt) []ir.Stmt {
	if ir.Find(ir.Seq(stmts...), func(s ir.Stmt) bool { return ir.Is[*ir.Assign](s) || ir.Is[*ir.Call](s) }) == nil {
		return stmts
	}
	return append(code.List(&ir.Comment{Text: text}), stmts...)
}

// nameDecisions puts each condition, and each address that a store could change, in a register that the statement leaves alone.
// It ends each block with an empty comment, which stands for the block's end.
func nameDecisions(m *memory.Memory, fn *ir.Function) {
	isRegister := code.Registers(fn)
	code.Replace(fn.Body, func(stmt ir.Stmt) (stmts []ir.Stmt) {
		switch s := stmt.(type) {
		case *ir.If:
			if sym := ir.SymbolOf(s.Cond); !isRegister(sym) || ir.Find(s, func(s ir.Stmt) bool { return ir.Defined(s) == sym }) != nil {
				s.Cond, stmts = code.Bind("taken", s.Cond, ir.Node{Span: s.Cond.Pos()})
			}
		case *ir.Assign:
			if !code.IsFloat(s.Place.Type()) && ir.SymbolOf(s.Place) == nil && !m.IsApart(s.Place, code.AddressOf(s.Place), true) {
				var pointer ir.Expr
				pointer, stmts = code.Bind(code.NameOf(s.Place)+"_at", code.AddressOf(s.Place), s.Node)
				s.Place = code.Deref(pointer)
			}
		}
		return append(stmts, stmt)
	})
	for _, block := range code.All[*ir.Block](fn.Body) {
		if len(block.Stmts) > 0 {
			block.Stmts = append(block.Stmts, &ir.Comment{})
		}
	}
}

// sweeps returns the two halves of a function that is not inlined. The first leaves a frame for the second.
func (f *function) sweeps() (forward, reverse *ir.Function) {
	if f.forward != nil {
		return f.forward, f.reverse
	}
	fn, at, tape := f.Function, f.frame, f.shadows.Tape
	left := &ir.Symbol{Name: "frame_out", Type: ir.Pointer{Elem: at.pointer.Type}, Storage: ir.Parameter}
	f.forward = f.variant("_fwd", fn.Result, slices.Concat(fn.Params, []*ir.Symbol{tape, left}))
	f.forward.Comment = fmt.Sprintf("Runs %s, and records what its reverse sweep needs.", fn.Symbol.Name)
	f.reverse = f.variant("_bwd", ir.Void, slices.Concat([]*ir.Symbol{at.pointer, tape}, f.shadows.Shared()))
	ahead, back := f.block(fn.Body, f.instances[nil], at)
	if at.record.Size == 0 {
		at.slot("unused", ir.Bool)
	}
	own := ir.NewLocal(at.pointer.Name, at.pointer.Type)
	f.forward.Body.Stmts = slices.Concat(code.List(&ir.Declare{Symbol: own}, at.push(own, tape), code.Set(code.Deref(ir.Ref(left)), ir.Ref(own))), ahead, f.exit())
	ir.SubstituteIn(f.forward.Body, map[*ir.Symbol]ir.Expr{at.pointer: ir.Ref(own)})
	at.pointer.Storage, f.reverse.Body.Stmts = ir.Parameter, back
	return f.forward, f.reverse
}

// unrecorded returns a function that is not inlined as it runs when nothing is recorded.
func (f *function) unrecorded() *ir.Function {
	if f.plain == nil {
		f.plain = f.variant("_nodiff", f.Function.Result, append(slices.Clip(f.Function.Params), f.shadows.Tape))
		run := f.slice(f.Function.Body, nil, f.liveOnReturn(), false)
		run.ahead = merged(f.kept, f.noted)
		f.plain.Body.Stmts = append(f.unchanged(f.Function.Body, run), f.exit()...)
	}
	return f.plain
}

func (f *function) variant(suffix string, result ir.Type, params []*ir.Symbol) *ir.Function {
	symbol := &ir.Symbol{Name: f.Function.Symbol.Name + suffix, Type: ir.FunctionType, Storage: ir.Static}
	fn := &ir.Function{Node: f.Function.Node, Symbol: symbol, Params: params, Result: result, Body: ir.Seq()}
	f.result.Helpers = append(f.result.Helpers, fn)
	return fn
}

func (f *function) exit() (stmts []ir.Stmt) {
	for _, exit := range code.All[*ir.Return](f.Function.Body) {
		stmts = append(stmts, ir.Clone(exit))
	}
	return stmts
}

func merged(a, b map[ir.Stmt][]ir.Stmt) map[ir.Stmt][]ir.Stmt {
	both := map[ir.Stmt][]ir.Stmt{}
	for _, part := range []map[ir.Stmt][]ir.Stmt{a, b} {
		for s, stmts := range part {
			both[s] = append(both[s], stmts...)
		}
	}
	return both
}
