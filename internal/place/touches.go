package place

import (
	"slices"

	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// touch is a use of memory by the program's own code, which a region may have left elsewhere.
type touch struct {
	classes Classes
	writes  bool
	// address and bytes say where, unless they are nil.
	address, bytes ir.Expr
	// lazy is set if its statement may not make it.
	lazy bool
}

// reach is the classes that some code reads and writes.
type reach struct{ read, written Classes }

func (r *reach) add(t touch) {
	if t.writes {
		r.written |= t.classes
	} else {
		r.read |= t.classes
	}
}

func (r *reach) join(other reach) { r.read, r.written = r.read|other.read, r.written|other.written }

// touchesOf returns what s itself does to tagged data, in order. Code outside the unit may write all of unseen.
func (p *Program) touchesOf(s ir.Stmt, unseen Classes) []touch {
	t := toucher{Program: p}
	assign, _ := s.(*ir.Assign)
	for _, slot := range ir.Slots(s) {
		if assign != nil && slot == &assign.Place {
			t.place(assign.Place, true)
		} else {
			t.value(*slot)
		}
	}
	if call, ok := s.(*ir.Call); ok && p.facts.Callee(call) == nil {
		t.library(call)
	}
	if p.runsUnseenCode(s) {
		t.add(touch{classes: unseen, writes: true})
	}
	return t.touches
}

func (p *Program) runsUnseenCode(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Opaque:
		return s.Unordered == nil
	case *ir.Call:
		return p.facts.Callee(s) == nil && p.facts.UseOf(s) == analysis.UnknownUse
	}
	return false
}

type toucher struct {
	*Program
	touches []touch
	lazy    bool
}

func (t *toucher) add(touch touch) {
	if touch.classes &= t.tagged; touch.classes != 0 {
		touch.lazy = t.lazy
		t.touches = append(t.touches, touch)
	}
}

func (t *toucher) value(e ir.Expr) {
	if address, ok := e.(*ir.Address); ok {
		t.locate(address.Of)
		return
	}
	if ir.IsPlace(e) {
		t.place(e, false)
		return
	}
	defer func(lazy bool) { t.lazy = lazy }(t.lazy)
	for _, operand := range ir.Operands(e) {
		t.value(operand)
		t.lazy = t.lazy || ir.IsLazy(e)
	}
}

// locate notes what is read to find a place.
func (t *toucher) locate(place ir.Expr) {
	for i, operand := range ir.Operands(place) {
		if i == 0 && !ir.IsPointer(operand.Type()) {
			t.locate(operand)
		} else {
			t.value(operand)
		}
	}
}

// place skips what always comes home with a region, as scalars and automatic variables do, and pointers, which no region sets.
func (t *toucher) place(place ir.Expr, writes bool) {
	t.locate(place)
	variable, _ := ir.RootOf(place)
	if staysHome(variable) || !writes && ir.IsPointer(place.Type()) {
		return
	}
	address := &ir.Address{Of: place}
	if size, _, known := ir.Layout(place.Type()); known {
		t.add(touch{classes: t.Probe(address), writes: writes, address: address, bytes: ir.Int(size)})
	} else {
		t.add(touch{classes: t.Probe(address), writes: writes})
	}
}

func staysHome(variable *ir.Symbol) bool {
	return variable != nil && (variable.IsAutomatic() || analysis.IsScalarVariable(variable) || variable.Type == ir.FunctionType)
}

// library notes what a function of the C library does through its arguments.
func (t *toucher) library(call *ir.Call) {
	use, name := t.facts.UseOf(call), t.facts.LibraryName(call)
	if use == analysis.UnknownUse || use == analysis.NoUse {
		return
	}
	for i, arg := range call.Args {
		elem := ir.ElemOf(ir.Uncast(arg).Type())
		_, isText := ir.Uncast(arg).(*ir.Text)
		_, isNull := ir.Uncast(arg).(*ir.Const)
		record, _ := elem.(*ir.Record)
		isStream := record != nil && record.Name == "_IO_FILE"
		if !ir.IsPointer(arg.Type()) || isText || isNull || staysHome(analysis.VariableBehind(arg)) || isStream {
			continue
		}
		// A format may ask for a count to be stored.
		counts := use == analysis.TextUse && name != "fwrite" && ir.ScalarOf(elem).IsInteger() && ir.ScalarOf(elem).Size() > 1
		touched := touch{classes: t.Probe(arg), writes: counts || use == analysis.WritingUse && i == 0}
		if slices.Contains([]string{"memcpy", "memmove", "memset", "memcmp"}, name) && len(call.Args) == 3 {
			touched.address, touched.bytes = ir.Uncast(arg), ir.Cast(ir.Int64, call.Args[2])
		}
		t.add(touched)
	}
}

// summary is what a function or a statement does, with all that it calls.
type summary struct {
	reach
	// spreads is set if it may leave data elsewhere, and slow if it calls something beside which asking for data costs little.
	spreads, slow bool
}

func (s *summary) merge(other summary) {
	s.join(other.reach)
	s.spreads, s.slow = s.spreads || other.spreads, s.slow || other.slow
}

// summarize sets the summary of each function, and the classes that unseen code may reach.
func (h *hooker) summarize() {
	callers := map[*ir.Function][]*ir.Function{}
	own := map[*ir.Function]summary{}
	for _, fn := range h.unit.Functions {
		own[fn] = h.summaryOf(fn.Body)
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			if callee := h.callee(s); callee != nil {
				callers[callee] = append(callers[callee], fn)
			}
			return true
		})
	}
	h.summaries = own
	for changed := slices.Clone(h.unit.Functions); len(changed) > 0; changed = changed[1:] {
		for _, caller := range callers[changed[0]] {
			merged := own[caller]
			if merged.merge(own[changed[0]]); merged != own[caller] {
				own[caller], changed = merged, append(changed, caller)
			}
		}
	}
	// Another thread cannot ask for data, so it must be at home whenever unseen code might let one run.
	h.unseen = escaped
	for _, fn := range h.unit.Functions {
		if h.facts.Exposed(fn.Symbol) && fn.Symbol.Name != "main" {
			h.unseen |= own[fn].read | own[fn].written
		}
	}
}

func (h *hooker) callee(s ir.Stmt) *ir.Function {
	if call, ok := s.(*ir.Call); ok {
		return h.facts.Callee(call)
	}
	return nil
}

func (h *hooker) summaryOf(s ir.Stmt) (sum summary) {
	ir.Walk(s, func(s ir.Stmt) bool {
		for _, t := range h.touchesOf(s, h.unseen) {
			sum.add(t)
		}
		call, isCall := s.(*ir.Call)
		kernel := h.kernelAt(s)
		sum.merge(h.summaries[h.callee(s)])
		sum.merge(summary{spreads: kernel != nil && kernel.Placed, slow: h.runsUnseenCode(s) || isCall && h.callee(s) == nil && h.facts.UseOf(call) == analysis.TextUse})
		return true
	})
	return sum
}
