// Package fortran turns Fortran that gfortran has accepted into IR.
//
// Arrays become rows that count from 0, and what a descriptor holds becomes variables of its own, each with an
// [ir.Origin]. Array syntax becomes loops. Whatever is not known exactly makes its own statement an [ir.Opaque].
package fortran

import (
	"slices"

	"heddle/internal/front/fortran/modfile"
	"heddle/internal/front/fortran/syntax"
	"heddle/internal/ir"
	"heddle/internal/remark"
)

// Config describes how gfortran reads the sources.
type Config struct {
	// Integer, Real and Double are the kinds that those types have by default.
	Integer, Real, Double int
	// Standard is the year of the one that decides which names are intrinsic, or 0 for all of gfortran's.
	Standard int
	// SavesLocals is set by -fno-automatic, FillsLocals by the -finit options, and ForSize by -Os.
	SavesLocals, FillsLocals, ForSize bool
	// KeepsShapes is set if an assignment never allocates.
	KeepsShapes bool
	WrapsSigned bool
	// HasSpaces is set if arrays may be copied to other memory spaces, and Fuses if multiplies and adds may be fused, so that no bits are promised.
	HasSpaces, Fuses bool
	// Module returns the contents of a module's file.
	Module func(name string) ([]byte, error)
	// InVectors, if not nil, reports whether gfortran calls its vector math library on some of these lines.
	InVectors func(ir.Span) bool
	// Redeclares is set when whole procedures will be printed again. Symbols then get an [ir.Declaration].
	Redeclares bool
}

// Program is some files as one unit of IR.
type Program struct {
	*ir.Unit
	config Config
	files  []*syntax.File
	// modules holds the files' own, and stored those that were read from their .mod files.
	modules map[string]*scope
	stored  map[string]*modfile.Module
	loaded  map[[2]string]*entity
	// procedures holds the main program too, and externals those that need no interface.
	procedures []*procedure
	externals  map[string]*procedure
	byFunction map[*ir.Symbol]*procedure
	scopes     []*scope
	// inner holds the scope of each construct that has one.
	inner   map[syntax.Stmt]*scope
	commons map[string]*commonBlock
	// entities holds those that each variable stands for, of which there are several in COMMON.
	entities map[*ir.Variable][]*entity
	// taken holds the names of the lasting symbols.
	taken map[string]bool
	// hidden holds the symbols that code outside the files may change, although it cannot take their addresses.
	hidden []*ir.Symbol
	// definesAssignment is set if some assignment of derived types may be a call.
	definesAssignment bool
}

// Read lowers parsed files. An error is a *[remark.Refusal].
func Read(name string, files []*syntax.File, config Config) (*Program, error) {
	p := &Program{
		Unit: &ir.Unit{Name: name, WrapsSigned: config.WrapsSigned}, config: config, files: files,
		modules: map[string]*scope{}, stored: map[string]*modfile.Module{}, loaded: map[[2]string]*entity{},
		externals: map[string]*procedure{}, byFunction: map[*ir.Symbol]*procedure{}, inner: map[syntax.Stmt]*scope{},
		commons: map[string]*commonBlock{}, entities: map[*ir.Variable][]*entity{}, taken: map[string]bool{},
	}
	if refusal := remark.Catch(p.read); refusal != nil {
		return nil, refusal
	}
	return p, nil
}

func (p *Program) read() {
	for _, file := range p.files {
		for _, unit := range file.Units {
			p.declareUnit(file, unit, nil)
		}
		for _, d := range file.Directives {
			if d.Sentinel == "ad" {
				p.Directives = append(p.Directives, ir.Directive{Span: file.Span(d.Range), Words: d.Words})
			}
		}
	}
	p.survey()
	for _, proc := range p.procedures {
		proc.lower()
	}
	for _, proc := range p.procedures {
		proc.assemble()
	}
	if !p.config.Redeclares {
		p.hideLeakyCalls()
		outside := &ir.Function{Symbol: p.lasting("outside", ir.FunctionType, ir.External), Result: ir.Void}
		outside.Body = ir.Seq(&ir.Opaque{What: "other files", Mentions: p.hidden})
		p.Functions = append(p.Functions, outside)
	}
}

// lasting returns a new symbol that is not automatic, under a name of its own.
func (p *Program) lasting(name string, t ir.Type, storage ir.Storage) *ir.Symbol {
	name = ir.Distinct(name, func(name string) bool { return p.taken[name] })
	p.taken[name] = true
	sym := &ir.Symbol{Name: name, Type: t, Storage: storage, Scope: everywhere}
	if p.config.Redeclares {
		sym.Declaration = &ir.Declaration{}
	}
	p.Symbols = append(p.Symbols, sym)
	return sym
}

// everywhere is the scope of the source's symbols. [Program.NameAt] says where they can really be named.
var everywhere = ir.Span{End: 1 << 40}

// hideCalls makes opaque the calls that why has a description for, and reports whether there were any.
func (p *Program) hideCalls(why func(*procedure) string) (found bool) {
	for _, fn := range p.Functions {
		ir.Walk(fn.Body, func(s ir.Stmt) bool {
			block, _ := s.(*ir.Block)
			for i := 0; block != nil && i < len(block.Stmts); i++ {
				call, ok := block.Stmts[i].(*ir.Call)
				if !ok || why(p.byFunction[call.Callee]) == "" {
					continue
				}
				callee := p.byFunction[call.Callee]
				opaque := &ir.Opaque{Node: call.Node, What: "a call of `" + callee.unit.Name + "`, which " + why(callee), Mentions: []*ir.Symbol{call.Result}}
				ir.VisitExprs(call, func(e ir.Expr) { opaque.Mentions = append(opaque.Mentions, ir.SymbolOf(e)) })
				opaque.Mentions = slices.DeleteFunc(opaque.Mentions, func(sym *ir.Symbol) bool { return sym == nil })
				block.Stmts[i], found = opaque, true
			}
			return true
		})
	}
	return found
}

// hideLeakyCalls hides those whose effect on their arguments the IR would not show.
func (p *Program) hideLeakyCalls() {
	for again := true; again; {
		reasons := map[*procedure]string{}
		for _, proc := range p.procedures {
			if proc.leaks() || p.config.FillsLocals || slices.ContainsFunc(proc.commons, func(c *commonBlock) bool { return c.varies }) {
				reasons[proc] = proc.hindrance()
			}
		}
		again = p.hideCalls(func(callee *procedure) string { return reasons[callee] })
	}
}

// Finish readies the normalized unit for the choice of regions. No kernel calls Fortran, and a scalar argument may be part of an array that is written.
func (p *Program) Finish() {
	reasons := map[*procedure]string{}
	for _, proc := range p.procedures {
		reasons[proc] = proc.hindrance()
		own := proc.function.Params
		ir.Walk(proc.function.Body, func(s ir.Stmt) bool {
			if block, ok := s.(*ir.Block); ok {
				// The inliner shows what it passes, which says nothing of procedures that any file can call.
				block.Stmts = slices.DeleteFunc(block.Stmts, func(s ir.Stmt) bool {
					sym := ir.Defined(s)
					return sym != nil && sym.Storage == ir.Parameter && !slices.Contains(own, sym)
				})
			}
			return true
		})
		for _, sym := range proc.copies {
			sym.Escaped = true
		}
	}
	p.hideCalls(func(callee *procedure) string { return reasons[callee] })
}
