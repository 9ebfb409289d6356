package skelgen

import (
	"fmt"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"heddle/skel/kernel"
)

// mostFused is the library's limit on a chain.
const mostFused = 32

var variablePattern = regexp.MustCompile(`\$(\$|\w+)`)

// loop is the text of one that is being written.
type loop struct {
	*generator
	// setUp holds the lines that fetch the operands, and inputs the names of those that are read one element at a time.
	setUp    []string
	inputs   []operand
	operands int
	// work is that of one element, or negative if it is not known.
	work, links int
}

type operand struct{ name, typeName string }

// element returns the expression for the one at an index of the block. An input's name takes the suffix.
type element func(index, suffix string) string

// addLoops adds those of a call: by itself, as the library may have stored its inputs, and with the chain that leads to it.
func (g *generator) addLoops(c *call) {
	if c.name == "" || c.kind == kernel.SortFunc {
		return
	}
	if c.kind == kernel.Scan {
		summing := *c
		summing.kind = kernel.Reduce
		g.addLoop(&summing, false)
	}
	if g.addLoop(c, false); !c.fused {
		g.addLoop(c, true)
	}
}

func (g *generator) addLoop(c *call, fuse bool) {
	l := &loop{generator: g}
	chain, body := l.write(c, fuse)
	text := fmt.Sprintf("{\nChain: %s,\nRun: func(%s *%s.Block) {\n%s\n},\n},\n", chain, l.fresh("b"), l.kernel, strings.Join(append(l.setUp, body), "\n"))
	if !slices.Contains(g.loops, text) {
		g.loops = append(g.loops, text)
	}
}

// text fills in a pattern, in which a word after $ is a variable of the loop's, and $$ the kernel package.
func (l *loop) text(pattern string, args ...any) string {
	return fmt.Sprintf(variablePattern.ReplaceAllStringFunc(pattern, func(word string) string {
		if word == "$$" {
			return l.kernel
		}
		return l.fresh(word[1:])
	}), args...)
}

func (l *loop) write(c *call, fuse bool) (chain, body string) {
	result := l.typeName(c.signature.Results().At(0).Type())
	switch c.kind {
	case kernel.Reduce:
		chain, term := l.input(c, 0, fuse)
		return l.chain(c, chain), l.summing(c, result, term)
	case kernel.Scan:
		return l.chain(c, "nil"), l.text(`$out, $in, $before := $$.Out[%[1]s]($b), $$.In[%[1]s]($b, 0), $$.Whole[%[1]s]($b, 1)
			$$.Descend($before, $$.Whole[%[1]s]($b, 2), %[2]s)
			for $r, $sum := range $before {
				$first, $end := $b.Run($r)
				$$.ScanRun($out[$first:$end], $in[$first:$end], $sum, %[2]s)
			}`, result, c.name)
	default:
		chain, value := l.link(c, fuse)
		return chain, l.text("$out := $$.Out[%s]($b)\nfor $i := range $out {\n$out[$i] = %s\n}", result, value(l.fresh("i"), ""))
	}
}

func (l *loop) chain(c *call, inputs ...string) string {
	kinds := [...]string{
		kernel.Generate: "Generate", kernel.GenerateMatrix: "GenerateMatrix", kernel.Map: "Map", kernel.Zip: "Zip", kernel.Gather: "Gather",
		kernel.Stencil: "Stencil", kernel.Stencil2D: "Stencil2D", kernel.Reduce: "Reduce", kernel.Scan: "Scan",
	}
	if l.links++; c.entry == nil || l.work < 0 {
		l.work = -1
	} else {
		l.work += c.entry.Work
	}
	if !slices.ContainsFunc(inputs, func(input string) bool { return input != "nil" }) {
		inputs = nil
	}
	// With the type spelled out, the loop does not compile once the function has another.
	return l.text("$$.Of[%s]($$.%s, %s)", l.typeName(c.signature), kinds[c.kind], strings.Join(append([]string{c.name}, inputs...), ", "))
}

// operand declares the next, and returns its name.
func (l *loop) operand(stem, accessor string, t types.Type) string {
	name := l.fresh(fmt.Sprint(stem, l.operands))
	l.setUp = append(l.setUp, l.text("%s := $$.%s[%s]($b, %d)", name, accessor, l.typeName(t), l.operands))
	l.operands++
	return name
}

func (l *loop) input(c *call, number int, fuse bool) (chain string, value element) {
	if inner := l.inputOf(c, number); fuse && inner != nil && l.operands+l.links < mostFused {
		inner.fused = true
		return l.link(inner, true)
	}
	t := c.signature.Params().At(number).Type()
	name := l.operand("in", "In", t)
	l.inputs = append(l.inputs, operand{name, l.typeName(t)})
	return "nil", func(index, suffix string) string {
		if suffix != "" {
			return l.fresh(name+suffix) + "[" + index + "]"
		}
		return name + "[" + index + "]"
	}
}

// link takes a call into the loop.
func (l *loop) link(c *call, fuse bool) (chain string, value element) {
	var chains []string
	var arguments []element
	for number := range c.kind.Inputs() {
		chain, argument := l.input(c, number, fuse)
		chains, arguments = append(chains, chain), append(arguments, argument)
	}
	fixed := func(text string) element { return func(string, string) string { return text } }
	indexed := func(pattern string) element { return func(index, _ string) string { return l.text(pattern, index) } }
	position := func(index, suffix string) string {
		if suffix != "" {
			return l.text("$first + $start + %s", index)
		}
		return l.text("$first + %s", index)
	}
	declare := func(pattern string, args ...any) {
		if line := l.text(pattern, args...); !slices.Contains(l.setUp, line) {
			l.setUp = append(l.setUp, line)
		}
	}
	parameter := func(number int) types.Type { return types.Unalias(c.signature.Params().At(number).Type()) }
	switch c.kind {
	case kernel.Generate:
		declare("$first := $b.First")
		arguments = []element{position}
	case kernel.GenerateMatrix:
		declare("$row, $first := $b.Row, $b.First")
		arguments = []element{fixed(l.fresh("row")), position}
	case kernel.Gather:
		arguments = append(arguments, fixed(l.operand("whole", "Whole", parameter(1).(*types.Slice).Elem())))
	case kernel.Stencil:
		declare("$cells, $width := $$.Cells[%s]($b)", l.typeName(parameter(0).(*types.Slice).Elem()))
		l.operands, arguments = 1, []element{indexed("$cells[%[1]s : %[1]s+$width : %[1]s+$width]")}
	case kernel.Stencil2D:
		declare("$centres, $window := $$.Centres[%s]($b)", l.typeName(parameter(0).(*types.Named).TypeArgs().At(0)))
		l.operands, arguments = 1, []element{indexed("$$.Around(&$centres[%s], $window)")}
	default:
	}
	if len(arguments) < c.signature.Params().Len() {
		arguments = append(arguments, fixed(l.operand("parameter", "Parameter", parameter(len(arguments)))))
	}
	return l.chain(c, chains...), func(index, suffix string) string {
		var texts []string
		for _, argument := range arguments {
			texts = append(texts, argument(index, suffix))
		}
		return c.name + "(" + strings.Join(texts, ", ") + ")"
	}
}

// summing returns the body of a Reduce. Where there is so little work that the loop's own would show, whole runs are unrolled.
func (l *loop) summing(c *call, result string, term element) string {
	const littleWork = 32
	body := l.text("$sums, $r := $$.Sums[%s]($b), 0\n", result)
	if l.work >= 0 && l.work <= littleWork {
		body += l.text("for $start := 0; $start+$$.Run <= $b.Len; $start, $r = $start+$$.Run, $r+1 {\n")
		for _, input := range l.inputs {
			body += l.text("%s := (*[$$.Run]%s)(%s[$start:])\n", l.fresh(input.name+"Run"), input.typeName, input.name)
		}
		body += l.text("$sum := %s\n", term("0", "Run"))
		for i := 1; i < kernel.Run; i++ {
			body += l.text("$sum = %s($sum, %s)\n", c.name, term(strconv.Itoa(i), "Run"))
		}
		body += l.text("$sums[$r] = $sum\n}\n")
	}
	return body + l.text(`for ; $r < len($sums); $r++ {
			$from, $end := $b.Run($r)
			$sum := %s
			for $i := $from + 1; $i < $end; $i++ {
				$sum = %s($sum, %s)
			}
			$sums[$r] = $sum
		}
		$$.Climb($sums, %[2]s)`, term(l.fresh("from"), ""), c.name, term(l.fresh("i"), ""))
}
