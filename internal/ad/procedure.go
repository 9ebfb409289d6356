package ad

import (
	"fmt"
	"slices"

	"heddle/internal/ad/adjoint"
	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ad/polish"
	"heddle/internal/ad/prepare"
	"heddle/internal/ad/shadow"
	"heddle/internal/ad/tangent"
	"heddle/internal/ir"
	"heddle/internal/print"
)

// largestHinted counts statements.
const largestHinted = 100

// procedure is the derivative of one head.
type procedure struct {
	*file
	*shadow.Convention
	head prepare.Head
	// params and result are those of the entry, which all the programs of the head share.
	params []*ir.Symbol
	result *ir.Symbol
	// seed stands for the twin of result in an adjoint.
	seed *ir.Symbol
	// survey is the analysis that decides the parameters, the same in every mode.
	survey   *shadow.Shadows
	boundary *shadow.Boundary
	stored   []adjoint.Stored
	// function is the derivative, and helpers are those that it calls.
	function *ir.Function
	helpers  []*ir.Function
}

func (p *procedure) watches() bool { return p.Validity && !p.Adjoint && !p.Test }

// program returns a new copy of the head's program, or nil if its function pointers are open and the sources were not read so.
func (p *procedure) program() *code.Program {
	program := p.Specialize(p.head)
	if p.params == nil {
		p.params, p.result = program.Entry.Params, program.Result
	}
	prepare.ShareParameters(program, p.params)
	if p.watches() {
		prepare.Watch(program)
	}
	m := memory.Analyze(program)
	if prepare.ExpandMoves(m) {
		m = memory.Analyze(program)
	}
	if found, open := prepare.ResolveCalls(m); open && !p.Open {
		return nil
	} else if found {
		prepare.RefuseOtherTargets(memory.Activate(memory.Analyze(program)))
	}
	return program
}

func (p *procedure) canonical(freedom prepare.Freedom) *memory.Activity {
	program := p.program()
	if program == nil {
		return nil
	}
	prepare.Canonicalize(program)
	if freedom == prepare.KeepsEffects {
		return prepare.Simplify(program, freedom)
	}
	prepare.DropEffects(memory.Analyze(program))
	return prepare.ShareLoads(prepare.Privatize(prepare.Simplify(program, freedom), freedom), freedom)
}

// derive reports false if it must be tried again with open function pointers.
func (p *procedure) derive() bool {
	a := p.canonical(prepare.KeepsEffects)
	if a == nil {
		return false
	}
	a.RefuseLosses(func(call *ir.Call) string {
		return rulePrototype(call.Callee, p.Convention, p.Char, isActiveArgument(a, call))
	})
	for _, param := range p.params {
		p.Paired = append(p.Paired, a.Shadowed[a.Variable(param)])
	}
	p.survey = shadow.New(a, p.Convention)
	p.noteKinks(a)
	if p.Adjoint {
		p.reverse()
	} else {
		p.forward()
	}
	p.function.Comment = p.describe()
	return true
}

// split readies a program for its derivative, and returns its twins.
func (p *procedure) split(a *memory.Activity, mayOverlap bool) *shadow.Shadows {
	prepare.PassByPointer(a, p.Adjoint || p.Vector)
	a = memory.Activate(memory.Analyze(a.Program))
	if prepare.Split(a, p.Adjoint, mayOverlap); p.Adjoint {
		prepare.OfferCheckpoints(a.Program, a.ActiveFunctions())
	}
	a = memory.Activate(memory.Analyze(a.Program))
	for i, param := range p.params {
		if a.Shadowed[a.Variable(param)] && !p.Paired[i] {
			panic(fmt.Sprintf("%s has become active", param.Name))
		}
	}
	return shadow.New(a, p.Convention)
}

func (p *procedure) forward() {
	checks := p.survey.Overlaps().Checks
	s := p.split(p.canonical(prepare.KeepsEffects), true)
	p.boundary = s.Bound(true)
	prologue := slices.Concat(p.boundary.Prologue, checks)
	// The source's own functions and jumps are kept, unless the twins need care along the way.
	structured := p.Vector || p.watches() || len(p.boundary.Ahead) > 0 || code.Mentioned(prologue...)[p.Tape]
	if !structured {
		if a := memory.Activate(memory.Analyze(p.program())); slices.Equal(lastingTwins(a), lastingTwins(s.Activity)) {
			s = p.split(a, true)
		} else {
			structured = true
		}
	}
	p.boundary.Insert(s.Functions)
	active := s.ActiveFunctions()
	tangent.Differentiate(s)
	entry := s.Program.Entry
	entry.Body.Stmts = slices.Concat(prologue, entry.Body.Stmts)
	for _, fn := range s.Functions[1:] {
		if p.helpers = append(p.helpers, fn); active[fn] {
			fn.Comment, fn.Symbol.Name = "The tangent of "+fn.Symbol.Name+".", fn.Symbol.Name+p.Suffix()
			// It has grown, and compilers might no longer inline it as they do the original.
			fn.Inlined = len(code.All[ir.Stmt](fn.Body)) <= largestHinted && !s.Program.IsRecursive(fn)
		} else {
			fn.Symbol.Name += "_nodiff"
		}
	}
	p.function = p.entry(entry)
	for _, fn := range append(slices.Clip(p.helpers), p.function) {
		if structured {
			polish.Structured(fn, p.Convention)
		} else {
			polish.Unstructured(fn)
		}
	}
	p.passTape()
	if p.watches() {
		moves := &ir.Symbol{Name: "moves", Type: ir.Pointer{Elem: ir.Float64}, Storage: ir.Parameter}
		p.function.Params = append(p.function.Params, moves)
		p.function.Body.Stmts = polish.BeforeReturn(p.function.Body.Stmts, code.Validity.Call(nil, ir.Ref(p.Tape), ir.Ref(moves)))
	}
	p.openTape(p.function)
}

// lastingTwins names the active cells that the caller sees.
func lastingTwins(a *memory.Activity) (names []string) {
	for _, c := range a.AllCells {
		if a.Active.Has(c) && c.Object.IsLasting() && c.Object.Variable != nil && c.Object.Variable.Type != ir.Type(ir.FunctionType) {
			names = append(names, c.Name())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (p *procedure) reverse() {
	overlap := p.survey.Overlaps()
	var general *ir.Function
	if !ir.Equal(overlap.Test, ir.Truth(false)) {
		general = p.adjoint(prepare.DropsEffects)
		general.Body.Stmts = slices.Insert(general.Body.Stmts, 0, overlap.Checks...)
	}
	if p.function = p.adjoint(prepare.OwnsMemory); general == nil || p.isSame(general, p.function) {
		return
	}
	general.Symbol.Name, general.Symbol.Storage = general.Symbol.Name+"_overlapping", ir.Static
	general.Comment = "The same adjoint, for arguments that overlap."
	call := &ir.Call{Callee: general.Symbol}
	for _, param := range general.Params {
		call.Args = append(call.Args, ir.Ref(param))
	}
	general.Params = p.function.Params
	p.function.Body.Stmts = slices.Concat(overlap.Sizes, ir.When(overlap.Test, call, &ir.Return{}), p.function.Body.Stmts)
	p.helpers = append(p.helpers, general)
}

func (p *procedure) isSame(a, b *ir.Function) bool {
	return len(code.All[ir.Stmt](a.Body)) == len(code.All[ir.Stmt](b.Body)) && print.Definition(a, p.Char) == print.Definition(b, p.Char)
}

func (p *procedure) adjoint(freedom prepare.Freedom) *ir.Function {
	mayOverlap := freedom != prepare.OwnsMemory
	differentiate := func(a *memory.Activity) (*shadow.Shadows, adjoint.Result) {
		s := p.split(a, mayOverlap)
		p.boundary = s.Bound(mayOverlap)
		return s, adjoint.Differentiate(s, p.boundary, adjoint.Options{Budget: p.Budget, MayOverlap: mayOverlap})
	}
	s, made := differentiate(p.canonical(freedom))
	if len(made.Divisible) > 0 && !mayOverlap {
		s, made = differentiate(prepare.Strip(p.canonical(freedom), made.Divisible, freedom))
	}
	entry := s.Program.Entry
	entry.Body.Stmts, p.stored = slices.Concat(p.boundary.Prologue, made.Body, p.boundary.Epilogue), made.Stored
	fn := p.entry(entry)
	for _, each := range append(slices.Clip(made.Helpers), fn) {
		polish.Structured(each, p.Convention)
	}
	p.openTape(fn)
	p.helpers = append(p.helpers, made.Helpers...)
	return fn
}

// entry gives the differentiated entry its name, and its value the conventional form.
func (p *procedure) entry(fn *ir.Function) *ir.Function {
	fn.Symbol.Name += p.Suffix()
	if p.result == nil {
		return fn
	}
	t := ir.ElemOf(p.result.Type)
	// A pointer parameter gives way to a variable.
	replace := func(param *ir.Symbol, by *ir.Symbol) {
		fn.Params = slices.DeleteFunc(slices.Clone(fn.Params), func(other *ir.Symbol) bool { return other == param })
		ir.RewriteExprs(fn.Body, func(e ir.Expr) ir.Expr {
			return code.Substitute(e, map[*ir.Symbol]ir.Expr{param: &ir.Address{Of: ir.Ref(by)}})
		})
		if by.Storage == ir.Local {
			fn.Body.Stmts = slices.Insert(fn.Body.Stmts, 0, ir.Stmt(&ir.Declare{Symbol: by, Zeroed: !code.IsSimple(t)}))
		}
	}
	returning := func(param *ir.Symbol) {
		value := ir.NewLocal(param.Name, t)
		replace(param, value)
		if last := len(fn.Body.Stmts) - 1; !ir.Is[*ir.Return](fn.Body.Stmts[last]) {
			fn.Body.Stmts = append(fn.Body.Stmts, &ir.Return{})
		}
		for _, exit := range code.All[*ir.Return](fn.Body) {
			exit.Value = ir.Ref(value)
		}
		fn.Result = t
	}
	switch hasTwin := p.Paired[len(p.Paired)-1]; {
	case p.Adjoint:
		if replace(p.result, ir.NewLocal("result", t)); hasTwin && !p.Vector {
			if p.seed == nil {
				p.seed = &ir.Symbol{Name: "resultb", Type: t, Storage: ir.Parameter}
			}
			replace(p.survey.Twin(p.result), p.seed)
			fn.Params = append(fn.Params, p.seed)
		}
	case !hasTwin:
		returning(p.result)
	case !p.Vector:
		returning(p.survey.Twin(p.result))
	}
	return fn
}

// passTape gives the tape to the helpers of a tangent that use it.
func (p *procedure) passTape() {
	users := map[*ir.Symbol]bool{}
	for before := -1; before < len(users); {
		before = len(users)
		for _, fn := range p.helpers {
			for sym := range code.Mentioned(fn.Body) {
				if sym == p.Tape || users[sym] {
					users[fn.Symbol] = true
				}
			}
		}
	}
	for _, fn := range append(slices.Clip(p.helpers), p.function) {
		if users[fn.Symbol] {
			fn.Params = append(fn.Params, p.Tape)
		}
		for _, call := range code.All[*ir.Call](fn.Body) {
			if users[call.Callee] {
				call.Args = append(call.Args, ir.Ref(p.Tape))
			}
		}
	}
}

// openTape makes an entry take working memory, if it uses any, and hand it back.
func (p *procedure) openTape(fn *ir.Function) {
	if code.Mentioned(fn.Body)[p.Tape] {
		body := polish.BeforeReturn(fn.Body.Stmts, code.Close.Call(nil, ir.Ref(p.Tape)))
		fn.Body.Stmts = append(code.List(&ir.Declare{Symbol: p.Tape}, code.Open.Call(p.Tape)), body...)
	}
}

func (p *procedure) prototype() string { return print.Prototype(p.function, p.Char) }
