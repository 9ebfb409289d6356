package fortran

import (
	"slices"
	"strconv"
	"strings"

	"heddle/internal/front/fortran/modfile"
	"heddle/internal/front/fortran/syntax"
	"heddle/internal/remark"
)

// through returns what one USE gives under a name, or nil.
func (s *scope) through(use *syntax.Use, name string) *entity {
	prefix := ""
	if plain, isType := strings.CutPrefix(name, typePrefix); isType {
		prefix, name = typePrefix, plain
	}
	if i := slices.IndexFunc(use.Renames, func(r syntax.Rename) bool { return r.Local == name }); i >= 0 {
		return s.exported(use, prefix, use.Renames[i].Remote)
	}
	if use.Only || slices.ContainsFunc(s.uses, func(other *syntax.Use) bool {
		return other.Module == use.Module && slices.ContainsFunc(other.Renames, func(r syntax.Rename) bool { return r.Remote == name && r.Local != name })
	}) {
		return nil
	}
	return s.exported(use, prefix, name)
}

func (s *scope) exported(use *syntax.Use, prefix, name string) *entity {
	if module := s.modules[use.Module]; module != nil {
		if module.isPrivate(name) {
			return nil
		}
		return module.local(prefix + name)
	}
	if prefix != "" {
		name = strings.ToUpper(name[:1]) + name[1:]
	}
	if sym := s.storedModule(use).Names[name]; sym != nil {
		return s.load(sym)
	}
	return nil
}

func (s *scope) storedModule(use *syntax.Use) *modfile.Module {
	if s.stored[use.Module] == nil {
		module := intrinsicModule(use.Module)
		if module == nil {
			contents, err := s.config.Module(use.Module)
			if err == nil {
				module, err = modfile.Read(contents)
			}
			if err != nil {
				remark.Bail(s.span(use.Range), "Heddle cannot read the module `%s`: %v", use.Module, err)
			}
		}
		s.stored[use.Module], s.definesAssignment = module, s.definesAssignment || module.Assigns
	}
	return s.stored[use.Module]
}

// load returns the entity of a stored module's symbol, which is the same whichever module passes it on.
func (s *scope) load(sym *modfile.Symbol) *entity {
	key := [2]string{sym.Module, sym.Name}
	if s.loaded[key] != nil {
		return s.loaded[key]
	}
	name, prefix := strings.ToLower(sym.Name), ""
	if name != sym.Name {
		prefix = typePrefix
	}
	if module := s.modules[sym.Module]; module != nil && module.names[prefix+name] != nil {
		return module.names[prefix+name]
	}
	e := &entity{}
	s.loaded[key] = e
	if *e = s.entityOf(sym); prefix != "" {
		t := &derivedType{name: name, module: sym.Module, hasProcedures: sym.HasProcedures, exotic: sym.Attributes.Has(syntax.Exotic)}
		e.derived = t
		for i, component := range sym.Components {
			if part := s.entityOf(component); i == 0 && sym.Extends {
				t.parent = part.definition
			} else if !strings.HasPrefix(part.name, "_") {
				t.components = append(t.components, &part)
			}
		}
	}
	return e
}

func (s *scope) entityOf(sym *modfile.Symbol) entity {
	e := entity{
		name: strings.ToLower(sym.Name), scope: s.newScope(s.file, s.Range, nil), module: sym.Module,
		declared: &sym.Type, attributes: sym.Attributes, dims: sym.Dims, init: sym.Value, overlaid: sym.Overlaid,
	}
	if sym.Derived != nil {
		e.definition = s.load(sym.Derived).derived
	}
	return e
}

// intrinsicModule returns one that has no file, as it is on a 64-bit system, or nil.
func intrinsicModule(name string) *modfile.Module {
	names := map[string]string{
		"iso_fortran_env": `int8=1 int16=2 int32=4 int64=8 real32=4 real64=8 real128=16 error_unit=0 input_unit=5 output_unit=6
			character_storage_size=8 file_storage_size=8 atomic_int_kind=4 atomic_logical_kind=4 iostat_end=-1 iostat_eor=-2
			numeric_storage_size character_kinds integer_kinds logical_kinds real_kinds iostat_inquire_internal_unit compiler_options compiler_version
			stat_failed_image stat_locked stat_locked_other_image stat_stopped_image stat_unlocked`,
		"iso_c_binding": `c_signed_char=1 c_short=2 c_int=4 c_long=8 c_long_long=8 c_size_t=8 c_intmax_t=8 c_intptr_t=8 c_ptrdiff_t=8 c_bool=1 c_char=1
			c_int8_t=1 c_int16_t=2 c_int32_t=4 c_int64_t=8 c_int128_t=16 c_int_least8_t=1 c_int_least16_t=2 c_int_least32_t=4 c_int_least64_t=8
			c_float=4 c_double=8 c_float_complex=4 c_double_complex=8 c_float128=16 c_float128_complex=16
			c_long_double c_long_double_complex c_int_fast8_t c_int_fast16_t c_int_fast32_t c_int_fast64_t c_null_ptr c_null_funptr c_null_char
			c_alert c_backspace c_form_feed c_new_line c_carriage_return c_horizontal_tab c_vertical_tab
			c_loc c_funloc c_f_pointer c_f_procpointer c_associated c_sizeof`,
	}[name]
	if names == "" {
		return nil
	}
	module := &modfile.Module{Names: map[string]*modfile.Symbol{}}
	for definition := range strings.FieldsSeq(names) {
		word, digits, _ := strings.Cut(definition, "=")
		sym := &modfile.Symbol{Module: name, Name: word, Attributes: syntax.External}
		if _, err := strconv.Atoi(digits); err == nil {
			sym.Type.Class, sym.Attributes, sym.Value = syntax.Integer, syntax.Parameter, &syntax.Number{Digits: digits}
		}
		module.Names[word] = sym
	}
	return module
}
