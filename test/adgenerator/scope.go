package adgenerator

import (
	"slices"
	"strings"
)

// repeat is the kind that counts the loops and recursions around a statement.
const repeat = "repeat"

// An entry is a piece of C that patterns may use: a variable, an element, a jump or a call.
type entry struct{ kind, text string }

// A scope follows the blocks of the text being written.
type scope struct {
	visible     []entry
	enclosing   [][]entry
	inForHeader bool
}

// declare takes the two parts of what the grammar writes in backquotes.
func (s *scope) declare(kinds, text string) {
	if kind, hides := strings.CutPrefix(kinds, "-"); hides {
		s.visible = slices.DeleteFunc(s.visible, func(e entry) bool { return e.kind == kind && (text == "" || e.text == text) })
		return
	}
	for kind := range strings.SplitSeq(kinds, ",") {
		s.visible = append(s.visible, entry{kind, text})
	}
}

// all lists the entries of a kind, oldest first.
func (s *scope) all(kind string) (texts []string) {
	for _, e := range s.visible {
		if e.kind == kind {
			texts = append(texts, e.text)
		}
	}
	return texts
}

func (s *scope) lacks(kind string) bool { return len(s.all(kind)) == 0 }

func (s *scope) openFor() {
	s.openBrace()
	s.declare(repeat, "")
	s.inForHeader = true
}

// openBrace lets the body of a for loop share the scope of its header.
func (s *scope) openBrace() {
	if !s.inForHeader {
		s.enclosing = append(s.enclosing, slices.Clone(s.visible))
	}
	s.inForHeader = false
}

func (s *scope) closeBrace() {
	last := len(s.enclosing) - 1
	s.visible, s.enclosing = s.enclosing[last], s.enclosing[:last]
}

// ofHelper returns the scope of a function called from here. The caller's loops still multiply its work.
func (s *scope) ofHelper() scope {
	return scope{visible: slices.Repeat([]entry{{kind: repeat}}, len(s.all(repeat)))}
}
