package ad

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"heddle/internal/ad/code"
	"heddle/internal/ad/prepare"
	"heddle/internal/ir"
	"heddle/internal/link"
	"heddle/internal/remark"
)

// HeadText is a head as it was written. Without lists, it stands for all that can be an output or an input.
type HeadText struct {
	Function        string
	Outputs, Inputs []string
	Listed          bool
}

var headPattern = regexp.MustCompile(`^[\s,;]*([^\s,;()/]+)\s*(\(([^()]*)\)\s*/\s*\(([^()]*)\))?`)

// ParseHeads reads heads such as "f(y)/(x, p.rate) g".
func ParseHeads(text string) (heads []HeadText, err error) {
	names := func(list string) []string {
		return strings.Fields(strings.NewReplacer(",", " ", "*", " ", "->", ".", "%", ".").Replace(list))
	}
	for rest := text; strings.Trim(rest, " \t\r\n,;") != "" || len(heads) == 0; {
		match := headPattern.FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf("cannot read the head %q: write it as function(outputs)/(inputs), such as 'f(y)/(x)'", text)
		}
		head := HeadText{match[1], names(match[3]), names(match[4]), match[2] != ""}
		if head.Listed && (len(head.Outputs) == 0 || len(head.Inputs) == 0) {
			return nil, fmt.Errorf("the head of %s needs an output and an input at least", head.Function)
		}
		if slices.ContainsFunc(heads, func(other HeadText) bool { return other.Function == head.Function }) {
			return nil, fmt.Errorf("%s has two heads, whose derivatives would have one name: merge them, or run the command twice", head.Function)
		}
		heads, rest = append(heads, head), rest[len(match[0]):]
	}
	return heads, nil
}

func findFunction(linked *link.Program, name string) *ir.Function {
	if fn := linked.Bodies[linked.Externals[name]]; fn != nil {
		return fn
	}
	var found *ir.Function
	var others []string
	for _, fn := range linked.Functions {
		switch {
		case fn.Symbol.Name == name && found != nil && fn.Span.File != found.Span.File:
			remark.Bail(fn.Span, "`%s` is also defined at %s, so the head could mean either", name, remark.PlaceOf(found.Span))
		case fn.Symbol.Name == name:
			found = fn
		case fn.Symbol.Declaration.Header == "" && len(others) < 12:
			others = append(others, fn.Symbol.Name)
		}
	}
	if found == nil {
		panic(remark.Refuse(ir.Span{File: linked.Name}, "the head names `%s`, which the files do not define", name).
			Helped("give the file that defines it; these define (%s)", strings.Join(others, ", ")))
	}
	return found
}

// mayHoldNumbers reports whether a value of type t may be, hold or point to floating-point numbers.
func mayHoldNumbers(t ir.Type, seen ...*ir.Record) bool {
	if record, ok := t.(*ir.Record); ok {
		return !slices.Contains(seen, record) && slices.ContainsFunc(record.Members, func(m *ir.Member) bool { return mayHoldNumbers(m.Type, append(seen, record)...) })
	}
	return code.IsFloat(t) || ir.ElemOf(t) == ir.Type(ir.Void) || ir.ElemOf(t) != nil && mayHoldNumbers(ir.ElemOf(t), seen...)
}

func canReturnNumbers(sym *ir.Symbol) bool {
	pointer, isPointer := sym.Type.(ir.Pointer)
	return mayHoldNumbers(sym.Type) && (!sym.IsAutomatic() || code.Holds(sym.Type, ir.IsPointer) && (!isPointer || !pointer.Const || code.Holds(pointer.Elem, ir.IsPointer)))
}

func resolveHead(linked *link.Program, text HeadText, adjoint bool) prepare.Head {
	fn := findFunction(linked, text.Function)
	if !text.Listed {
		for _, param := range fn.Params {
			if mayHoldNumbers(param.Type) && ir.ElemOf(param.Type) != ir.Type(ir.Void) {
				if text.Inputs = append(text.Inputs, param.Name); canReturnNumbers(param) {
					text.Outputs = append(text.Outputs, param.Name)
				}
			}
		}
		if code.Holds(fn.Result, code.IsFloat) && !code.Holds(fn.Result, ir.IsPointer) {
			text.Outputs = append(text.Outputs, fn.Symbol.Name)
		}
		if len(text.Inputs) == 0 || len(text.Outputs) == 0 {
			panic(remark.Refuse(fn.Span, "`%s` lacks either floating-point parameters or results", text.Function).Helped("name its outputs and inputs, as in '%s(y)/(x)'", text.Function))
		}
	}
	head := prepare.Head{Function: fn}
	for _, spelling := range text.Inputs {
		name := resolveName(linked, fn, spelling)
		if head.Inputs = append(head.Inputs, name); name.Variable == fn.Symbol {
			remark.Bail(fn.Span, "the value of `%s` cannot be an input: outputs come first, as in '%[1]s(%[1]s)/(x)'", spelling)
		}
	}
	for _, spelling := range text.Outputs {
		name := resolveName(linked, fn, spelling)
		if head.Outputs = append(head.Outputs, name); name.Variable != fn.Symbol && !canReturnNumbers(name.Variable) {
			panic(remark.Refuse(name.Variable.Span, "`%s` cannot be an output of `%s`, whose caller never sees it change", spelling, text.Function).
				Helped("outputs come first, as in '%s(y)/(x)', and the function's own name stands for its value", text.Function))
		}
		if name.Variable == fn.Symbol && adjoint && code.Holds(fn.Result, ir.IsPointer) {
			panic(remark.Refuse(fn.Span, "`%s` returns memory of its own, so the caller has nowhere to put the adjoint's seed", text.Function).
				Helped("differentiate a function that copies the result to an argument"))
		}
	}
	return head
}

func resolveName(linked *link.Program, fn *ir.Function, spelling string) prepare.Name {
	parts := strings.Split(spelling, ".")
	var name prepare.Name
	var params []string
	for _, sym := range linked.Symbols {
		if known := sym.Declaration; sym.Name == parts[0] && known != nil && known.Signature == nil && !known.Hidden &&
			(name.Variable == nil || linked.Home[sym] == linked.Home[fn.Symbol]) {
			name.Variable = sym
		}
	}
	if parts[0] == fn.Symbol.Name {
		name.Variable = fn.Symbol
	}
	for _, param := range fn.Params {
		if params = append(params, param.Name); param.Name == parts[0] {
			name.Variable = param
		}
	}
	if name.Variable == nil {
		panic(remark.Refuse(fn.Span, "the head names `%s`, which is neither a parameter of `%s` nor a global variable", parts[0], fn.Symbol.Name).
			Helped("its parameters are (%s), and `%s` stands for its value", strings.Join(params, ", "), fn.Symbol.Name))
	}
	t := name.Variable.Type
	if name.Variable == fn.Symbol {
		t = fn.Result
	}
	for _, part := range parts[1:] {
		for ir.ElemOf(t) != nil {
			t = ir.ElemOf(t)
		}
		record, _ := t.(*ir.Record)
		if record == nil || !slices.ContainsFunc(record.Members, func(m *ir.Member) bool { return m.Name == part }) {
			remark.Bail(name.Variable.Span, "the head names `%s`, and there is no member `%s` there", spelling, part)
		}
		member := record.Members[slices.IndexFunc(record.Members, func(m *ir.Member) bool { return m.Name == part })]
		name.Members, t = append(name.Members, member), member.Type
	}
	if !mayHoldNumbers(t) {
		panic(remark.Refuse(name.Variable.Span, "the head names `%s`, which holds no floating-point number", spelling).Helped("only float and double values have derivatives"))
	}
	return name
}
