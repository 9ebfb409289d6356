package poly

import (
	"slices"

	"heddle/internal/ir"
)

// HandOver gives the later statements of an iteration a copy of each scalar that a recurrence has just set.
// The recurrence then need not wait for them before it goes on, so they can be stages of a pipeline.
func (m *Model) HandOver() {
	for _, array := range ArraysOf(m.Statements) {
		references := References(m.Statements, array)
		for _, write := range references {
			s := write.Statement
			if array.Cell == nil || array.Pinned || !write.Overwrites || !write.Read || len(s.Loops) != 1 {
				continue
			}
			readers := slices.DeleteFunc(slices.Clone(references), func(r Reference) bool {
				return !r.Statement.In(s.Loops[0]) || slices.Index(m.Statements, r.Statement) <= slices.Index(m.Statements, s)
			})
			if len(readers) > 0 && !slices.ContainsFunc(readers, func(r Reference) bool {
				return r.Write || len(s.Domain.Only(r.Statement.Domain.States)) < len(s.Domain)
			}) {
				m.handOver(write, readers)
			}
		}
	}
}

func (m *Model) handOver(write Reference, readers []Reference) {
	s, old := write.Statement, write.Array
	copies := &Array{Name: old.Name, Elem: old.Elem, Private: s.Loops, from: old.from, declared: true}
	from := &Access{Array: old, Slot: ir.NewLocal(old.Name, old.Elem), Read: true, Always: true, certain: true, Span: write.Span}
	to := &Access{Array: copies, Subscripts: iteratorsOf(s.Loops), Slot: ir.NewLocal(old.Name, old.Elem), Write: true, Always: true, Overwrites: true, certain: true, Span: write.Span}
	m.Statements = slices.Insert(m.Statements, slices.Index(m.Statements, s)+1, &Statement{
		Loops: s.Loops, Domain: s.Domain, Span: s.Span, Origin: s.Origin, Requests: s.Requests,
		Body: &ir.Assign{Place: ir.Ref(to.Slot), Value: ir.Ref(from.Slot)}, Accesses: []*Access{from, to},
	})
	for _, r := range readers {
		r.Array, r.Subscripts = copies, iteratorsOf(s.Loops)
	}
}
