package fortran

import (
	"cmp"
	"maps"
	"slices"

	"heddle/internal/front/fortran/syntax"
	"heddle/internal/remark"
)

// declareUnit enters what a unit and those in it declare. It evaluates nothing.
func (p *Program) declareUnit(file *syntax.File, unit *syntax.Unit, host *scope) {
	s := p.newScope(file, unit.Range, host)
	p.scopes = append(p.scopes, s)
	switch unit.Kind {
	case syntax.BlockData:
		return
	case syntax.Module:
		s.moduleName, p.modules[unit.Name] = unit.Name, s
	case syntax.Submodule:
		// Its procedures are left alone.
	default:
		s.owner = p.newProcedure(s, unit)
		if host != nil {
			host.own(unit.Name, unit.Range).procedure = s.owner
		} else if earlier := p.externals[unit.Name]; unit.Kind == syntax.Program {
			s.owner.isMain = true
		} else if p.externals[unit.Name] = s.owner; earlier != nil {
			remark.Bail(s.span(unit.Range), "`%s` is also defined at %s", unit.Name, remark.PlaceOf(earlier.function.Span))
		}
		for _, name := range unit.Dummies {
			s.own(name, unit.Range).dummy = true
		}
		if unit.Kind == syntax.Function {
			result := s.own(unit.Result, unit.Range)
			result.result, result.declared = true, unit.Type
		}
	}
	s.declareAll(unit.Body.Stmts)
	for _, inner := range unit.Contains {
		p.declareUnit(file, inner, s)
		if unit.Kind == syntax.Submodule {
			s.names[inner.Name].procedure.function.Frozen = "it is in a submodule"
		}
	}
}

func (s *scope) declareAll(stmts []syntax.Stmt) {
	for _, stmt := range stmts {
		s.declare(stmt)
	}
}

func (s *scope) declare(stmt syntax.Stmt) {
	switch stmt := stmt.(type) {
	case *syntax.Use:
		s.uses = append(s.uses, stmt)
	case *syntax.Implicit:
		maps.Copy(s.implicit, stmt.Types)
	case *syntax.Declaration:
		s.declaration(stmt)
	case *syntax.List:
		s.list(stmt)
	case *syntax.Definition:
		s.define(stmt)
	case *syntax.Interface:
		s.declareInterface(stmt)
	case *syntax.Enumeration:
		var next syntax.Expr = &syntax.Number{Digits: "0"}
		for _, given := range stmt.Entities {
			e := s.own(given.Name, given.Range)
			e.attributes, e.declared, e.init = syntax.Parameter, &syntax.Type{Class: syntax.Integer, Bytes: 4}, cmp.Or(given.Init, next)
			next = &syntax.Operation{Op: "+", X: &syntax.Name{Name: e.name}, Y: &syntax.Number{Digits: "1"}}
		}
	case *syntax.If:
		s.declareAll(slices.Concat(stmt.Then.Stmts, stmt.Else.Stmts))
	case *syntax.Do:
		if stmt.Concurrent {
			s = s.enter(stmt)
			for _, c := range stmt.Counters {
				s.own(c.Name.Name, c.Name.Range).declared = c.Type
			}
		}
		s.declareAll(stmt.Body.Stmts)
	case *syntax.Select:
		if stmt.Associate != "" {
			s = s.enter(stmt)
			s.own(stmt.Associate, stmt.Range).attributes = syntax.Exotic
		}
		for _, c := range stmt.Cases {
			s.declareAll(c.Body.Stmts)
		}
	case *syntax.Block:
		s = s.enter(stmt)
		for _, association := range stmt.Associations {
			s.own(association.Keyword, stmt.Range).selector = association.Value
		}
		s.declareAll(stmt.Body.Stmts)
	}
}

// enter returns a new scope for a construct. A seam in front of that is still outside.
func (s *scope) enter(stmt syntax.Stmt) *scope {
	inner := s.newScope(s.file, syntax.Range{Start: stmt.Header().Start + 1, End: stmt.Header().End}, s)
	s.scopes, s.inner[stmt] = append(s.scopes, inner), inner
	return inner
}

func (s *scope) declaration(d *syntax.Declaration) {
	const access = syntax.Public | syntax.Private
	if len(d.Entities) == 0 {
		s.savesAll = s.savesAll || d.Attributes.Has(syntax.Save)
		s.private[""] = s.private[""] || d.Attributes.Has(syntax.Private)
	}
	for _, given := range d.Entities {
		if given.Name == "" {
			continue
		}
		if d.Attributes.Has(access) {
			s.private[given.Name] = d.Attributes.Has(syntax.Private)
		}
		if d.Type == nil && d.Attributes.Has(access) {
			continue
		}
		s.own(given.Name, given.Range).describe(d, given)
	}
}

func (e *entity) describe(d *syntax.Declaration, given syntax.Entity) {
	e.attributes |= d.Attributes
	e.declared, e.length, e.init = cmp.Or(d.Type, e.declared), cmp.Or(given.Length, e.length), cmp.Or(given.Init, e.init)
	if given.Dims != nil {
		e.dims = given.Dims
	}
	if len(e.dims) != 1 || e.init == nil || !e.has(syntax.Parameter) {
		return
	}
	// A constant may take its length from its value.
	lower, upper := boundsOf(e.dims[0].Value)
	if _, isImplied := upper.(*syntax.Other); isImplied {
		upper = &syntax.Apply{Base: &syntax.Name{Name: "size"}, Args: []syntax.Arg{{Value: e.init}}}
		if lower != nil {
			upper = &syntax.Operation{Op: "+", X: upper, Y: &syntax.Operation{Op: "-", X: lower, Y: &syntax.Number{Digits: "1"}}}
		}
		e.dims = []syntax.Arg{{Value: &syntax.Triplet{Lower: lower, Upper: upper}}}
	}
}

func (s *scope) list(list *syntax.List) {
	for _, set := range list.Sets {
		for _, member := range set.Members {
			switch list.Kind {
			case syntax.Common:
				e := s.own(member.Name, member.Range)
				e.describe(&syntax.Declaration{}, member)
				s.addToCommon(set.Name, e)
			case syntax.Equivalence:
				s.own(member.Name, list.Range).overlaid = true
			case syntax.Namelist:
				// It may name the variables of a module or a host, so it waits for the survey.
			}
		}
	}
}

func (s *scope) define(d *syntax.Definition) {
	t := &derivedType{name: d.Name, module: s.moduleName, scope: s, parentName: d.Parent, hasProcedures: d.HasProcedures, exotic: d.Attributes.Has(syntax.Exotic)}
	for _, declaration := range d.Components {
		for _, given := range declaration.Entities {
			component := &entity{name: given.Name, at: given.Range, scope: s}
			component.describe(declaration, given)
			t.components = append(t.components, component)
		}
	}
	if s.own(typePrefix+d.Name, d.Range).derived = t; d.Attributes.Has(syntax.Public | syntax.Private) {
		s.private[d.Name] = d.Attributes.Has(syntax.Private)
	}
	s.definesAssignment = s.definesAssignment || d.HasProcedures
}

func (s *scope) declareInterface(block *syntax.Interface) {
	specifics := slices.Clone(block.Procedures)
	for _, body := range block.Bodies {
		s.own(body.Name, body.Range).attributes |= syntax.External
		specifics = append(specifics, body.Name)
	}
	if s.definesAssignment = s.definesAssignment || block.Name == "assignment()"; block.Name != "" {
		e := s.own(block.Name, block.Range)
		e.specifics = append(append([]string{}, e.specifics...), specifics...)
	}
}
