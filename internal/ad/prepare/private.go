package prepare

import (
	"slices"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

func (s *Sources) include(sym *ir.Symbol) {
	if unit := s.Home[sym]; s.Included[unit] == nil {
		s.Included[unit] = sym
	}
}

// chooseIncluded finds the private names for which a copy would not do. One will do for a variable that is
// constant, or that only the heads use: nothing else could have left a value in it.
func (s *Sources) chooseIncluded() {
	written, usedOutside := map[*ir.Symbol]bool{}, map[*ir.Symbol]bool{}
	for _, sym := range s.Symbols {
		fn := s.Bodies[sym]
		stays := !s.reached[sym] || fn == nil && sym.Storage == ir.External || fn != nil && s.obstacle(fn) != nil
		for _, name := range s.named(sym) {
			usedOutside[name] = usedOutside[name] || stays
			written[name] = written[name] || fn == nil
		}
		if fn == nil {
			continue
		}
		for _, name := range writtenBy(fn) {
			// The caller may use an exported function to set things up.
			written[name], usedOutside[name] = true, usedOutside[name] || sym.Storage == ir.External && !slices.Contains(s.heads, fn) && isSetter(fn, name)
		}
	}
	s.spreadUse(usedOutside)
	for _, fn := range s.Functions {
		if s.reached[fn.Symbol] && (usedOutside[fn.Symbol] || fn.Symbol.Storage == ir.External) && !slices.Contains(s.heads, fn) {
			s.surveyState(fn)
		}
	}
	for _, sym := range s.Symbols {
		known, fn := sym.Declaration, s.Bodies[sym]
		switch {
		case !s.reached[sym] || sym.Storage != ir.Static || known == nil || known.Hidden || code.IsHelper(sym.Name):
		case fn != nil && (s.obstacle(fn) != nil && !slices.Contains(s.heads, fn) || s.Open && sym.Escaped && usedOutside[sym]),
			fn == nil && (known.Unread || written[sym] && usedOutside[sym] && !sym.ReadOnly):
			s.include(sym)
		}
	}
}

// spreadUse adds the private names that are used outside by way of others.
func (s *Sources) spreadUse(usedOutside map[*ir.Symbol]bool) {
	var spread func(sym *ir.Symbol)
	spread = func(sym *ir.Symbol) {
		for _, name := range s.named(sym) {
			if !usedOutside[name] && name.Storage == ir.Static {
				usedOutside[name] = true
				spread(name)
			}
		}
	}
	for _, sym := range s.Symbols {
		if usedOutside[sym] && sym.Storage == ir.Static {
			spread(sym)
		}
	}
}

// surveyState looks at the static variables of a function that others call too, which no other code can name.
func (s *Sources) surveyState(fn *ir.Function) {
	for _, sym := range writtenBy(fn) {
		switch {
		case sym.Declaration == nil || !sym.Declaration.Hidden:
		case ir.IsPointer(fn.Result):
			s.lends[fn] = sym
		case code.IsSimple(sym.Type):
			s.Notes = append(s.Notes, note(sym.Span, "the derivative has its own copy of `"+sym.Name+"`, which calls of the original do not change"))
		}
	}
}

// isSetter reports whether fn may be meant to leave a variable for later calls: it has nothing else to show for itself.
func isSetter(fn *ir.Function, variable *ir.Symbol) bool {
	reads := false
	ir.Walk(fn.Body, func(s ir.Stmt) bool {
		for _, slot := range ir.Slots(s) {
			if assign, ok := s.(*ir.Assign); !ok || slot != &assign.Place {
				code.Loads(*slot, func(place ir.Expr) { root, _ := ir.RootOf(place); reads = reads || root == variable })
			}
		}
		return true
	})
	return !reads || code.IsSimple(variable.Type)
}

// writtenBy returns the lasting variables that fn itself may write.
func writtenBy(fn *ir.Function) (written []*ir.Symbol) {
	ir.Walk(fn.Body, func(s ir.Stmt) bool {
		var params []ir.Type
		switch s := s.(type) {
		case *ir.Opaque:
			written = append(written, s.Mentions...)
		case *ir.Assign:
			root, _ := ir.RootOf(s.Place)
			written = append(written, root)
		case *ir.Call:
			if isFunction(s.Callee) {
				params = s.Callee.Declaration.Signature.Params
			}
		}
		written = append(written, ir.Defined(s))
		for i, slot := range ir.Slots(s) {
			if i < len(params) && ir.IsPointer(params[i]) && params[i].(ir.Pointer).Const {
				continue
			}
			ir.Visit(*slot, func(e ir.Expr) {
				if address, ok := e.(*ir.Address); ok {
					root, _ := ir.RootOf(address.Of)
					written = append(written, root)
				}
			})
		}
		return true
	})
	return slices.DeleteFunc(written, func(sym *ir.Symbol) bool { return sym == nil || sym.IsAutomatic() || sym.ReadOnly || isFunction(sym) })
}
