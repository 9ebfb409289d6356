package ir

import "slices"

// Renaming replaces symbols and records wherever they occur, in types too. Record may be nil.
type Renaming struct {
	Symbol func(*Symbol) *Symbol
	Record func(*Record) *Record
}

// Type returns t under the renaming.
func (r Renaming) Type(t Type) Type {
	switch t := t.(type) {
	case Pointer:
		t.Elem = r.Type(t.Elem)
		return t
	case Array:
		return Array{r.Type(t.Elem), r.Expr(t.Lower), r.Expr(t.Extent), r.Expr(t.Stride)}
	case *Record:
		if r.Record != nil {
			return r.Record(t)
		}
	}
	return t
}

// Expr returns e, which may be nil, under the renaming.
func (r Renaming) Expr(e Expr) Expr {
	switch e := e.(type) {
	case nil:
		return nil
	case *Var:
		return &Var{e.Node, r.Symbol(e.Symbol)}
	case *Const:
		if IsPointer(e.Of) {
			return &Const{Node: e.Node, Of: r.Type(e.Of)}
		}
	case *Convert:
		return &Convert{e.Node, r.Type(e.To), r.Expr(e.X)}
	case *Field:
		field := &Field{e.Node, r.Expr(e.Base), e.Member}
		if record, ok := field.Base.Type().(*Record); ok && !slices.Contains(record.Members, e.Member) {
			field.Member = record.Members[slices.IndexFunc(record.Members, func(m *Member) bool { return m.Name == e.Member.Name })]
		}
		return field
	}
	return MapOperands(e, r.Expr)
}

// Own renames, in place, what s itself holds.
func (r Renaming) Own(s Stmt) {
	switch s := s.(type) {
	case *Declare:
		s.Symbol = r.Symbol(s.Symbol)
	case *For:
		s.Counter = r.Symbol(s.Counter)
	case *Call:
		if s.Callee = r.Symbol(s.Callee); s.Result != nil {
			s.Result = r.Symbol(s.Result)
		}
	case *Opaque:
		for i, sym := range s.Mentions {
			s.Mentions[i] = r.Symbol(sym)
		}
	}
	for _, slot := range Slots(s) {
		*slot = r.Expr(*slot)
	}
}

// Stmt renames, in place, s and all that is in it.
func (r Renaming) Stmt(s Stmt) {
	Walk(s, func(s Stmt) bool {
		r.Own(s)
		return true
	})
}
