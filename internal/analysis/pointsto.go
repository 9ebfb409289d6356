package analysis

import (
	"cmp"
	"math"
	"slices"

	"heddle/internal/ir"
)

// MayAlias reports whether the pointers p and q, expressions in any functions
// of the unit, may ever point into the same object. It trusts neither types nor restrict.
func (f *Facts) MayAlias(p, q ir.Expr) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	pointers := f.pointsTo()
	a, b := pointers.value(p), pointers.value(q)
	pointers.solve()
	return pointers.overlap(a, b)
}

// MayReach is like [Facts.MayAlias], but knows that no pointer leads to a variable that is not exposed.
func (f *Facts) MayReach(pointer, object ir.Expr) bool {
	variable := VariableBehind(object)
	return (variable == nil || f.Exposed(variable) || ir.Mentions(pointer, variable)) && f.MayAlias(pointer, object)
}

// pointsTo returns the constraints of the whole unit.
func (f *Facts) pointsTo() *pointsTo {
	if f.pointers == nil {
		f.pointers = newPointsTo(f)
		for _, fn := range f.unit.Functions {
			f.pointers.admitUnseenCallers(fn)
		}
		f.pointers.finish(math.MaxInt)
	}
	return f.pointers
}

// pointsTo turns functions, and all that they call, into inclusion constraints. Values of every type are
// followed, since the bytes of a pointer can be copied as anything.
type pointsTo struct {
	*inclusions
	facts *Facts
	// variables holds the cell of each variable, and owners the reverse.
	variables map[*ir.Symbol]cell
	owners    map[cell]*ir.Symbol
	// results holds the cell of what each entered function returns, and waiting those whose bodies are still to be seen.
	results map[*ir.Function]cell
	waiting []*ir.Function
	// ordered holds, for an allocation wrapper, a cell that points to the blocks of all its calls.
	ordered map[*ir.Function]cell
	// partial is set if the rest of the unit goes unseen, and so may do anything with static variables.
	partial bool
	// forms, if not nil, already holds what each call may amount to.
	forms map[*ir.Call][]*ir.Call
	// complete is set once all the functions have been seen, and unseen holds the variables first met after that.
	complete bool
	unseen   map[cell]bool
}

func newPointsTo(f *Facts) *pointsTo {
	return &pointsTo{
		inclusions: newInclusions(),
		facts:      f,
		variables:  map[*ir.Symbol]cell{},
		owners:     map[cell]*ir.Symbol{},
		results:    map[*ir.Function]cell{},
		ordered:    map[*ir.Function]cell{},
		unseen:     map[cell]bool{},
	}
}

// enter adds fn to the functions to be seen.
func (p *pointsTo) enter(fn *ir.Function) {
	if _, entered := p.results[fn]; !entered {
		p.results[fn], p.ordered[fn], p.waiting = p.newCellFor(fn.Result), p.newCell(), append(p.waiting, fn)
	}
}

// finish sees the entered functions and their callees. It returns the number of their statements, and stops once that is over budget.
func (p *pointsTo) finish(budget int) (size int) {
	for p.solve(); len(p.waiting) > 0 && size <= budget; p.solve() {
		fn := p.waiting[0]
		p.waiting = p.waiting[1:]
		size += p.function(fn)
	}
	p.complete = len(p.waiting) == 0
	return size
}

func (p *pointsTo) variable(sym *ir.Symbol) cell {
	c, ok := p.variables[sym]
	if ok {
		return c
	}
	c = p.newCellFor(sym.Type)
	p.variables[sym], p.owners[c] = c, sym
	isShared := sym.Escaped || sym.Storage == ir.External || p.partial && !sym.IsAutomatic()
	switch {
	case isShared && sym.ReadOnly && len(sym.InitialNames) > 0:
		p.seal(c)
	case isShared:
		p.escape(c)
	case p.complete:
		p.unseen[c] = true
		p.point(c, anywhere)
	}
	if !sym.IsAutomatic() && sym.Initial == nil {
		p.initialize(c, sym.InitialNames)
	}
	return c
}

// initialize gives a static variable all that an initializer could make of these names.
func (p *pointsTo) initialize(c cell, names []*ir.Symbol) {
	p.point(c, literals)
	for _, name := range names {
		p.point(c, p.variable(name))
		if name.ReadOnly {
			p.copy(c, p.variable(name))
		}
	}
}

// admitUnseenCallers enters fn, for the callers that the unit shows and for any others.
func (p *pointsTo) admitUnseenCallers(fn *ir.Function) {
	if p.enter(fn); !p.facts.hasUnseenCallers(fn) {
		return
	}
	for _, param := range fn.Params {
		c := p.variable(param)
		p.point(c, unknown)
		if fn.HasHiddenCalls {
			p.point(c, anywhere)
		}
	}
	if p.facts.holdersOf(fn) != nil {
		p.point(p.ordered[fn], unknown)
	} else {
		p.copy(unknown, p.results[fn])
	}
}

// function sees the body of fn, and returns the number of its statements.
func (p *pointsTo) function(fn *ir.Function) (size int) {
	for _, param := range fn.Params {
		p.variable(param)
	}
	if fn.Frozen != "" {
		p.point(p.results[fn], unknown)
	}
	ir.Walk(fn.Body, func(s ir.Stmt) bool {
		p.statement(fn, s)
		size++
		return true
	})
	return size
}

func (p *pointsTo) statement(fn *ir.Function, s ir.Stmt) {
	for _, slot := range ir.Slots(s) {
		ir.Visit(*slot, p.escapeIfInteger)
	}
	switch s := s.(type) {
	case *ir.Declare:
		p.flow(p.variable(s.Symbol), s.Init)
	case *ir.Assign:
		if variable, pointer := ir.RootOf(s.Place); variable != nil {
			p.flow(p.partOf(p.variable(variable), labelOf(s.Place)), s.Value)
		} else {
			p.store(p.value(pointer), p.value(s.Value), labelOf(s.Place))
		}
	case *ir.For:
		p.flow(p.variable(s.Counter), s.Start)
		p.flow(p.variable(s.Counter), s.Step)
	case *ir.Return:
		p.flow(p.results[fn], s.Value)
	case *ir.Call:
		p.call(fn, s)
	case *ir.Opaque:
		if s.Unordered != nil {
			break
		}
		for _, sym := range s.Mentions {
			if IsScalarVariable(sym) {
				p.share(p.variable(sym))
			} else {
				p.escape(p.variable(sym))
			}
		}
	}
}

// escapeIfInteger handles a pointer that becomes an integer, which can be rebuilt without any flow of data.
func (p *pointsTo) escapeIfInteger(e ir.Expr) {
	if isPointerAsInteger(e) {
		p.flow(unknown, e)
	}
}

func (p *pointsTo) call(caller *ir.Function, call *ir.Call) {
	var result cell
	if call.Result != nil {
		result = p.variable(call.Result)
	} else {
		result = p.newCell()
	}
	for _, form := range p.forms[call] {
		p.directCall(caller, form, result)
	}
	if p.forms != nil {
		return
	}
	if call.Pointer == nil {
		p.directCall(caller, call, result)
		return
	}
	// The arguments are bound only when a target turns up, and by then their variables must be known.
	VisitUses(call, func(sym *ir.Symbol) { p.variable(sym) })
	var seen []cell
	p.watch(p.value(call.Pointer), func(target cell) {
		if callee, isCode := p.codeAt(target); isCode && !slices.Contains(seen, target) {
			seen = append(seen, target)
			p.directCall(caller, callTo(cmp.Or(callee, call.Callee), call), result)
		}
	})
}

func (p *pointsTo) directCall(caller *ir.Function, call *ir.Call, result cell) {
	if fn := p.facts.calls.bodies[call.Callee]; fn != nil {
		p.enter(fn)
		p.bind(fn, call.Args)
		if p.facts.holdersOf(fn) != nil {
			block := p.allocate(caller, call.Result)
			p.copy(result, block)
			p.copy(p.ordered[fn], block)
		} else {
			p.copy(result, p.results[fn])
		}
	}
	if p.facts.Callee(call) != nil {
		return
	}
	switch p.facts.libraryBehaviour(call) {
	case computes, draws, inspects, scans, releases:
	case fills:
		p.flow(result, call.Args[0])
	case copies:
		contents := p.newCell()
		p.load(contents, p.value(call.Args[1]), label{})
		p.store(p.value(call.Args[0]), contents, label{})
		p.flow(result, call.Args[0])
	case allocates:
		p.copy(result, p.allocate(caller, call.Result))
	case reallocates:
		p.point(result, p.newObject())
		p.flow(result, call.Args[0])
	case allocatesInto:
		p.store(p.value(call.Args[0]), p.allocate(caller, AddressedVariable(ir.Uncast(call.Args[0]))), label{})
	case unknownBehaviour:
		for _, arg := range call.Args {
			p.flow(unknown, arg)
		}
		p.point(result, unknown)
	}
}

// allocate returns a cell that points to the new block which fn puts in the variable into.
// In a wrapper, that is also the block of each of its calls.
func (p *pointsTo) allocate(fn *ir.Function, into *ir.Symbol) cell {
	pointer := p.newCell()
	p.point(pointer, p.newObject())
	if p.facts.holdersOf(fn)[into] {
		p.copy(pointer, p.ordered[fn])
	}
	return pointer
}

// targetsOf returns the objects that a pointer may point into, which the caller must not change.
func (p *pointsTo) targetsOf(pointer ir.Expr) []cell {
	c := p.value(pointer)
	p.solve()
	return slices.Clip(p.cells[c].targets)
}

// objectsAt returns the objects that place may lie in.
func (p *pointsTo) objectsAt(place ir.Expr) []cell {
	variable, pointer := ir.RootOf(place)
	if variable != nil {
		return []cell{p.variable(variable)}
	}
	if targets := p.targetsOf(pointer); len(targets) > 0 {
		return targets
	}
	// A pointer with no known origin is not trusted to be null.
	return []cell{anywhere}
}

// bind passes arguments to parameters. Extra arguments can only be reached by opaque means.
func (p *pointsTo) bind(fn *ir.Function, args []ir.Expr) {
	for i, arg := range args {
		to := unknown
		if i < len(fn.Params) {
			to = p.variable(fn.Params[i])
		}
		p.flow(to, arg)
	}
}

// value returns a cell that holds what e does.
func (p *pointsTo) value(e ir.Expr) cell {
	if sym := ir.SymbolOf(e); sym != nil {
		return p.variable(sym)
	}
	c := p.newCellFor(e.Type())
	p.flow(c, e)
	return c
}

// flow records to = e, unless e is nil.
func (p *pointsTo) flow(to cell, e ir.Expr) {
	if e == nil || e.Type() == ir.Bool {
		return
	}
	switch e := e.(type) {
	case *ir.Const:
		if e.Int != 0 && ir.IsPointer(e.Of) {
			p.point(to, unknown)
		}
	case *ir.Text:
		p.point(to, unknown)
	case *ir.Var, *ir.Index, *ir.Field:
		p.read(to, e)
	case *ir.Address:
		if variable, pointer := ir.RootOf(e.Of); variable != nil {
			p.point(to, p.variable(variable))
		} else {
			p.flow(to, pointer)
		}
	case *ir.Convert:
		if ir.IsPointer(e.To) && !ir.IsPointer(e.X.Type()) {
			p.point(to, unknown)
		}
		p.flow(to, e.X)
	default:
		if isPointerDifference(e) {
			// Both objects escape, which covers any pointer that is rebuilt from it.
			p.point(to, unknown)
			return
		}
		for _, operand := range ir.Operands(e) {
			p.flow(to, operand)
		}
	}
}

func isPointerDifference(e ir.Expr) bool {
	difference, ok := e.(*ir.Binary)
	return ok && difference.Op == ir.Sub && isPointerAsInteger(difference.X) && isPointerAsInteger(difference.Y)
}

func isPointerAsInteger(e ir.Expr) bool {
	c, ok := e.(*ir.Convert)
	return ok && ir.ScalarOf(c.To).IsInteger() && ir.IsPointer(c.X.Type())
}

func (p *pointsTo) read(to cell, place ir.Expr) {
	switch variable, root := ir.RootOf(place); {
	case variable != nil:
		p.copy(to, p.partOf(p.variable(variable), labelOf(place)))
	case ir.IsPointer(root.Type()):
		p.load(to, p.value(root), labelOf(place))
	default:
		p.flow(to, root)
	}
}
