package cpu

import (
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/schedule"
)

// ledgerCapacity is more entries than a tile usually posts. One that fills its ledger waits for its turn early.
const ledgerCapacity = 1 << 16

// ledger generates the posting of a relay's updates, and the code that makes them.
type ledger struct {
	*generator
	schedule.Ledger
	frame frame
	// columns hold the entries' operands; count is how many there are, and entry the one being made.
	columns      []*ir.Symbol
	count, entry ir.Expr
	kinds        []*entryKind
}

// entryKind is one run of updates.
type entryKind struct {
	// operands are declared where the updates stood, and go into the columns of the same index.
	operands []*ir.Declare
	columns  []*ir.Symbol
	updates  []ir.Stmt
	// post is filled with the call that posts the operands.
	post *ir.Block
}

// openLedger makes the statements in f post their updates. It returns the code that
// starts a tile, and the call that makes its updates once the tile before is at turn.
func (g *generator) openLedger(arrays schedule.Ledger, stmts []*poly.Statement, turn ir.Expr, f *frame) (start []ir.Stmt, settle ir.Stmt) {
	entry := ir.NewLocal("entry", ir.Int64)
	l := &ledger{generator: g, Ledger: arrays, frame: *f, entry: ir.Ref(entry), count: ir.At(ir.Ref(g.reserve("entries", ir.Int64, []ir.Expr{ir.Int(1)}, false)), ir.Int(0))}
	f.posted, f.bodies = arrays, map[*poly.Statement]ir.Stmt{}
	for _, s := range stmts {
		f.bodies[s] = l.withoutUpdates(s)
	}
	var tags ir.Expr
	replay := l.kinds[0].updates
	if len(l.kinds) > 1 {
		tags = ir.Ref(g.reserve("entry_kind", ir.Int32, []ir.Expr{ir.Int(ledgerCapacity)}, false))
		for tag, kind := range l.kinds[1:] {
			replay = []ir.Stmt{&ir.If{Cond: ir.Bin(ir.Eq, ir.At(tags, l.entry), ir.Number(ir.Int32, int64(tag+1))), Then: ir.Seq(kind.updates...), Else: ir.Seq(replay...)}}
		}
	}
	self, empty := ir.Let("self", g.self()), &ir.Assign{Place: l.count, Value: ir.Int(0)}
	settle = g.shared("settle", "Makes the updates that a tile has posted, in its turn.", ir.CallOf("heddle_await", ir.Ref(self.Symbol), turn),
		g.outline("update", "The updates of "+LinesOf(stmts)+".", ir.Count(entry, ir.Int(0), l.count, ir.Int(1), replay...)), ir.Clone(empty))
	g.functions[len(g.functions)-1].Apart = true
	for tag, kind := range l.kinds {
		var stores []ir.Stmt
		for i, operand := range kind.operands {
			stores = append(stores, &ir.Assign{Place: ir.At(ir.Ref(kind.columns[i]), l.count), Value: ir.Ref(operand.Symbol)})
		}
		if tags != nil {
			stores = append(stores, &ir.Assign{Place: ir.At(tags, l.count), Value: ir.Number(ir.Int32, int64(tag))})
		}
		kind.post.Stmts = []ir.Stmt{g.shared("post", "Posts an entry.", slices.Concat(stores,
			[]ir.Stmt{&ir.Assign{Place: l.count, Value: ir.Bin(ir.Add, l.count, ir.Int(1))}}, ir.When(ir.Bin(ir.Eq, l.count, ir.Int(ledgerCapacity)), ir.Clone(settle)))...)}
		g.functions[len(g.functions)-1].Inlined = true
	}
	return []ir.Stmt{self, ir.Clone(empty)}, settle
}

// withoutUpdates returns the body of s with the declarations of their operands in place of the updates.
func (l *ledger) withoutUpdates(s *poly.Statement) ir.Stmt {
	body := ir.Seq(ir.Clone(s.Body))
	varying := slices.Concat(symbolsOf(s), declaredIn(body))
	replacements, sequence := map[ir.Stmt]*ir.Block{}, []ir.Stmt(nil)
	ir.Walk(body, func(part ir.Stmt) bool { sequence = append(sequence, part); return true })
	for _, run := range l.Entries(s, body) {
		kind := &entryKind{post: &ir.Block{Inline: true}}
		p := poster{ledger: l, entryKind: kind, statement: s, varying: varying}
		for i, update := range run {
			known := len(kind.operands)
			if i > 0 && slices.ContainsFunc(sequence[slices.Index(sequence, run[i-1]):slices.Index(sequence, update)], p.changesOperands) {
				p.current = known
			}
			replayed := ir.Clone(update)
			ir.RewriteExprs(replayed, p.operand)
			kind.updates, replacements[update] = append(kind.updates, replayed), &ir.Block{Inline: true}
			for _, operand := range kind.operands[known:] {
				replacements[update].Stmts = append(replacements[update].Stmts, operand)
			}
		}
		last := replacements[run[len(run)-1]]
		last.Stmts, l.kinds = append(last.Stmts, kind.post), append(l.kinds, kind)
	}
	var replace func(part ir.Stmt)
	replace = func(part ir.Stmt) {
		block, isBlock := part.(*ir.Block)
		if isBlock {
			// The operands of one entry may be declared in several nested blocks.
			block.Stmts = ir.Flatten(block)
		}
		for i, child := range ir.Children(part) {
			if replacement := replacements[child]; replacement != nil {
				block.Stmts[i] = replacement
			} else {
				replace(child)
			}
		}
	}
	replace(body)
	return body
}

// symbolsOf returns the names in the body of s for what differs between its instances.
func symbolsOf(s *poly.Statement) (symbols []*ir.Symbol) {
	for _, a := range s.Accesses {
		symbols = append(symbols, a.Slot)
	}
	for _, iterator := range s.Iterators() {
		symbols = append(symbols, iterator.Symbol)
	}
	for unknown := range s.Unknowns {
		symbols = append(symbols, unknown)
	}
	return symbols
}

func declaredIn(body ir.Stmt) (symbols []*ir.Symbol) {
	ir.Walk(body, func(s ir.Stmt) bool {
		if sym := ir.Declared(s); sym != nil {
			symbols = append(symbols, sym)
		}
		return true
	})
	return symbols
}

// poster takes the operands out of one run of updates.
type poster struct {
	*ledger
	*entryKind
	statement *poly.Statement
	varying   []*ir.Symbol
	// current is the first of the operands whose expressions are sure to have kept their values.
	current int
}

func (p *poster) changesOperands(s ir.Stmt) bool {
	assign, ok := s.(*ir.Assign)
	return ok && !p.Holds(p.statement, assign.Place)
}

// operand returns e as it is evaluated when the update is made.
func (p *poster) operand(e ir.Expr) ir.Expr {
	s := p.statement
	isFixed := func(e ir.Expr) bool {
		return !ir.Any(e, func(e ir.Expr) bool { return slices.Contains(p.varying, ir.SymbolOf(e)) })
	}
	op, isBinary := e.(*ir.Binary)
	switch {
	case p.Holds(s, e):
		return elementAt(s.AccessAt(e), s, p.frame, func(subscript poly.Affine) ir.Expr { return p.operand(subscript.Expr()) })
	case isFixed(e):
		return e
	case p.IsIn(s, e), isBinary && e.Type() == ir.Int64 && op.Op <= ir.Mul && (isFixed(op.X) || isFixed(op.Y)):
		return ir.MapOperands(e, p.operand)
	}
	e = ir.Substitute(e, s.Unknowns)
	at := slices.IndexFunc(p.operands[p.current:], func(operand *ir.Declare) bool { return ir.Equal(operand.Init, e) }) + p.current
	if at < p.current {
		at, p.operands, p.entryKind.columns = len(p.operands), append(p.operands, ir.Let("operand", e)), append(p.entryKind.columns, p.freeColumn(ir.ScalarOf(e.Type())))
	}
	return ir.At(ir.Ref(p.entryKind.columns[at]), p.entry)
}

// freeColumn returns a column that this kind of entry does not use yet.
func (p *poster) freeColumn(t ir.Scalar) *ir.Symbol {
	for _, column := range p.ledger.columns {
		if ir.ElemOf(column.Type) == t && !slices.Contains(p.entryKind.columns, column) {
			return column
		}
	}
	p.ledger.columns = append(p.ledger.columns, p.reserve("posted", t, []ir.Expr{ir.Int(ledgerCapacity + staggering*int64(len(p.ledger.columns)+1))}, false))
	return p.ledger.columns[len(p.ledger.columns)-1]
}

// staggering is the elements that keep columns from sharing the cache's sets.
const staggering = 40
