package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"heddle/internal/ir"
)

// activation follows the pointers within one call of a function. All that existed before
// the call is unknown, a static variable, or what one of the pointer arguments points to.
type activation struct {
	*pointsTo
	callee *calleeEffects
	root   *ir.Function
	// arguments holds, by position, the object that stands for what an argument points to.
	arguments []cell
	// strays holds the arguments' objects of which the call may reach more than the one element.
	strays, written, read map[cell]bool
	// sharedWrites words the stores into static variables, for a refusal.
	sharedWrites map[ir.Stmt]string
}

func newActivation(callee *calleeEffects) *activation {
	a := &activation{
		pointsTo: newPointsTo(callee.facts), callee: callee, root: callee.reached[0],
		sharedWrites: map[ir.Stmt]string{}, strays: map[cell]bool{}, written: map[cell]bool{}, read: map[cell]bool{},
	}
	a.partial, a.forms = true, callee.forms
	for _, param := range a.root.Params {
		object := a.newCell()
		a.point(object, unknown)
		a.arguments = append(a.arguments, object)
		if !ir.IsPointer(param.Type) {
			object = unknown
		}
		a.point(a.variable(param), object)
	}
	a.enter(a.root)
	a.finish(math.MaxInt)
	return a
}

// confine fills in what the callee reads and its outputs, or returns why what it writes is not known.
func (a *activation) confine() (obstacle string) {
	for _, fn := range a.callee.reached {
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			obstacle = cmp.Or(obstacle, a.statementObstacle(s))
			return obstacle == ""
		})
	}
	stored := a.stored()
	for position, object := range a.arguments {
		// In memory, the pointer could be moved by rewriting its bytes.
		a.strays[object] = a.strays[object] || stored[object]
		// An object that has escaped may be behind any unknown pointer.
		if a.written[object] {
			a.callee.outputs = append(a.callee.outputs, position)
			obstacle = cmp.Or(obstacle, a.outputObstacle(object, a.root.Params[position].Name))
		} else if a.read[object] || a.cells[object].escaped {
			a.callee.inputs = append(a.callee.inputs, position)
		}
	}
	if obstacle == "" && slices.ContainsFunc(append(a.arguments, a.results[a.root]), a.holdsScratch) {
		return "hands out memory that it allocates"
	}
	if obstacle == "" && a.callee.writesShared {
		if s := a.callee.reachOf(len(a.arguments)).lostAt; s != nil {
			return cmp.Or(a.sharedWrites[s], onLine(s, throughPointer))
		}
		if slices.ContainsFunc(a.arguments, func(object cell) bool { return a.cells[object].escaped }) {
			return throughPointer + ", or to an argument"
		}
	}
	return obstacle
}

const throughPointer = "writes through a pointer that may lead to shared memory"

func (a *activation) statementObstacle(s ir.Stmt) (obstacle string) {
	call, isCall := s.(*ir.Call)
	if isCall && call.Pointer == nil && a.facts.Callee(call) == nil {
		return a.libraryObstacle(call)
	}
	for _, slot := range ir.Slots(s) {
		a.noteUses(*slot)
	}
	for _, form := range a.forms[call] {
		if a.facts.Callee(form) == nil {
			obstacle = cmp.Or(obstacle, a.libraryObstacle(form))
		}
	}
	if assign, ok := s.(*ir.Assign); ok && !a.facts.isHiddenState(ir.Defined(s)) {
		a.write(s, assign.Place)
	}
	return obstacle
}

func (a *activation) libraryObstacle(call *ir.Call) string {
	behaviour := a.facts.libraryBehaviour(call)
	if behaviour == draws {
		return ""
	}
	for _, arg := range call.Args {
		pointer := ir.Uncast(arg)
		a.noteUses(pointer)
		if ir.IsPointer(pointer.Type()) {
			a.noteRead(pointer)
			if !staysInElement(call, pointer) {
				a.noteStray(pointer)
			}
		}
	}
	switch first := call.Args[0]; {
	case behaviour == computes || behaviour == allocates || behaviour == scans:
		return ""
	case behaviour == fills || behaviour == copies || behaviour == allocatesInto:
		a.write(call, ir.At(first, ir.Int(0)))
	case !isZero(first) && slices.ContainsFunc(a.objectsAt(ir.At(first, ir.Int(0))), a.isOlder):
		return onLine(call, "frees memory that it may not have allocated")
	}
	return ""
}

// staysInElement reports whether a library call uses at most the one element that pointer points to.
func staysInElement(call *ir.Call, pointer ir.Expr) bool {
	size, _, known := ir.Layout(ir.ElemOf(pointer.Type()))
	count, constant := ir.IntValue(call.Args[len(call.Args)-1])
	return len(call.Args) == 3 && call.Result == nil && known && constant && count >= 0 && count <= size
}

// write notes a store into place.
func (a *activation) write(s ir.Stmt, place ir.Expr) {
	for _, object := range a.objectsAt(place) {
		switch owner := a.owners[object]; {
		case slices.Contains(a.arguments, object):
			a.written[object] = true
		case !a.isOlder(object):
		case owner != nil:
			a.callee.writesShared, a.sharedWrites[s] = true, onLine(s, "writes `%s`", owner.Name)
		default:
			a.callee.writesShared = true
		}
	}
}

// isOlder reports whether an object may have existed before the call.
func (a *activation) isOlder(object cell) bool {
	owner := a.owners[object]
	return object <= anywhere || owner != nil && !owner.IsAutomatic() || slices.Contains(a.arguments, object)
}

func (a *activation) holdsScratch(c cell) bool {
	return slices.ContainsFunc(a.contents(c), func(object cell) bool { return !a.isOlder(object) })
}

// noteUses records the pointers that e reads through, moves or converts.
func (a *activation) noteUses(e ir.Expr) {
	ir.Visit(e, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.Index:
			if ir.IsPointer(e.Base.Type()) {
				a.noteRead(e.Base)
			}
			if _, pointer := ir.RootOf(e); pointer != nil && !isWithinElement(e) {
				a.noteStray(pointer)
			}
		case *ir.Convert:
			if ir.IsPointer(e.X.Type()) && !ir.SameType(e.To, e.X.Type()) {
				a.noteStray(e.X)
			}
		}
	})
}

// isWithinElement reports whether a subscript is zero, or is into an array whose type bounds it.
// An array of one element may be the old spelling of a flexible member.
func isWithinElement(e *ir.Index) bool {
	array, _ := e.Base.Type().(ir.Array)
	if extent, _ := ir.IntValue(array.Extent); extent > 1 {
		return true
	}
	return ir.IsPointer(e.Base.Type()) && isZero(e.At)
}

func (a *activation) noteRead(pointer ir.Expr) {
	for _, object := range a.objectsAt(ir.At(pointer, ir.Int(0))) {
		if a.isOlder(object) && !slices.Contains(a.arguments, object) && !a.isNamed(object) && !a.isNoted(pointer) {
			a.callee.pointers = append(a.callee.pointers, pointer)
		}
		a.read[object] = true
	}
}

// isNamed reports whether object is a static variable that the callee names.
func (a *activation) isNamed(object cell) bool {
	return slices.Contains(a.callee.statics, a.owners[object])
}

func (a *activation) isNoted(pointer ir.Expr) bool {
	return slices.ContainsFunc(a.callee.pointers, func(other ir.Expr) bool { return ir.Equal(pointer, other) })
}

func (a *activation) noteStray(pointer ir.Expr) {
	for _, object := range a.targetsOf(pointer) {
		a.strays[object] = true
	}
}

// stored returns the objects to which anything may point but a pointer variable whose address is never taken.
func (a *activation) stored() map[cell]bool {
	holders, stored := map[cell]bool{}, map[cell]bool{}
	for c := range cell(len(a.cells)) {
		for _, target := range a.cells[c].targets {
			holders[target] = true
		}
		if owner := a.owners[c]; owner != nil && !ir.IsPointer(owner.Type) {
			holders[c] = true
		}
	}
	for holder := range holders {
		for _, target := range a.contents(holder) {
			stored[target] = true
		}
	}
	return stored
}

// handsBack reports whether the result or an output may be left pointing to object.
func (a *activation) handsBack(object cell) bool {
	keeps := func(c cell) bool { return slices.Contains(a.contents(c), object) }
	return keeps(a.results[a.root]) || slices.ContainsFunc(a.arguments, keeps)
}

// outputObstacle says why a written argument may outlast the call, or returns "".
func (a *activation) outputObstacle(object cell, name string) string {
	if a.cells[object].escaped || a.handsBack(object) {
		return fmt.Sprintf("writes through `%s` and keeps a copy of it", name)
	}
	return ""
}
