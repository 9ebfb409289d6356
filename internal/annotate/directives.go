package annotate

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/poly"
	printfortran "heddle/internal/print/fortran"
	"heddle/internal/remark"
)

const (
	// leastWork is the operations that pay for waking a team and waiting for it.
	leastWork     = 50000
	tooLittleWork = "it does too little work to pay for threads"
	// fewTrips are too few to share evenly among the cores of a large machine.
	fewTrips = 32
	// largestPrivate is the bytes that a copy may take of a thread's stack.
	largestPrivate = 1 << 18
	// longestAmount is the characters past which an estimate of work is no longer read at a glance.
	longestAmount = 60
)

// plainSize matches a SIZE whose kind an estimate does not need: it is no argument of a function that wants two alike.
var plainSize = regexp.MustCompile(`((?:^|^real\(|\)\*)size\([\w%]+, \d+), 8\)`)

// markForThreads puts a directive of OpenMP's in front of a loop, and says what it did.
func (a *annotator) markForThreads(l level) string {
	if l.IsPure() {
		remark.Bail(l.Span, "OpenMP allows no team in a pure procedure or a DO CONCURRENT")
	}
	l.RequireReentrant(l.Loop)
	test := a.testFor(l)
	// The innermost loop is left to the vectorizer.
	levels := a.joined(l, func(levels []level) bool {
		trips := 1.0
		for _, outer := range levels {
			trips *= outer.Trips
		}
		inner := levels[len(levels)-1].Inner
		return trips > 0 && trips < fewTrips && len(inner) == 1 && len(inner[0].Inner) > 0
	})
	clauses := []string{"parallel do"}
	if len(levels) > 1 {
		clauses = append(clauses, fmt.Sprintf("collapse(%d)", len(levels)))
	} else if l.Uneven {
		clauses = append(clauses, "schedule(static, 1)")
	}
	for _, sym := range slices.Concat(l.Private, l.Kept) {
		requireFitsStack(l, sym)
	}
	clauses = slices.Concat(clauses, l.clause("private", privateIn(levels)), l.clause("firstprivate", l.Kept), l.clause("lastprivate", l.Kept))
	for _, total := range l.Totals {
		operator := map[ir.Op]string{ir.Add: "+", ir.Mul: "*", ir.Min: "min", ir.Max: "max", ir.BitAnd: "iand", ir.BitOr: "ior", ir.BitXor: "ieor"}[total.Op]
		if l.Hides(operator) {
			remark.Bail(l.Span, "its reduction needs the intrinsic `%s`, which a declaration hides", operator)
		}
		clauses = append(clauses, "reduction("+operator+": "+l.PrivateName(total.Symbol)+")")
	}
	if test != "" {
		clauses = append(clauses, "if("+test+")")
	}
	text, unlabelled := strings.Join(clauses, " "), a.parkLabel(l.Nest)
	if a.insertBefore(l.Opening, a.directive(l.Nest, a.cased(l.Nest, "!$omp"), text)); unlabelled != "" {
		a.edits = append(a.edits, lineEdit{l.Span.Line - 1, l.Span.Line, unlabelled})
	}
	a.settleCounter(l)
	return "!$omp " + text
}

func (l level) clause(keyword string, symbols []*ir.Symbol) []string {
	var names []string
	for _, sym := range symbols {
		names = append(names, l.PrivateName(sym))
	}
	if names == nil {
		return nil
	}
	return []string{keyword + "(" + strings.Join(names, ", ") + ")"}
}

// requireFitsStack lets pass a row of any length, since the loop has one for each of its iterations to work on.
func requireFitsStack(l level, sym *ir.Symbol) {
	v := sym.Origin.Variable
	if size, known := bytesOf(sym); v.Binding != ir.Allocatable && (size > largestPrivate || !known && v.Rank() > 1) {
		remark.Bail(l.Span, "each thread would need a copy of `%s`, which may not fit on its stack", v.Name)
	}
}

// bytesOf returns the size of one of Fortran's variables, if that is constant.
func bytesOf(sym *ir.Symbol) (size int64, known bool) {
	elem := sym.Type
	for ir.ScalarOf(elem) == 0 {
		if _, isRecord := elem.(*ir.Record); isRecord {
			return 0, false
		}
		elem = ir.ElemOf(elem)
	}
	size = ir.ScalarOf(elem).Size()
	for _, extent := range sym.Origin.Extents {
		if extent == nil {
			return 0, false
		}
		n, _ := ir.IntValue(extent)
		size *= n
	}
	return size, true
}

// testFor returns the condition under which a loop should have a team, or "" if it always should.
func (a *annotator) testFor(l level) string {
	var tests []string
	for _, condition := range l.Conditions {
		if remark.Catch(func() { tests = append(tests, a.speller(l).Expr(condition)) }) != nil || ir.Equal(condition, ir.Truth(false)) {
			remark.Bail(l.Span, "its iterations are independent only for some sizes, which no clause can test")
		}
		if len(l.Conditions) > 1 || !isConstantWork(l.Work) {
			tests[len(tests)-1] = "(" + tests[len(tests)-1] + ")"
		}
	}
	scale, factors := 1.0, []ir.Expr{}
	var gather func(ir.Expr)
	gather = func(e ir.Expr) {
		if product, ok := e.(*ir.Binary); ok && product.Op == ir.Mul && product.Type() == ir.Float64 {
			gather(product.X)
			gather(product.Y)
		} else if c, ok := e.(*ir.Const); ok {
			scale *= c.Float
		} else {
			factors = append(factors, e)
		}
	}
	if gather(l.Work); len(factors) == 0 && scale < leastWork {
		remark.Bail(l.Span, tooLittleWork)
	}
	if least := int64(leastWork / scale); len(factors) > 0 && least > 1 {
		var amount string
		if remark.Catch(func() { amount = a.amount(l, ir.Fold(ir.Mul, factors...), false) }) != nil || len(amount) > longestAmount {
			// The loop's own length stands for those that have no short name here.
			amount, least = l.Length(a.spelling), int64(math.Pow(float64(least), 1/float64(len(factors))))
		}
		if amount != "" {
			tests = append(tests, fmt.Sprintf("%s > %d", plainSize.ReplaceAllString(amount, "$1)"), least))
		}
	}
	return strings.Join(tests, " .and. ")
}

func isConstantWork(work ir.Expr) bool { return !ir.Any(work, ir.IsPlace) }

// amount spells an estimate of work. Its products start with a real, and so cannot overflow.
func (a *annotator) amount(l level, e ir.Expr, isFactor bool) string {
	speller := a.speller(l)
	switch e := e.(type) {
	case *ir.Const:
		return fmt.Sprintf("%.1f", e.Float)
	case *ir.Binary:
		if e.Op == ir.Add {
			sum := a.amount(l, e.X, false) + " + " + a.amount(l, e.Y, false)
			return map[bool]string{true: "(" + sum + ")", false: sum}[isFactor]
		}
		first, second := a.amount(l, e.X, true), a.amount(l, e.Y, true)
		if count, isCount := e.X.(*ir.Convert); isCount {
			first = speller.Call("real", speller.Subscript(count.X))
		}
		return first + "*" + second
	case *ir.Convert:
		text := speller.Subscript(e.X)
		if isFactor && strings.ContainsAny(text, "+-*/") {
			return "(" + text + ")"
		}
		return text
	}
	return speller.Expr(e)
}

// mayFault reports whether the outermost operation of e may be unsafe ahead of the loops that evaluate it.
func mayFault(e ir.Expr) bool {
	sym := ir.SymbolOf(e)
	return poly.MayTrap(e) || sym != nil && sym.Origin != nil && sym.Origin.Optional
}

// speller names the scalars and the bounds that can be read in front of a loop.
func (a *annotator) speller(l level) (s printfortran.Speller) {
	refuse := func() { remark.Bail(l.Span, "Fortran cannot name it") }
	var designator func(e ir.Expr) (string, *ir.Origin)
	designator = func(e ir.Expr) (string, *ir.Origin) {
		switch e := e.(type) {
		case *ir.Var:
			if o := e.Symbol.Origin; o != nil && !o.Optional {
				return l.NameOf(o.Variable), o
			}
		case *ir.Index:
			if text, o := designator(e.Base); o.Rank() == 0 && o.Binding == ir.Fixed {
				return text, o
			}
		case *ir.Field:
			if text, _ := designator(e.Base); e.Member.Origin != nil && !e.Member.Origin.Private {
				return text + "%" + e.Member.Origin.Name, e.Member.Origin
			}
		}
		refuse()
		return "", nil
	}
	s = printfortran.Speller{Integer: int64(a.dialect.Integer), Real: int64(a.dialect.Real)}
	s.Uses = func(name string) {
		if l.Hides(name) {
			refuse()
		}
	}
	s.Special = func(e ir.Expr) string {
		if mayFault(e) {
			refuse()
		}
		if !ir.IsPlace(e) {
			return ""
		}
		text, o := designator(e)
		if ir.ScalarOf(e.Type()) == 0 || o.Logical || o.Part <= ir.Data && o.Rank() > 0 {
			refuse()
		}
		return s.Part(text, o)
	}
	return s
}

// markIndependent puts a directive of HPF's in front of a loop, and says what it did.
func (a *annotator) markIndependent(l level) string {
	l.requireUnconditional()
	l.RequireReentrant(l.Loop)
	var totals []*ir.Symbol
	for _, total := range l.Totals {
		if totals = append(totals, total.Symbol); !l.OnlyUpdates(l.PrivateName(total.Symbol)) {
			remark.Bail(l.Span, "HPF has no reduction that tests or passes `%s`", total.Symbol.Origin.Name)
		}
	}
	text := strings.Join(slices.Concat([]string{"INDEPENDENT"}, l.clause("NEW", l.Private), l.clause("REDUCTION", totals)), ", ")
	a.insertBefore(l.Opening, a.directive(l.Nest, "!HPF$", text))
	return "!HPF$ " + text
}
