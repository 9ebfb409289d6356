package analysis

import "heddle/internal/ir"

// callGraph holds the calls between the functions that a unit defines.
type callGraph struct {
	bodies map[*ir.Symbol]*ir.Function
	// sites holds the calls to each function, in the order of the text.
	sites map[*ir.Function][]callSite
}

type callSite struct {
	caller *ir.Function
	call   *ir.Call
}

func newCallGraph(unit *ir.Unit) *callGraph {
	g := &callGraph{bodies: map[*ir.Symbol]*ir.Function{}, sites: map[*ir.Function][]callSite{}}
	for _, fn := range unit.Functions {
		g.bodies[fn.Symbol] = fn
	}
	for _, fn := range unit.Functions {
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			if call, ok := s.(*ir.Call); ok {
				if callee := g.bodies[call.Callee]; callee != nil {
					g.sites[callee] = append(g.sites[callee], callSite{fn, call})
				}
			}
			return true
		})
	}
	return g
}

// Callee returns the function that call is sure to run, or nil if the unit does not hold it.
func (f *Facts) Callee(call *ir.Call) *ir.Function {
	if fn := f.calls.bodies[call.Callee]; fn != nil && !fn.Replaceable {
		return fn
	}
	return nil
}

// hasUnseenCallers reports whether fn may be called other than from its sites.
// One that has none is either dead or reached in a way that the IR does not show.
func (f *Facts) hasUnseenCallers(fn *ir.Function) bool {
	return f.Exposed(fn.Symbol) || len(f.calls.sites[fn]) == 0
}
