package prepare

import (
	"slices"
	"strings"

	"heddle/internal/ad/code"
	"heddle/internal/ir"
)

// flagger replaces each goto by setting a flag, which makes all that follows do nothing until the label clears it.
type flagger struct {
	// total counts the gotos to each label.
	total map[string]int
	flags map[string]*ir.Var
}

// jumps is the gotos and the labels in some statements.
type jumps struct {
	gotos  map[string]int
	order  []string
	labels []string
}

func jumpsIn(stmts ...ir.Stmt) jumps {
	j := jumps{gotos: map[string]int{}}
	ir.Walk(ir.Seq(stmts...), func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Goto:
			if j.gotos[s.Label]++; j.gotos[s.Label] == 1 {
				j.order = append(j.order, s.Label)
			}
		case *ir.Label:
			j.labels = append(j.labels, s.Name)
		}
		return true
	})
	return j
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

func among(names, others []string) []string { return without(names, without(names, others)) }

func with(names, others []string) []string { return slices.Concat(names, without(others, names)) }

// leaving returns the labels elsewhere that the statements jump to.
func (j jumps) leaving() []string { return without(j.order, j.labels) }

// pendingAfter returns the labels that control may be on its way to when s ends. One branch may have jumped to the other.
func pendingAfter(s ir.Stmt) []string {
	if choice, ok := s.(*ir.If); ok {
		return with(jumpsIn(choice.Then).leaving(), jumpsIn(choice.Else).leaving())
	}
	return jumpsIn(s).leaving()
}

func withoutGotos(stmts []ir.Stmt) []ir.Stmt {
	f := &flagger{total: jumpsIn(stmts...).gotos, flags: map[string]*ir.Var{}}
	body := ir.Seq(stmts...)
	code.Replace(body, func(s ir.Stmt) []ir.Stmt {
		if label, ok := s.(*ir.Label); ok && f.total[label.Name] == 0 {
			return nil
		}
		return code.List(s)
	})
	return f.block(body.Stmts, nil)
}

func (f *flagger) any(labels []string) ir.Expr {
	var set ir.Expr = ir.Truth(false)
	for _, label := range labels {
		set = ir.Bin(ir.Or, set, f.flags[label])
	}
	return set
}

// block returns the statements of one block, which may be entered on the way to some of its labels.
func (f *flagger) block(stmts []ir.Stmt, pending []string) (result []ir.Stmt) {
	all, each := jumpsIn(stmts...), make([]jumps, len(stmts))
	if len(all.order)+len(all.labels) == 0 {
		return stmts
	}
	for i, s := range stmts {
		each[i] = jumpsIn(s)
	}
	first, last := len(stmts), -1
	for i, s := range stmts {
		for _, label := range each[i].labels {
			crosses := each[i].gotos[label] < f.total[label]
			for j := i + 1; j < len(stmts); j++ {
				if each[j].gotos[label] > 0 {
					first, last = min(first, i), max(last, j)
				}
			}
			if slices.Contains(pendingAfter(s), label) {
				crosses, first, last = true, min(first, i), max(last, i)
			}
			if crosses && f.flags[label] == nil {
				name, _, _ := strings.Cut(label, " ")
				flag, bind := code.Bind(name, ir.Truth(false), ir.Node{})
				f.flags[label], result = flag, append(result, bind...)
			}
		}
	}
	// A declaration must stay in sight of what comes after a label.
	var rest []ir.Stmt
	repeated := &ir.Block{}
	for i, s := range stmts {
		switch d, declares := s.(*ir.Declare); {
		case declares && d.Init == nil && len(all.labels) > 0:
			result = append(result, s)
		case i >= first && i <= last:
			if repeated.Stmts = append(repeated.Stmts, s); len(repeated.Stmts) == 1 {
				rest = append(rest, repeated)
			}
		default:
			rest = append(rest, s)
		}
	}
	return append(result, f.sequence(rest, pending)...)
}

func (f *flagger) sequence(stmts []ir.Stmt, pending []string) (result []ir.Stmt) {
	isEntered := func(s ir.Stmt) bool { return len(among(jumpsIn(s).labels, pending)) > 0 }
	for len(stmts) > 0 {
		if skipped := append(slices.Clip(stmts), nil); len(pending) > 0 && !isEntered(stmts[0]) {
			end := slices.IndexFunc(skipped, func(s ir.Stmt) bool { return s == nil || isEntered(s) })
			leaving := jumpsIn(stmts[:end]...).leaving()
			result = append(result, code.Branch(ir.Negate(f.any(pending)), f.sequence(stmts[:end:end], nil), nil))
			stmts, pending = stmts[end:], with(pending, leaving)
			continue
		}
		s := stmts[0]
		stmts = stmts[1:]
		if choice, ok := s.(*ir.If); ok && len(pending) == 0 {
			stmts = absorb(choice, stmts)
		}
		own, leaving := jumpsIn(s), pendingAfter(s)
		entering, passing := among(pending, own.labels), without(pending, own.labels)
		if done := f.stmt(s, entering, own); ir.Is[*ir.Label](s) {
			result = append(result, done...)
		} else {
			result = append(result, ir.When(ir.Negate(f.any(passing)), done...)...)
		}
		pending = with(passing, leaving)
	}
	return result
}

// absorb moves what follows a branch that always jumps into the other, as far as the next label. It returns the rest.
func absorb(choice *ir.If, rest []ir.Stmt) []ir.Stmt {
	for _, pair := range [][2]*ir.Block{{choice.Then, choice.Else}, {choice.Else, choice.Then}} {
		if steps := pair[0].Stmts; len(steps) > 0 && ir.Is[*ir.Goto](steps[len(steps)-1]) && len(jumpsIn(choice).labels) == 0 {
			end := slices.IndexFunc(append(slices.Clip(rest), nil), func(s ir.Stmt) bool { return s == nil || len(jumpsIn(s).labels) > 0 })
			pair[1].Stmts = append(pair[1].Stmts, rest[:end]...)
			return rest[end:]
		}
	}
	return rest
}

func (f *flagger) stmt(s ir.Stmt, entering []string, own jumps) []ir.Stmt {
	switch s := s.(type) {
	case *ir.Goto:
		return code.List(code.Set(f.flags[s.Label], ir.Truth(true)))
	case *ir.Label:
		return code.List(code.Set(f.flags[s.Name], ir.Truth(false)))
	case *ir.If:
		then, otherwise := among(entering, jumpsIn(s.Then).labels), among(entering, jumpsIn(s.Else).labels)
		s.Cond = ir.Bin(ir.Or, f.any(then), ir.Bin(ir.And, ir.Negate(f.any(otherwise)), s.Cond))
		s.Then.Stmts, s.Else.Stmts = f.block(s.Then.Stmts, then), f.block(s.Else.Stmts, otherwise)
	case *ir.For:
		s.Body.Stmts = f.block(s.Body.Stmts, nil)
	case *ir.Loop:
		s.Cond = ir.Bin(ir.Or, f.any(entering), ir.Bin(ir.And, ir.Negate(f.any(own.leaving())), s.Cond))
		s.Body.Stmts = f.block(s.Body.Stmts, entering)
	case *ir.Block:
		// It runs again for as long as a jump leads back into it.
		targets := slices.DeleteFunc(own.labels, func(label string) bool { return f.flags[label] == nil })
		again, start := code.Bind("again", ir.Truth(true), ir.Node{})
		return append(start, code.While(again, append(f.sequence(s.Stmts, targets), code.Set(again, f.any(targets)))...))
	}
	return code.List(s)
}
