package ad

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"heddle/internal/ad/calculus"
	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ad/prepare"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

func (p *procedure) spelled(names []prepare.Name) string {
	var texts []string
	for _, name := range names {
		text := name.Variable.Name
		for _, member := range name.Members {
			text += map[bool]string{false: ".", true: "%"}[p.Fortran != nil] + member.Name
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, ", ")
}

// describe returns the comment on a derivative, which says what becomes of each derivative that the caller passes.
func (p *procedure) describe() string {
	fn, mode := p.head.Function, "tangent"
	if p.Adjoint {
		mode = "adjoint"
	}
	lines := []string{fmt.Sprintf("The %s of %s (%s:%d), for (%s) with respect to (%s).", mode, fn.Symbol.Name, fn.Span.File, fn.Span.Line, p.spelled(p.head.Outputs), p.spelled(p.head.Inputs))}
	unclearable, overwritten := p.named(p.boundary.Unclearable), p.named(p.boundary.Overwritten)
	for _, c := range slices.SortedStableFunc(slices.Values(p.survey.AllCells), func(a, b *memory.Cell) int {
		return slices.Index(p.params, a.Object.Variable) - slices.Index(p.params, b.Object.Variable)
	}) {
		root := c.Object.Variable
		if !p.survey.Active.Has(c) || root == nil || !slices.Contains(p.params, root) && (root.IsAutomatic() || !p.survey.IsInHead(root)) {
			continue
		}
		name := p.survey.Twin(root).Name + strings.TrimPrefix(c.Name(), root.Name)
		if p.Fortran != nil {
			name = strings.NewReplacer("->", "%", ".", "%").Replace(name)
		}
		line := name + ": " + p.role(p.survey.Inputs.Has(c), p.survey.Outputs.Has(c), overwritten[c.Name()], unclearable[c.Name()])
		if root == p.result {
			line = map[bool]string{true: name + ": the seed for the function's value.", false: "The function's value is stored in result, and its tangent returned."}[p.Adjoint]
			if p.Vector && !p.Adjoint {
				line = "The function's value is stored in result, and its tangents in resultd."
			}
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if p.Vector && p.Fortran != nil {
		lines = append(lines, "Each derivative has one more dimension, of nbdirs elements, which comes first.")
	} else if p.Vector {
		lines = append(lines, "Direction k of element i is at [i * nbdirs + k].")
		var names []string
		for record := range p.Wide {
			names = append(names, cmp.Or(record.Name, "a structure with no name"))
		}
		if slices.Sort(names); len(names) > 0 {
			lines = append(lines, "In the derivative of "+strings.Join(names, " or ")+", the size and each member's offset are nbdirs times as large.")
		}
	}
	if p.watches() {
		lines = append(lines, "moves: no branch changes, to first order, while the inputs move by between moves[0] and moves[1] times their tangents.")
	}
	if p.Adjoint {
		lines = append(lines, "The function's own inputs are left as they were, and its outputs are unspecified.")
	}
	return strings.Join(lines, "\n")
}

func (p *procedure) named(cells memory.Set) map[string]bool {
	names := map[string]bool{}
	for _, c := range p.boundary.Cells {
		names[c.Name()] = names[c.Name()] || cells.Has(c)
	}
	return names
}

func (p *procedure) role(isInput, isOutput, isOverwritten, isUnclearable bool) string {
	adjoint := p.Adjoint
	switch {
	case isInput && isOutput && adjoint:
		return "the seed on entry, and overwritten by the result."
	case isInput && isOutput:
		return "the direction on entry, and overwritten by the result."
	case isInput && !adjoint:
		return "the direction."
	case isUnclearable && (!adjoint || !isOutput):
		return "must be zero on entry."
	case isInput && isOverwritten:
		return "overwritten by the result wherever the function uses it, since the function overwrites it."
	case isInput:
		return "accumulates, as the result is added to it."
	case isOutput && isUnclearable:
		return "the seed, which the rules that it is passed to must zero."
	case isOutput && adjoint:
		return "the seed, zeroed on exit wherever the function writes."
	case isOutput:
		return "overwritten by the result."
	}
	return "work space, of the same shape; it need not be initialized."
}

// noteKinks remarks on each place where an active value has no derivative, and on outputs that have none at all.
func (p *procedure) noteKinks(a *memory.Activity) {
	for _, fn := range a.Differentiated {
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			for _, slot := range ir.Slots(s) {
				ir.Visit(*slot, func(e ir.Expr) {
					kink, ok := calculus.KinkOf(e)
					if ok && kink.What != "" && a.Varied.HasAny(a.Sources(kink.Distance)) && !ir.Is[*ir.Call](s) && !calculus.IsClear(e) {
						if at := cmp.Or(e.Pos(), s.Pos()); at.Line != 0 {
							a.Program.Note(at, remark.Note, kink.What)
						}
					}
				})
			}
			return true
		})
	}
	for i, place := range a.Program.Outputs {
		if !a.Varied.HasAny(a.NumbersBehind(place)) {
			output := p.head.Outputs[i : i+1]
			p.Notes = append(p.Notes, remark.Remark{Place: remark.PlaceOf(output[0].Variable.Span), Severity: remark.Warning, Reason: fmt.Sprintf(
				"`%s` depends on none of (%s) in a differentiable way, so its derivative is zero", p.spelled(output), p.spelled(p.head.Inputs))})
		}
	}
}

// view returns what the page shows of the derivative.
func (p *procedure) view(prototype, text string) remark.Derivative {
	view := remark.Derivative{Name: p.function.Symbol.Name, Prototype: prototype, Code: text}
	for _, fn := range p.Reached(p.head.Function) {
		view.Functions = append(view.Functions, remark.PlaceOf(fn.Span))
	}
	a := memory.Activate(memory.Analyze(p.program()))
	for _, fn := range a.Differentiated {
		mark := func(at ir.Span, name string) {
			if active := (remark.Active{File: at.File, Line: at.Line, Name: name}); at.Line != 0 && !slices.Contains(view.Active, active) {
				view.Active = append(view.Active, active)
			}
		}
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			for _, slot := range ir.Slots(s) {
				ir.Visit(*slot, func(e ir.Expr) {
					if ir.IsPlace(e) && (a.IsActive(e) || ir.IsPointer(e.Type()) && a.Active.HasAny(a.Targets(e))) {
						mark(cmp.Or(e.Pos(), s.Pos()), code.NameOf(e))
					}
				})
			}
			if sym := ir.Defined(s); sym != nil && a.Shadowed[a.Variable(sym)] {
				mark(s.Pos(), sym.Name)
			}
			return true
		})
		for _, param := range fn.Params {
			if a.Shadowed[a.Variable(param)] {
				mark(param.Span, param.Name)
			}
		}
	}
	for _, stored := range p.stored {
		reason := stored.How
		if stored.Name != "" {
			reason = "`" + stored.Name + "` is " + reason
		}
		view.Stored = append(view.Stored, remark.Remark{Place: remark.PlaceOf(stored.At), Reason: reason})
	}
	return view
}
