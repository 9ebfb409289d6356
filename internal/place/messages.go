package place

import (
	"fmt"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/poly"
	"heddle/internal/print"
	"heddle/internal/schedule"
)

// Message is data that a phase may need from other spaces. The directory leaves out whatever is in place already.
type Message struct {
	// Statement needs it. Text says what it is, and has a verb for Bytes, which is in terms of the inputs.
	Statement *poly.Statement
	Text      string
	Bytes     ir.Expr
}

// Messages returns those for what a tile of a phase uses of one array, which is taken to be divided along its leading dimension.
func (site Site) Messages(solver *poly.Solver, phase *schedule.Phase, uses []Use) (messages []Message) {
	cut := phase.Cuts[0]
	var halo [2]int64
	var edge poly.Reference
	for _, use := range uses {
		r := use.Reference
		name := "`" + r.Array.Name + "`"
		add := func(text string, bytes ir.Expr) { messages = append(messages, Message{r.Statement, text, bytes}) }
		offset := cut.Offsets(r)
		switch {
		case use.Mode&Reads == 0:
		case use.Replay != nil:
			add("the elements of "+name+" that an inspector finds the rank to need", nil)
		case use.Whole:
			add("all of "+name+" to each rank that needs it, since a subscript depends on data", nil)
		case phase.IsRepeated():
			add(name+" to every rank that lacks it (%s bytes)", site.bytesOf(solver, r, nil))
		case phase.Order == schedule.Tasks || phase.IsStaged():
			add(name+" to the rank of this stage (%s bytes)", site.bytesOf(solver, r, nil))
		case offset != nil && offset.Sub(cut.Shift).IsConstant():
			if gap := offset.Sub(cut.Shift).Const; gap != 0 {
				halo[0], halo[1], edge = max(halo[0], -gap), max(halo[1], gap), r
			}
		case cut.Moves(r) && r.Array.IsTemporary():
		case cut.Moves(r):
			add(name+" is divided anew, unless an earlier loop has done that (%s bytes in all)", site.bytesOf(solver, r, nil))
		case phase.Order == schedule.Waves && use.Mode == Updates, phase.Order == schedule.Waves && r.Write:
			add(name+" passes from each rank to the next (%s bytes)", site.bytesOf(solver, r, cut.Moves))
		default:
			add(name+" to every rank that lacks it (%s bytes)", site.bytesOf(solver, r, cut.Moves))
		}
	}
	for side, from := range []string{"before", "after"} {
		if halo[side] > 0 {
			text := fmt.Sprintf("a halo of `%s`, %d deep, from the rank %s (%%s bytes)", edge.Array.Name, halo[side], from)
			messages = append(messages, Message{edge.Statement, text, ir.Bin(ir.Mul, ir.Int(halo[side]), site.bytesOf(solver, edge, cut.Moves))})
		}
	}
	return messages
}

// Gathers returns the messages of a phase's reductions.
func Gathers(phase *schedule.Phase) (messages []Message) {
	for _, r := range phase.Reductions {
		messages = append(messages, Message{r.Statement, "each rank's part of `" + r.Array.Name + "` to all the others (%s bytes)", ir.Int(r.Array.Elem.Size())})
	}
	return messages
}

// bytesOf returns the size of the box around what r touches, without the dimensions of which skip, if not nil, holds.
func (site Site) bytesOf(solver *poly.Solver, r poly.Reference, skip func(poly.Reference) bool) ir.Expr {
	var bytes ir.Expr = ir.Int(r.Array.Elem.Size())
	outer := site.Instances[r.Statement].Values
	for _, subscript := range r.Subscripts {
		one := poly.Reference{Statement: r.Statement, Access: &poly.Access{Subscripts: []poly.Affine{subscript}}}
		values, bounded := solver.Range(solver.NewVar("at", poly.Outer), []poly.Image{{Domain: r.Domain(r.Statement).Substitute(outer), Value: subscript.Substitute(outer)}}, nil)
		if bounded && (skip == nil || !skip(one)) {
			bytes = ir.Bin(ir.Mul, bytes, values.Extent())
		}
	}
	return bytes
}

// Describe words the messages for the statements of which about holds.
func Describe(messages []Message, model *poly.Model, about func(*poly.Statement) bool) (notes []string) {
	for _, m := range messages {
		note := "message: " + m.Text
		if m.Bytes != nil {
			note = fmt.Sprintf(note, print.Expr(withSizes(m.Bytes, model)))
		}
		if about(m.Statement) && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

// withSizes returns e in the source's terms, with the values that are known.
func withSizes(e ir.Expr, model *poly.Model) ir.Expr {
	if value, known := model.KnownValue(ir.SymbolOf(e)); known {
		return ir.Int(value)
	}
	if i := slices.IndexFunc(model.Inputs, func(in *poly.Input) bool { return in.Symbol == ir.SymbolOf(e) }); i >= 0 {
		return model.Inputs[i].Source
	}
	e = ir.MapOperands(e, func(operand ir.Expr) ir.Expr { return withSizes(operand, model) })
	if op, ok := e.(*ir.Binary); ok {
		return ir.Bin(op.Op, op.X, op.Y)
	}
	return e
}
