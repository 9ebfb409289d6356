// Package shadow says where derivatives are kept: each active object has a twin of the same layout, and each
// pointer into one has a twin pointer. With several directions, every number of the twin becomes that many, side by side.
package shadow

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ir"
)

// Convention is what the twins of one derivative procedure have in common.
type Convention struct {
	Adjoint bool
	// Directions is nil unless there are several. Direction then counts them in statements that have yet to be repeated for each.
	Directions, Direction *ir.Symbol
	Tape                  *ir.Symbol
	// Paired says which parameters of the entry have twins.
	Paired []bool
	// Wide holds the records that have several directions in them, and not only behind pointers.
	Wide map[*ir.Record]bool
	// Lasting holds the twins of lasting variables, and may be shared between procedures. They are yet to be marked as defined.
	Lasting map[*ir.Symbol]*ir.Symbol

	twins  map[*ir.Symbol]*ir.Symbol
	isTwin map[*ir.Symbol]bool
}

// NewConvention returns the convention for one head.
func NewConvention(adjoint, vector bool, lasting map[*ir.Symbol]*ir.Symbol) *Convention {
	c := &Convention{Adjoint: adjoint, Tape: code.NewTape(), Lasting: lasting, Wide: map[*ir.Record]bool{}, twins: map[*ir.Symbol]*ir.Symbol{}, isTwin: map[*ir.Symbol]bool{}}
	if vector {
		// Both count as given, so that no rewrite takes them for unset.
		c.Directions, c.Direction = &ir.Symbol{Name: "nbdirs", Type: ir.Int32, Storage: ir.Parameter}, &ir.Symbol{Name: "nd", Type: ir.Int32, Storage: ir.Parameter}
	}
	return c
}

// Letter is what the name of a twin ends with.
func (c *Convention) Letter() string {
	if c.Adjoint {
		return "b"
	}
	return "d"
}

// Suffix is what the name of a derivative procedure ends with.
func (c *Convention) Suffix() string {
	if c.Directions != nil {
		return "_" + c.Letter() + "v"
	}
	return "_" + c.Letter()
}

// IsTwin reports whether sym holds derivatives, or pointers to them.
func (c *Convention) IsTwin(sym *ir.Symbol) bool { return c.isTwin[sym] }

// Temporary returns a new register for a derivative.
func (c *Convention) Temporary(name string, t ir.Type) *ir.Var {
	sym := ir.NewLocal(name+c.Letter(), t)
	c.isTwin[sym] = true
	return ir.Ref(sym)
}

// Shadows gives the twins of one program.
type Shadows struct {
	*memory.Activity
	*Convention
	exposed map[*ir.Symbol]bool
}

// New returns the twins of an analysed program.
func New(a *memory.Activity, c *Convention) *Shadows {
	s := &Shadows{Activity: a, Convention: c, exposed: map[*ir.Symbol]bool{}}
	for _, fn := range a.Functions {
		isRegister := code.Registers(fn)
		for sym := range code.Mentioned(fn.Body) {
			s.exposed[sym] = !isRegister(sym)
		}
		ir.VisitExprs(fn.Body, func(e ir.Expr) {
			if record, ok := e.Type().(*ir.Record); ok && slices.ContainsFunc(a.Cells(e), func(c *memory.Cell) bool { return c.Object.Flat && a.Active.Has(c) }) {
				s.Wide[record] = c.Directions != nil
			}
		})
	}
	for _, cell := range a.AllCells {
		for holder := cell.Parent; holder != nil && a.Active.Has(cell); holder = holder.Parent {
			if record, ok := holder.Type.(*ir.Record); ok {
				s.Wide[record] = c.Directions != nil
			}
		}
	}
	return s
}

// isWide reports whether the twin of a t in one of the cells grows with the number of directions.
func (s *Shadows) isWide(t ir.Type, cells []*memory.Cell) bool {
	record, _ := code.Innermost(t).(*ir.Record)
	return s.Directions != nil && (code.IsFloat(code.Innermost(t)) || s.Wide[record] ||
		slices.ContainsFunc(cells, func(c *memory.Cell) bool { return c.Object.Flat && s.Active.Has(c) }))
}

func (s *Shadows) timesDirections(e ir.Expr) ir.Expr {
	if code.IsZero(e) {
		return e
	}
	return ir.Bin(ir.Mul, code.Long(e), code.Long(ir.Ref(s.Directions)))
}

// isIndirect reports whether the twin of a variable is a pointer to, or an array of, what it would otherwise be.
func (s *Shadows) isIndirect(sym *ir.Symbol) bool {
	if slices.Contains(s.Program.Entry.Params, sym) {
		return !ir.IsPointer(sym.Type) && (s.Adjoint || s.Directions != nil)
	}
	return (s.exposed[sym] || !sym.IsAutomatic() || !code.IsSimple(sym.Type)) && s.isWide(sym.Type, s.Variable(sym).Cells)
}

// Twin returns the variable that holds the derivatives of another.
func (s *Shadows) Twin(sym *ir.Symbol) *ir.Symbol {
	twins := s.twins
	if !sym.IsAutomatic() {
		twins = s.Lasting
	}
	if twins[sym] == nil {
		twin := &ir.Symbol{Name: s.twinName(sym), Type: s.twinType(sym), Storage: sym.Storage}
		if sym.Origin != nil {
			twin.Origin = &ir.Origin{Variable: sym.Origin.Variable, Part: sym.Origin.Part, Derivative: true}
		}
		if twins[sym] = twin; !sym.IsAutomatic() {
			if twin.Storage, twin.Declaration = ir.Static, (&ir.Declaration{}); s.IsInHead(sym) {
				twin.Storage = ir.External
			}
		}
	}
	s.isTwin[twins[sym]] = true
	return twins[sym]
}

func (s *Shadows) twinName(sym *ir.Symbol) string {
	params := s.Program.Entry.Params
	return ir.Distinct(sym.Name+s.Letter(), func(name string) bool {
		return slices.Contains(params, sym) && slices.ContainsFunc(params, func(param *ir.Symbol) bool { return param.Name == name })
	})
}

// IsInHead reports whether the head names a variable, or a part of it.
func (s *Shadows) IsInHead(sym *ir.Symbol) bool {
	return slices.ContainsFunc(slices.Concat(s.Program.Inputs, s.Program.Outputs), func(place ir.Expr) bool { return ir.Mentions(place, sym) })
}

func (s *Shadows) twinType(sym *ir.Symbol) ir.Type {
	isPassed := slices.Contains(s.Program.Entry.Params, sym)
	elem := sym.Type
	if array, ok := elem.(ir.Array); ok {
		elem = array.Elem
	}
	switch pointer, isPointer := sym.Type.(ir.Pointer); {
	case isPointer:
		if isPassed && s.Directions != nil && code.IsFloat(code.Innermost(pointer.Elem)) {
			pointer.Elem = code.Innermost(pointer.Elem)
		}
		pointer.Const, pointer.Restrict = pointer.Const && !s.Adjoint, false
		if s.Adjoint {
			pointer.Elem = unqualified(pointer.Elem)
		}
		if !s.isIndirect(sym) {
			return pointer
		}
	case !s.isIndirect(sym):
		return sym.Type
	}
	if isPassed || !sym.IsAutomatic() {
		return ir.Pointer{Elem: code.Innermost(elem), Const: isPassed && !s.Adjoint}
	}
	return ir.Array{Elem: elem}
}

func unqualified(t ir.Type) ir.Type {
	if pointer, ok := t.(ir.Pointer); ok {
		return ir.Pointer{Elem: unqualified(pointer.Elem)}
	}
	return t
}

// Start returns the twin of a place: with several directions, its first.
func (s *Shadows) Start(place ir.Expr) ir.Expr {
	switch e := place.(type) {
	case *ir.Index:
		at := e.At
		if s.isWide(e.Type(), s.Cells(e)) {
			at = s.timesDirections(at)
		}
		if ir.IsPointer(e.Base.Type()) {
			return s.element(s.pointer(e.Base, false), e.Type(), at)
		}
		if s.Directions == nil {
			return code.Element(s.Start(e.Base), at)
		}
		return s.element(code.AddressOf(code.Deref(s.Start(e.Base))), e.Type(), at)
	case *ir.Field:
		base := s.Start(e.Base)
		if !s.isWide(e.Base.Type(), s.Cells(e.Base)) {
			return &ir.Field{Base: base, Member: e.Member}
		}
		unit := code.Innermost(e.Type())
		if !code.IsSimple(unit) {
			unit = ir.Uint8
		}
		first := code.Element(code.PointerTo(unit, code.AddressOf(base)), s.timesDirections(ir.Int(e.Member.Offset/code.SizeOf(unit))))
		return code.Deref(code.PointerTo(e.Type(), code.AddressOf(first)))
	}
	sym := ir.SymbolOf(place)
	if !s.isIndirect(sym) {
		return ir.Ref(s.Twin(sym))
	}
	return code.Deref(code.PointerTo(sym.Type, code.AddressOf(code.Deref(ir.Ref(s.Twin(sym))))))
}

// element returns pointer[at] as a t. With several directions, a row of numbers is reached through a pointer to the first, since it has grown.
func (s *Shadows) element(pointer ir.Expr, t ir.Type, at ir.Expr) ir.Expr {
	if s.Directions == nil {
		return code.Element(pointer, at)
	}
	inner := code.Innermost(t)
	if ir.Is[ir.Array](t) && !code.IsZero(at) {
		at = ir.Bin(ir.Mul, code.Long(at), ir.Int(code.SizeOf(t)/code.SizeOf(inner)))
	}
	first := &ir.Index{Base: code.PointerTo(inner, flattened(pointer)), At: at}
	return code.Deref(code.PointerTo(t, code.AddressOf(code.Element(first.Base, first.At))))
}

// flattened sees through the pointer to a row that [Shadows.element] makes.
func flattened(pointer ir.Expr) ir.Expr {
	if address, ok := pointer.(*ir.Address); ok {
		if first, ok := address.Of.(*ir.Index); ok && code.IsZero(first.At) && ir.Is[ir.Array](first.Base.Type()) && !ir.Is[*ir.Var](first.Base) {
			return code.AddressOf(first.Base)
		}
	}
	return pointer
}

// Derivative returns that of a floating-point place, in the current direction.
func (s *Shadows) Derivative(place ir.Expr) ir.Expr {
	start := s.Start(place)
	if s.Directions == nil || ir.SymbolOf(start) != nil {
		return start
	}
	return code.Element(code.AddressOf(start), ir.Ref(s.Direction))
}

// Pointer returns the twin of a pointer, which is null where that leads to nothing with a twin.
func (s *Shadows) Pointer(e ir.Expr) ir.Expr { return s.pointer(e, true) }

func (s *Shadows) pointer(e ir.Expr, checked bool) ir.Expr {
	if !s.IsShadowedPointer(e) {
		return code.Zero(e.Type())
	}
	var twin, place ir.Expr
	switch e := e.(type) {
	case *ir.Convert:
		return code.PointerTo(ir.ElemOf(e.To), s.pointer(e.X, checked))
	case *ir.Select:
		return &ir.Select{Cond: e.Cond, Then: s.pointer(e.Then, checked), Else: s.pointer(e.Else, checked)}
	case *ir.Address:
		twin, place = code.AddressOf(s.Start(e.Of)), e.Of
	default:
		twin, place = code.PointerTo(ir.ElemOf(e.Type()), s.Start(e)), e
	}
	if exists := s.Exists(place); exists != nil && checked {
		return &ir.Select{Cond: exists, Then: twin, Else: code.Zero(twin.Type())}
	}
	return twin
}

// Exists returns the test of whether a place has a twin, or nil if it always has.
func (s *Shadows) Exists(place ir.Expr) ir.Expr {
	_, pointer := ir.RootOf(place)
	if pointer == nil || !slices.ContainsFunc(s.Targets(pointer), func(c *memory.Cell) bool { return !s.Shadowed[c.Object] }) {
		return nil
	}
	return code.NotZero(s.Pointer(pointer))
}

// Guarded returns stmts, to be run if a place has a twin.
func (s *Shadows) Guarded(place ir.Expr, stmts ...ir.Stmt) []ir.Stmt {
	if exists := s.Exists(place); exists != nil {
		return ir.When(exists, stmts...)
	}
	return stmts
}

// Range returns the start and the end of the twins of the elements from first to last.
func (s *Shadows) Range(first, last ir.Expr) (from, to ir.Expr) {
	width := ir.Expr(ir.Number(ir.Int32, 1))
	if s.isWide(last.Type(), s.Cells(last)) {
		width = ir.Ref(s.Directions)
	}
	return code.AddressOf(s.Start(first)), code.AddressOf(code.Element(code.AddressOf(s.Start(last)), width))
}

// Bytes returns the size of the twin of a block.
func (s *Shadows) Bytes(bytes ir.Expr, cells []*memory.Cell) ir.Expr {
	if slices.ContainsFunc(cells, func(c *memory.Cell) bool { return s.Directions != nil && (c.Type == nil || s.isWide(c.Type, cells)) }) {
		return ir.Bin(ir.Mul, bytes, ir.Cast(bytes.Type(), ir.Ref(s.Directions)))
	}
	return bytes
}
