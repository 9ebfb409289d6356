package place

import (
	"heddle/internal/analysis"
	"heddle/internal/ir"
)

// Classes is a set of bits, each of which stands for some of a program's variables and allocations. A region tags
// its data with them, so that one test tells the program's own code whether anything that it may touch is elsewhere.
type Classes uint64

const (
	// escaped tags all that other units can reach, and foreign what a region has reached through a pointer from them.
	escaped Classes = 1 << iota
	foreign
	firstOwn

	ownClasses = 62
	// Everything has every bit.
	Everything = ^Classes(0)
)

// Expr returns the set as a constant.
func (c Classes) Expr() *ir.Const { return &ir.Const{Of: ir.Uint64, Int: int64(c)} }

// Program is a unit as its text has it, with the classes of the data that its regions use.
type Program struct {
	unit  *ir.Unit
	facts *analysis.Facts
	bits  map[int]Classes
	// tagged holds every tag of every region.
	tagged Classes
	// Fetched and Dropped are the classes that must come home after each region, the latter leaving no copy, because
	// the text has no place to ask for them. [Program.Hooks] sets them.
	Fetched, Dropped *ir.Const
}

// NewProgram copies a unit that no pass has changed yet.
func NewProgram(unit *ir.Unit) *Program {
	written := *unit
	written.Functions = nil
	for _, fn := range unit.Functions {
		copied := *fn
		copied.Body = ir.Clone(fn.Body)
		written.Functions = append(written.Functions, &copied)
	}
	return &Program{unit: &written, facts: analysis.Analyze(&written), bits: map[int]Classes{}, Fetched: Classes(0).Expr(), Dropped: Classes(0).Expr()}
}

// Tag returns the tags for data of the given type that a region reaches through pointer. It has none if it must not stay elsewhere.
func (p *Program) Tag(pointer ir.Expr, elem ir.Scalar) (tags Classes) {
	mayBePointers := false
	for _, object := range p.facts.ObjectsOf(pointer) {
		switch {
		case object.Any:
			tags = Everything
		case object.Foreign:
			tags |= escaped | foreign
		default:
			if p.bits[object.ID] == 0 {
				p.bits[object.ID] = firstOwn << (len(p.bits) % ownClasses)
			}
			if tags |= p.bits[object.ID]; object.Escaped {
				tags |= escaped
			}
		}
		mayBePointers = mayBePointers || object.HoldsPointers && elem.Size() == 1
	}
	// The program's own code does not ask before it reads a pointer, which may have been copied byte by byte.
	if mayBePointers {
		return 0
	}
	p.tagged |= tags
	return tags
}

// Probe returns tags of which any data that pointer leads to has one, if some region has tagged it.
func (p *Program) Probe(pointer ir.Expr) (probe Classes) {
	for _, object := range p.facts.ObjectsOf(pointer) {
		switch {
		case object.Any:
			return Everything
		case object.Foreign:
			probe |= escaped
		case object.Escaped:
			probe |= p.bits[object.ID] | foreign
		default:
			// A region whose pointer may lead anywhere has given its data every tag.
			probe |= p.bits[object.ID]
			if p.tagged == Everything {
				probe |= foreign
			}
		}
	}
	return probe
}

// IsTagged reports whether a region so far may use what pointer leads to.
func (p *Program) IsTagged(pointer ir.Expr) bool { return p.Probe(pointer)&p.tagged != 0 }
