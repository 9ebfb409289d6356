package prepare

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// Freedom is how much of what the function does outside its own variables may be left out.
type Freedom uint8

// The freedoms.
const (
	// KeepsEffects computes all that the function does.
	KeepsEffects Freedom = iota
	// DropsEffects need not free memory. The caller's objects may overlap.
	DropsEffects
	// OwnsMemory need not store what it does not read again, since the caller's objects are apart.
	OwnsMemory
)

// Simplify moves what it can into registers, and replaces pointers by what they point to. The program must be canonical.
func Simplify(p *code.Program, freedom Freedom) *memory.Activity {
	const mostRounds = 8
	for round := 0; ; round++ {
		for _, fn := range p.Functions() {
			if cleanRegisters(fn, fn == p.Entry); freedom != KeepsEffects && scalarize(fn) {
				cleanRegisters(fn, fn == p.Entry)
			}
		}
		a := memory.Activate(memory.Analyze(p))
		if round == mostRounds || (freedom == KeepsEffects || !declareAllocations(a.Memory)) && !promote(a, freedom) {
			return a
		}
	}
}

func cleanRegisters(fn *ir.Function, isEntry bool) {
	const mostRounds = 6
	isWanted := func(_ *ir.Symbol, value ir.Expr) bool {
		if !ir.IsPointer(value.Type()) {
			// The derivative of a parameter is the caller's, so the entry works on a copy.
			sym := ir.SymbolOf(value)
			return ir.Is[*ir.Const](value) || sym != nil && (!isEntry || sym.Storage == ir.Local || !code.IsReal(value))
		}
		if sym := ir.SymbolOf(ir.Uncast(value)); sym != nil && ir.Is[*ir.Convert](value) && ir.ElemOf(sym.Type) == ir.Type(ir.Void) {
			// One cast reads better than one at each use.
			return false
		}
		return code.Size(value) < 24 && !ir.Is[*ir.Select](value) && !ir.Any(value, changesShape)
	}
	code.SplitWebs(fn)
	for round := 0; round < mostRounds && code.Propagate(fn, isWanted); round++ {
		code.SimplifyIn(fn.Body)
		code.Prune(fn.Body)
		code.SplitWebs(fn)
	}
	code.Prune(fn.Body)
}

// changesShape reports whether a pointer may be meant to see the rows of an array as one.
func changesShape(e ir.Expr) bool {
	if cast, ok := e.(*ir.Convert); ok {
		return ir.Is[ir.Array](ir.ElemOf(cast.X.Type())) && cast.To != ir.Type(ir.Pointer{Elem: ir.Void})
	}
	if address, ok := e.(*ir.Address); ok {
		if index, ok := address.Of.(*ir.Index); ok {
			row, ok := index.Base.(*ir.Index)
			return ok && ir.Is[ir.Array](row.Type()) && ir.Is[*ir.Const](row.At)
		}
	}
	return false
}

// promote gives each scalar or pointer of a record, or behind a pointer, a register, if all its uses are the entry's and are known.
func promote(a *memory.Activity, freedom Freedom) bool {
	entry := a.Program.Entry
	isRegister := code.Registers(entry)
	var barred, written memory.Set
	var candidates []*memory.Cell
	reads, writes := a.AccessesIn(entry.Body)
	uses := map[*memory.Cell][]ir.Stmt{}
	for _, access := range slices.Concat(reads, writes) {
		if c := access.Cells[0]; access.Place == nil || len(access.Cells) > 1 {
			barred.Add(access.Cells...)
		} else if uses[c] = append(uses[c], access.At); len(uses[c]) == 1 {
			candidates = append(candidates, c)
		}
	}
	for _, access := range writes {
		written.Add(access.Cells...)
	}
	registers, ahead := map[*memory.Cell]*ir.Symbol{}, map[*ir.Symbol][]ir.Stmt{}
	var loads []ir.Stmt
	for _, c := range candidates {
		o := c.Object
		if barred.Has(c) || !c.IsUnique() || o.IsVariable() && (isRegister(o.Variable) || o.Variable.Storage == ir.Parameter) {
			continue
		}
		register := ir.NewLocal(promotedName(c), c.Type)
		if !o.IsLasting() {
			registers[c], ahead[o.Variable] = register, append(ahead[o.Variable], &ir.Declare{Symbol: register})
			continue
		}
		// A statement at the top that only loads it has done the job already.
		first, _ := uses[c][0].(*ir.Assign)
		isLoaded := first != nil && isRegister(ir.SymbolOf(first.Place)) && first.Span.Line == 0
		isWorthwhile := written.Has(c) || !code.IsFloat(c.Type) && (o.Variable.Declaration == nil || o.Variable.Declaration.Header == "")
		if freedom != OwnsMemory || isLoaded || !isWorthwhile || a.Inputs.Has(c) || a.Outputs.Has(c) || o.Variable == a.Program.Result {
			continue
		}
		if value := initialValue(c, uses, entry); value != nil {
			registers[c], loads = register, append(loads, &ir.Declare{Symbol: register}, code.Set(ir.Ref(register), value))
		}
	}
	if len(registers) == 0 {
		return false
	}
	var rewrite func(e ir.Expr) ir.Expr
	rewrite = func(e ir.Expr) ir.Expr {
		if address, ok := e.(*ir.Address); ok {
			return &ir.Address{Node: address.Node, Of: ir.MapOperands(address.Of, func(e ir.Expr) ir.Expr { return ir.Rewrite(e, rewrite) })}
		}
		if ir.IsPlace(e) && code.IsSimple(e.Type()) {
			if cells := a.Cells(e); len(cells) == 1 && registers[cells[0]] != nil {
				return &ir.Var{Node: ir.Node{Span: e.Pos()}, Symbol: registers[cells[0]]}
			}
		}
		return nil
	}
	ir.RewriteExprs(entry.Body, rewrite)
	code.Replace(entry.Body, func(s ir.Stmt) []ir.Stmt {
		if d, ok := s.(*ir.Declare); ok {
			return append(ahead[d.Symbol], s)
		}
		return code.List(s)
	})
	entry.Body.Stmts = append(loads, entry.Body.Stmts...)
	return true
}

func promotedName(c *memory.Cell) string {
	if c.Member != nil {
		return promotedName(c.Parent) + "_" + c.Member.Name
	}
	if c.Object.Holder != nil {
		return promotedName(c.Object.Holder)
	}
	return c.Object.Variable.Name
}

// initialValue returns what a lasting cell holds on entry, or nil if that may not be safe to load there.
func initialValue(c *memory.Cell, uses map[*memory.Cell][]ir.Stmt, entry *ir.Function) ir.Expr {
	holder := c.Object.Holder
	if holder == nil {
		return c.Place()
	}
	for _, part := range c.Object.Cells {
		if slices.ContainsFunc(uses[part], func(s ir.Stmt) bool {
			assign, ok := s.(*ir.Assign)
			return ok && slices.Contains(entry.Body.Stmts, s) && !ir.Any(assign.Value, ir.IsLazy) && len(holder.Targets) == 1
		}) {
			return c.Place()
		}
	}
	if c.Parent == nil || holder.Object.Holder != nil {
		return nil
	}
	return &ir.Select{Cond: code.NotZero(holder.Place()), Then: c.Place(), Else: code.Zero(c.Type)}
}
