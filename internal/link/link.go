// Package link joins the units of a program into one.
package link

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// Program is several units as one, in which each external name has one symbol and equal records are one record.
type Program struct {
	ir.Unit
	// Bodies holds the functions by symbol, and Externals the external symbols by name.
	Bodies    map[*ir.Symbol]*ir.Function
	Externals map[string]*ir.Symbol
	// Home names the unit that defines each function and lasting variable.
	Home map[*ir.Symbol]string
	// Declaring lists the units that declare each symbol, and Spelling those that can name each record.
	Declaring map[*ir.Symbol][]string
	Spelling  map[*ir.Record][]string

	records map[string]*ir.Record
	merged  map[*ir.Record]*ir.Record
}

// Join consumes the units, which must have their [ir.Declaration]s. It bails if a function is defined twice.
func Join(units []*ir.Unit) *Program {
	p := &Program{
		Bodies: map[*ir.Symbol]*ir.Function{}, Externals: map[string]*ir.Symbol{}, Home: map[*ir.Symbol]string{},
		Declaring: map[*ir.Symbol][]string{}, Spelling: map[*ir.Record][]string{},
		records: map[string]*ir.Record{}, merged: map[*ir.Record]*ir.Record{},
	}
	var names []string
	for _, unit := range units {
		p.resolve(unit)
		names = append(names, unit.Name)
	}
	p.Name = strings.Join(names, ", ")
	renaming := ir.Renaming{Symbol: p.symbol, Record: p.record}
	for _, unit := range units {
		for _, sym := range unit.Symbols {
			if p.Declaring[p.symbol(sym)] = append(p.Declaring[p.symbol(sym)], unit.Name); p.symbol(sym) == sym {
				p.Symbols = append(p.Symbols, sym)
			}
			p.symbol(sym).Escaped = p.symbol(sym).Escaped || sym.Escaped
			p.noteRecords(sym.Type)
		}
	}
	for _, sym := range p.Symbols {
		sym.Type = renaming.Type(sym.Type)
	}
	for _, sym := range p.Symbols {
		redeclare(sym, renaming)
	}
	for _, unit := range units {
		for _, fn := range unit.Functions {
			if p.Bodies[fn.Symbol] == fn {
				renaming.Stmt(fn.Body)
				fn.Result, fn.Replaceable, p.Functions = renaming.Type(fn.Result), false, append(p.Functions, fn)
			}
		}
		p.WrapsSigned, p.Directives = p.WrapsSigned || unit.WrapsSigned, append(p.Directives, unit.Directives...)
	}
	return p
}

// resolve enters a unit's names. A definition takes the place of a declaration.
func (p *Program) resolve(unit *ir.Unit) {
	for _, fn := range unit.Functions {
		sym := fn.Symbol
		if earlier := p.Bodies[p.Externals[sym.Name]]; earlier != nil && sym.Storage == ir.External {
			if fn.InlineOnly || fn.Replaceable || fn.Span.File == earlier.Span.File && fn.Span.Line == earlier.Span.Line {
				continue
			}
			if !earlier.InlineOnly && !earlier.Replaceable {
				panic(remark.Refuse(fn.Span, "`%s` is also defined at %s", sym.Name, remark.PlaceOf(earlier.Span)).Helped("give the files of one program"))
			}
			delete(p.Bodies, earlier.Symbol)
		}
		p.Bodies[sym], p.Home[sym] = fn, unit.Name
	}
	for _, sym := range unit.Symbols {
		if sym.Declaration != nil && sym.Declaration.Defined {
			p.Home[sym] = unit.Name
		}
		if earlier := p.Externals[sym.Name]; sym.Storage == ir.External &&
			(earlier == nil || p.Bodies[sym] != nil || p.Home[earlier] == "" && p.Home[sym] != "") {
			p.Externals[sym.Name] = sym
		}
	}
}

func (p *Program) symbol(sym *ir.Symbol) *ir.Symbol {
	if sym.Storage == ir.External {
		return cmp.Or(p.Externals[sym.Name], sym)
	}
	return sym
}

func redeclare(sym *ir.Symbol, renaming ir.Renaming) {
	for i, name := range sym.InitialNames {
		sym.InitialNames[i] = renaming.Symbol(name)
	}
	if sym.Declaration == nil {
		return
	}
	for _, slot := range sym.Declaration.Initializer.Slots() {
		*slot = renaming.Expr(*slot)
	}
	if signature := sym.Declaration.Signature; signature != nil {
		signature.Result = renaming.Type(signature.Result)
		for i, param := range signature.Params {
			signature.Params[i] = renaming.Type(param)
		}
	}
}

// noteRecords enters a complete record that t leads to, so that units which only name it find it.
func (p *Program) noteRecords(t ir.Type) {
	for ; t != nil; t = ir.ElemOf(t) {
		if record, ok := t.(*ir.Record); ok && record.Size > 0 {
			p.records[record.Name] = cmp.Or(p.records[record.Name], record)
		}
	}
}

// record returns the first record that was spelled as t is.
func (p *Program) record(t *ir.Record) *ir.Record {
	if same := p.merged[t]; same != nil {
		return same
	}
	if complete := p.records[t.Name]; t.Size == 0 && t.Tagged && complete != nil {
		return p.record(complete)
	}
	key := fmt.Sprint(shape(t), t.Union, t.Size)
	for _, member := range t.Members {
		key += fmt.Sprint(" ", member.Name, " ", member.Offset, shape(member.Type))
	}
	same := cmp.Or(p.records[key], t)
	p.records[key], p.merged[t] = same, same
	if t.Unit != "" && !slices.Contains(p.Spelling[same], t.Unit) {
		p.Spelling[same] = append(p.Spelling[same], t.Unit)
	}
	for _, member := range t.Members {
		member.Type = ir.Renaming{Symbol: p.symbol, Record: p.record}.Type(member.Type)
	}
	return same
}

// shape spells a type, with records by name.
func shape(t ir.Type) string {
	var text strings.Builder
	for ; ir.ElemOf(t) != nil; t = ir.ElemOf(t) {
		size, _, _ := ir.Layout(t)
		fmt.Fprintf(&text, "%T %d ", t, size)
	}
	if record, ok := t.(*ir.Record); ok {
		return text.String() + "{" + record.Name + "}"
	}
	return text.String() + fmt.Sprint(t)
}
