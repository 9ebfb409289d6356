package code

import (
	"maps"
	"slices"

	"heddle/internal/ir"
)

// Registers returns a test for the automatic scalars and pointers whose address fn never takes.
func Registers(fn *ir.Function) func(*ir.Symbol) bool {
	exposed := map[*ir.Symbol]bool{}
	ir.VisitExprs(fn.Body, func(e ir.Expr) {
		if address, ok := e.(*ir.Address); ok {
			exposed[ir.SymbolOf(address.Of)] = true
		}
	})
	return func(sym *ir.Symbol) bool {
		return sym != nil && sym.IsAutomatic() && IsSimple(sym.Type) && !exposed[sym]
	}
}

// version is one value that a register may hold: an assignment's, none yet, or either of two that meet.
type version struct {
	variable *ir.Symbol
	// joins are the versions that meet here, and loop is set where they do so from one iteration to the next.
	joins     []*version
	loop      ir.Stmt
	undefined bool
	used      bool
	web       *version
	renamed   *ir.Symbol
}

func (v *version) root() *version {
	if v.web == nil {
		return v
	}
	v.web = v.web.root()
	return v.web
}

func (v *version) unite(other *version) {
	if a, b := v.root(), other.root(); a != b {
		b.web = a
	}
}

type versions map[*ir.Symbol]*version

// webs separates the unrelated uses of each register.
type webs struct {
	isRegister func(*ir.Symbol) bool
	entry      versions
	// stand holds the version for which each provisional symbol stands.
	stand map[*ir.Symbol]*version
	used  []*version
}

// SplitWebs gives each group of assignments that reach a common use a variable of its own, declared as deep
// as it can be. fn must be structured.
func SplitWebs(fn *ir.Function) {
	isRegister, counters := Registers(fn), map[*ir.Symbol]bool{}
	for _, loop := range All[*ir.For](fn.Body) {
		counters[loop.Counter] = true
	}
	w := &webs{isRegister: func(sym *ir.Symbol) bool { return isRegister(sym) && !counters[sym] }, entry: versions{}, stand: map[*ir.Symbol]*version{}}
	w.block(fn.Body, versions{})
	for i := 0; i < len(w.used); i++ {
		for _, joined := range w.used[i].joins {
			w.used[i].unite(joined)
			w.use(joined)
		}
	}
	for sym, first := range w.entry {
		if !first.undefined {
			first.root().renamed = sym
		}
	}
	var locals []*ir.Symbol
	symbolOf := func(v *version) *ir.Symbol {
		if v = v.root(); v.renamed == nil {
			v.renamed = ir.NewLocal(v.variable.Name, v.variable.Type)
			v.renamed.Span, locals = v.variable.Span, append(locals, v.renamed)
		}
		return v.renamed
	}
	ir.Renaming{Symbol: func(sym *ir.Symbol) *ir.Symbol {
		if v := w.stand[sym]; v != nil {
			return symbolOf(v)
		}
		return sym
	}}.Stmt(fn.Body)
	carried, unset := map[ir.Stmt][]*ir.Symbol{}, map[*ir.Symbol]bool{}
	for _, v := range w.used {
		if v.loop != nil {
			carried[v.loop] = append(carried[v.loop], symbolOf(v))
		}
		unset[symbolOf(v)] = unset[symbolOf(v)] || v.undefined
	}
	declare(fn.Body, locals, carried, unset)
}

func (w *webs) use(v *version) {
	if !v.used {
		v.used, w.used = true, append(w.used, v)
	}
}

func (w *webs) current(sym *ir.Symbol, state versions) *version {
	if state[sym] != nil {
		return state[sym]
	}
	if w.entry[sym] == nil {
		w.entry[sym] = &version{variable: sym, undefined: sym.Storage != ir.Parameter}
	}
	return w.entry[sym]
}

func (w *webs) provisional(v *version) *ir.Symbol {
	sym := &ir.Symbol{Name: v.variable.Name, Type: v.variable.Type}
	w.stand[sym] = v
	return sym
}

func (w *webs) read(slot *ir.Expr, state versions) {
	*slot = ir.Rewrite(*slot, func(e ir.Expr) ir.Expr {
		if sym := ir.SymbolOf(e); w.isRegister(sym) {
			w.use(w.current(sym, state))
			return &ir.Var{Node: ir.Node{Span: e.Pos()}, Symbol: w.provisional(w.current(sym, state))}
		}
		return nil
	})
}

func (w *webs) write(sym *ir.Symbol, state versions) *ir.Symbol {
	state[sym] = &version{variable: sym}
	return w.provisional(state[sym])
}

func (w *webs) block(b *ir.Block, state versions) {
	b.Stmts = slices.DeleteFunc(b.Stmts, func(s ir.Stmt) bool {
		if d, ok := s.(*ir.Declare); ok && w.isRegister(d.Symbol) {
			state[d.Symbol] = &version{variable: d.Symbol, undefined: true}
			return true
		}
		w.stmt(s, state)
		return false
	})
}

func (w *webs) stmt(s ir.Stmt, state versions) {
	if assign, ok := s.(*ir.Assign); ok && w.isRegister(ir.SymbolOf(assign.Place)) {
		sym := ir.SymbolOf(assign.Place)
		old, accumulates := w.current(sym, state), Update(s) != nil && IsReal(assign.Place)
		w.read(&assign.Value, state)
		if assign.Place = (&ir.Var{Node: ir.Node{Span: assign.Place.Pos()}, Symbol: w.write(sym, state)}); accumulates {
			old.unite(state[sym])
		}
		return
	}
	if loop, ok := s.(*ir.Loop); ok {
		w.loop(s, &loop.Cond, ir.Seq(loop.Body, loop.Post), state)
		return
	}
	for _, slot := range ir.Slots(s) {
		w.read(slot, state)
	}
	switch s := s.(type) {
	case *ir.Block:
		w.block(s, state)
	case *ir.Call:
		if w.isRegister(s.Result) {
			s.Result = w.write(s.Result, state)
		}
	case *ir.For:
		w.loop(s, nil, s.Body, state)
	case *ir.If:
		assigned := w.assignedIn(s)
		before := versions{}
		for _, sym := range assigned {
			before[sym] = w.current(sym, state)
		}
		w.block(s.Then, state)
		then := versions{}
		for _, sym := range assigned {
			then[sym] = w.current(sym, state)
		}
		maps.Copy(state, before)
		w.block(s.Else, state)
		for _, sym := range assigned {
			state[sym] = &version{variable: sym, joins: []*version{then[sym], state[sym]}}
		}
	}
}

func (w *webs) loop(s ir.Stmt, cond *ir.Expr, body *ir.Block, state versions) {
	heads := versions{}
	for _, sym := range w.assignedIn(s) {
		heads[sym] = &version{variable: sym, loop: s, joins: []*version{w.current(sym, state)}}
	}
	if maps.Copy(state, heads); cond != nil {
		w.read(cond, state)
	}
	w.block(body, state)
	for sym, head := range heads {
		head.joins, state[sym] = append(head.joins, state[sym]), head
	}
}

func (w *webs) assignedIn(s ir.Stmt) (assigned []*ir.Symbol) {
	seen := map[*ir.Symbol]bool{}
	ir.Walk(s, func(s ir.Stmt) bool {
		if sym := ir.Defined(s); w.isRegister(sym) && !seen[sym] {
			seen[sym], assigned = true, append(assigned, sym)
		}
		return true
	})
	return assigned
}
