package fortran

import (
	"fmt"
	"slices"

	"heddle/internal/ir"
	"heddle/internal/remark"
)

// commonBlock is a COMMON block. Units that lay it out alike share its symbols.
type commonBlock struct {
	name    string
	uses    []*commonUse
	layouts map[string]*ir.Common
	shared  map[*ir.Common][]*storage
	// varies is set if two units lay it out in different ways, so that the IR does not show which of their variables overlap.
	varies bool
}

// commonUse is one unit's list of a block's members.
type commonUse struct {
	*commonBlock
	scope   *scope
	members []*entity
	layout  *ir.Common
}

func (s *scope) addToCommon(name string, e *entity) {
	block := s.commons[name]
	if block == nil {
		block = &commonBlock{name: name, layouts: map[string]*ir.Common{}, shared: map[*ir.Common][]*storage{}}
		s.commons[name] = block
	}
	if len(block.uses) == 0 || block.uses[len(block.uses)-1].scope != s {
		if block.uses = append(block.uses, &commonUse{commonBlock: block, scope: s}); s.owner != nil {
			s.owner.commons = append(s.owner.commons, block)
		}
	}
	e.common = block.uses[len(block.uses)-1]
	e.common.members = append(e.common.members, e)
}

// survey finds out which units agree.
func (b *commonBlock) survey() {
	for _, use := range b.uses {
		key := ""
		for _, e := range use.members {
			// An EQUIVALENCE may reach any member, and a module's may also be another unit's.
			if e.overlaid || e.module != "" || remark.Catch(func() { key += fmt.Sprint(e.typ(), e.constantBounds(), ";") }) != nil {
				key += fmt.Sprintf("%p", use)
				b.varies = b.varies || len(b.uses) > 1
			}
		}
		if b.layouts[key] == nil {
			b.layouts[key] = &ir.Common{Name: b.name, Members: make([]*ir.Symbol, len(use.members))}
			b.shared[b.layouts[key]] = make([]*storage, len(use.members))
		}
		use.layout = b.layouts[key]
	}
	b.varies = b.varies || len(b.layouts) > 1
}

func (e *entity) constantBounds() (bounds []int64) {
	for _, dim := range e.dims {
		lower, upper := boundsOf(dim.Value)
		bounds = append(bounds, e.scope.integerOr(lower, 1), e.scope.integer(upper))
	}
	return bounds
}

// storageOf returns that of a member.
func (use *commonUse) storageOf(e *entity) *storage {
	if use.layout == nil {
		use.survey()
	}
	if use.varies && e.scope.config.Redeclares {
		unsupported("the COMMON block /%s/, which the files lay out in different ways", use.name)
	}
	at, shared := slices.Index(use.members, e), use.shared[use.layout]
	if shared[at] == nil {
		// Old programs run past the end of an array that is declared with one element.
		bounds := e.constantBounds()
		isStub := len(bounds) > 0 && bounds[len(bounds)-1] == bounds[len(bounds)-2] && !e.scope.config.Redeclares
		shared[at] = e.newStorage(isStub || use.varies || e.module != "" && !e.scope.config.Redeclares || slices.ContainsFunc(use.members, func(m *entity) bool { return m.overlaid }))
		shared[at].variable.Common, use.layout.Members[at] = use.layout, shared[at].symbols[0]
		// Whoever declares the block again needs all of it.
		for _, other := range use.members {
			if other != e {
				other.mentioned()
			}
		}
	}
	return shared[at]
}
