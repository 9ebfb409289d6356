package ad

import (
	"fmt"
	"slices"
	"strings"

	"heddle/internal/ad/code"
	"heddle/internal/ad/memory"
	"heddle/internal/ad/shadow"
	"heddle/internal/ir"
	"heddle/internal/link"
	"heddle/internal/print"
	"heddle/internal/remark"
)

func signatureOf(sym *ir.Symbol) *ir.Signature {
	if sym.Declaration == nil {
		return nil
	}
	return sym.Declaration.Signature
}

// findRules pairs functions with the derivatives that the user has declared: all that have no source, and those that are named.
func findRules(linked *link.Program, request Request, c *shadow.Convention) map[*ir.Symbol]*code.Rule {
	functions, rules := map[string]*ir.Symbol{}, map[*ir.Symbol]*code.Rule{}
	for _, sym := range linked.Symbols {
		if signatureOf(sym) != nil {
			functions[sym.Name] = sym
		}
	}
	for _, name := range request.Rules {
		if functions[name] == nil {
			remark.Bail(ir.Span{File: linked.Name}, "--rule names `%s`, which the files do not declare", name)
		}
	}
	for _, sym := range linked.Symbols {
		derivative, isNamed := functions[sym.Name+c.Suffix()], slices.Contains(request.Rules, sym.Name)
		switch {
		case signatureOf(sym) == nil || !isNamed && (linked.Bodies[sym] != nil || derivative == nil):
		case derivative == nil:
			panic(remark.Refuse(sym.Span, "--rule names `%s`, and the files declare no `%[1]s%s`", sym.Name, c.Suffix()).
				Helped("declare it in one of them: %s;", rulePrototype(sym, c, request.Char, nil)))
		default:
			if rules[sym] = matchRule(sym, derivative, c); rules[sym] == nil {
				panic(remark.Refuse(derivative.Span, "the parameters of `%s` do not follow from those of `%s`", derivative.Name, sym.Name).
					Helped("declare it so, less the derivatives that it does not need: %s;", rulePrototype(sym, c, request.Char, nil)))
			}
		}
	}
	return rules
}

// ruleFor returns the derivative of a function as the conventions have it, given which arguments have derivatives.
func ruleFor(sym *ir.Symbol, c *shadow.Convention, differentiates []bool, returns bool) *ir.Function {
	known := sym.Declaration
	fn := &ir.Function{Symbol: &ir.Symbol{Name: sym.Name + c.Suffix(), Storage: ir.External}, Result: known.Signature.Result, Body: ir.Seq()}
	add := func(name string, t ir.Type) { fn.Params = append(fn.Params, ir.NewLocal(name, t)) }
	for i, t := range known.Signature.Params {
		name := fmt.Sprint("p", i+1)
		if i < len(known.Names) && known.Names[i] != "" {
			name = known.Names[i]
		}
		switch add(name, t); {
		case !differentiates[i]:
		case ir.IsPointer(t) && c.Adjoint:
			add(name+c.Letter(), ir.Pointer{Elem: ir.ElemOf(t)})
		case ir.IsPointer(t) || !c.Adjoint && c.Directions == nil:
			add(name+c.Letter(), t)
		default:
			add(name+c.Letter(), ir.Pointer{Elem: t, Const: !c.Adjoint})
		}
	}
	value := ir.Pointer{Elem: fn.Result}
	switch {
	case !returns:
	case c.Adjoint && c.Directions == nil:
		add("resultb", fn.Result)
	case c.Adjoint:
		add("resultb", value)
	case c.Directions == nil:
		add("result", value)
	default:
		add("result", value)
		add("resultd", value)
	}
	if fn.Params = append(fn.Params, c.Shared()...); c.Adjoint || returns && c.Directions != nil {
		fn.Result = ir.Void
	}
	return fn
}

func differentiable(sym *ir.Symbol) (all []bool) {
	for _, t := range signatureOf(sym).Params {
		all = append(all, mayHoldNumbers(t) && code.IsSimple(t))
	}
	return all
}

// rulePrototype spells the derivative of a function, for the active arguments of a call, or if there is none for all.
func rulePrototype(sym *ir.Symbol, c *shadow.Convention, char ir.Scalar, isActive func(position int) bool) string {
	if signatureOf(sym) == nil {
		return sym.Name + c.Suffix() + "(...)"
	}
	differentiates := differentiable(sym)
	for i := range differentiates {
		differentiates[i] = differentiates[i] && (isActive == nil || isActive(i))
	}
	return print.Prototype(ruleFor(sym, c, differentiates, code.IsFloat(signatureOf(sym).Result)), char)
}

func isActiveArgument(a *memory.Activity, call *ir.Call) func(int) bool {
	return func(position int) bool {
		arg := call.Args[position]
		return a.Varied.HasAny(a.Sources(arg)) || a.Varied.HasAny(a.Reachable(a.Targets(arg)))
	}
}

// matchRule works out which arguments a declared derivative has derivatives for: all that can have one, or those whose names say so.
func matchRule(sym, derivative *ir.Symbol, c *shadow.Convention) *code.Rule {
	names, byName := derivative.Declaration.Names, differentiable(sym)
	for i, at := 0, 0; i < len(byName); i, at = i+1, at+1 {
		if byName[i] = byName[i] && at+1 < len(names) && names[at] != "" && strings.HasPrefix(names[at+1], names[at]) &&
			strings.HasPrefix(strings.TrimPrefix(names[at+1][len(names[at]):], "_"), c.Letter()); byName[i] {
			at++
		}
	}
	for _, differentiates := range [][]bool{byName, differentiable(sym)} {
		for _, returns := range slices.Compact([]bool{code.IsFloat(signatureOf(sym).Result), false}) {
			want, got := ruleFor(sym, c, differentiates, returns), signatureOf(derivative)
			if slices.EqualFunc(want.Params, got.Params, func(param *ir.Symbol, t ir.Type) bool { return ir.SameType(param.Type, t) }) && ir.SameType(want.Result, got.Result) {
				return &code.Rule{Name: sym.Name, Derivative: derivative, Differentiates: differentiates, Returns: returns}
			}
		}
	}
	return nil
}
