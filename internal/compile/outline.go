package compile

import "heddle/internal/front/fortran/syntax"

// FortranOutline is what a build needs to know of a source.
type FortranOutline = syntax.Outline

// OutlineFortran needs no source that Heddle can parse.
func OutlineFortran(source *FortranSource) FortranOutline { return syntax.OutlineOf(source) }
