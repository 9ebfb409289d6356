package c

import (
	"regexp"
	"slices"
	"strings"

	"heddle/internal/ir"
)

// headerOf returns the name under which the user's code included the system header that holds token i, or "".
func (s *source) headerOf(i int) string { return s.origins[s.tokens[i].origin].header }

// searchFolder matches the part of a system header's path that the compiler finds by itself.
var searchFolder = regexp.MustCompile(`^.*/include(-fixed)?/([^/]*-linux-[^/]*/)?`)

func includedAs(path string) string { return searchFolder.ReplaceAllString(path, "") }

// noteDirective records the comment at the scanner's offset, if it starts with $AD.
func (s *scanner) noteDirective(comment string) {
	if text, ok := strings.CutPrefix(strings.TrimLeft(comment, "/* \t\r\n"), "$AD "); ok {
		line := int(s.line)
		at := ir.Span{File: s.origins[s.origin].file, Line: line, EndLine: line, Start: s.offset, End: s.offset + len(comment)}
		s.directives = append(s.directives, ir.Directive{Span: at, Words: strings.Fields(text)})
	}
}

// redeclare adds what one declaration of a function or a lasting variable says to its [ir.Declaration].
func (l *lowerer) redeclare(e *entity, d declaring) {
	if !l.redeclares {
		return
	}
	if e.symbol.Declaration == nil {
		e.symbol.Declaration = &ir.Declaration{}
	}
	known := e.symbol.Declaration
	if e.system && known.Header == "" {
		known.Header = l.headerOf(d.name)
	}
	if sig := d.typ.signature; sig != nil {
		if known.Signature == nil || sig.list != nil {
			known.Signature, known.Names, known.Variadic = &ir.Signature{Result: sig.result.ir}, sig.names, sig.open
			for _, param := range sig.params {
				known.Signature.Params = append(known.Signature.Params, param.ir)
			}
		}
		return
	}
	known.Hidden = d.static && !l.atFileScope()
	known.Defined = known.Defined || e.allocated || known.Hidden
	if d.initializer != nil {
		known.Unread = l.unevaluated(func() { known.Initializer = l.constantInitializer(e.typ, l.arrange(e.typ, d.initializer)) }) != ""
	}
}

func (l *lowerer) constantInitializer(t *ctype, g *given) *ir.Initializer {
	switch {
	case g == nil:
		return nil
	case g.expr != nil && t.isSimple():
		return &ir.Initializer{Value: l.valueAs(t)(g.expr)}
	case g.expr != nil && t.isArray():
		return &ir.Initializer{Value: l.rvalue(g.expr).expr}
	case g.expr != nil || t.record != nil && t.record.ir.Union && len(g.parts) > 1:
		panic(complexInitializer)
	}
	init := &ir.Initializer{}
	for position, part := range g.parts {
		init.Parts = append(init.Parts, l.constantInitializer(t.part(int64(position)), part))
	}
	return init
}

// testInPlainC spells out the macros of math.h that test numbers. Its comparisons may raise exception flags that theirs do not.
func (l *lowerer) testInPlainC(name string, args []value, at stretch, otherwise unmodelled) value {
	comparisons := map[string]ir.Op{"isgreater": ir.Gt, "isgreaterequal": ir.Ge, "isless": ir.Lt, "islessequal": ir.Le}
	holds := func(op ir.Op, x, y value) ir.Expr { return l.truth(l.operate(op, x, y, at)) }
	both := func(op ir.Op, x, y ir.Expr) value { return truthValue(binary(op, x, y, l.node(at)), at) }
	switch {
	case len(args) == 2 && comparisons[name] != 0:
		return l.operate(comparisons[name], args[0], args[1], at)
	case len(args) == 2 && name == "islessgreater":
		return both(ir.Or, holds(ir.Lt, args[0], args[1]), holds(ir.Gt, args[0], args[1]))
	case len(args) == 2 && name == "isunordered":
		return both(ir.Or, holds(ir.Ne, args[0], args[0]), holds(ir.Ne, args[1], args[1]))
	case len(args) == 6 && name == "fpclassify":
		x, class := args[5], args[3].expr
		tests := []ir.Expr{holds(ir.Ne, x, x), l.truth(l.classify("isinf_sign", x, at)), l.truth(l.testInPlainC("isnormal", args[5:], at, otherwise)), nil, ir.Negate(l.truth(x))}
		for i, test := range slices.Backward(tests) {
			if test != nil {
				class = &ir.Select{Cond: test, Then: args[i].expr, Else: class}
			}
		}
		return scalarValue(class, at)
	case len(args) != 1 || !args[0].typ.scalar().IsReal():
	case strings.HasPrefix(name, "signbit"):
		t := args[0].typ.scalar()
		sign := &ir.Apply{Func: "copysign", Args: []ir.Expr{ir.Number(t, 1), args[0].expr}, Result: t}
		return truthValue(binary(ir.Lt, sign, ir.Number(t, 0), l.node(at)), at)
	case name == "isnormal":
		t := args[0].typ.scalar()
		least := &ir.Const{Of: t, Float: map[ir.Scalar]float64{ir.Float32: 0x1p-126, ir.Float64: 0x1p-1022}[t]}
		magnitude := &ir.Apply{Func: ir.FAbs, Args: []ir.Expr{args[0].expr}, Result: t}
		return both(ir.And, binary(ir.Ge, magnitude, least, l.node(at)), l.truth(l.classify("isfinite", args[0], at)))
	}
	panic(otherwise)
}

// Char returns the type that a host with these predefined macros calls char.
func Char(macros map[string]string) ir.Scalar { return host{macros}.char() }
