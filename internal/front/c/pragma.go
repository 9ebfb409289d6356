package c

import (
	"slices"
	"sort"
	"strings"
)

// mode is the effect of the pragmas before an offset.
type mode struct {
	offset int
	// options, attribute and floating each name a pragma in force that changes how functions are compiled.
	options, attribute, floating string
	// packed and reordered are set while records are not laid out in the usual way.
	packed, reordered bool
}

// pragmas holds what the pragmas of a unit mean for the code that follows them.
type pragmas struct {
	modes []mode
	// attributes holds, by name, those that pragmas give to variables and functions.
	attributes map[string]attributeSet

	savedOptions, savedAttributes, savedFloating []string
	savedPacked                                  []bool
}

// during returns the modes in force anywhere from start to end.
func (p *pragmas) during(start, end int) []mode {
	after := func(offset int) int {
		return sort.Search(len(p.modes), func(i int) bool { return p.modes[i].offset > offset })
	}
	return p.modes[max(after(start)-1, 0):after(end)]
}

func (p *pragmas) current() mode {
	if len(p.modes) == 0 {
		return mode{}
	}
	return p.modes[len(p.modes)-1]
}

func (p *pragmas) give(attribute string, names []string) {
	for _, name := range names {
		put(&p.attributes, name, append(p.attributes[name], attribute))
	}
}

// pop takes the last saved value off a stack. With none saved, the current value stays.
func pop[T any](saved *[]T, current T) T {
	if n := len(*saved); n > 0 {
		current, *saved = (*saved)[n-1], (*saved)[:n-1]
	}
	return current
}

// pragmaWords are the words and numbers of a pragma, without its punctuation.
type pragmaWords []string

// startWith reports whether the words begin with any of the phrases.
func (w pragmaWords) startWith(phrases ...string) bool {
	text := strings.Join(w[:min(len(w), 3)], " ") + " "
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.HasPrefix(text, phrase+" ") })
}

// pragma reads the pragma whose # is at start, and whose words lie from body to end.
func (s *scanner) pragma(start, body, end int) {
	first := len(s.tokens)
	s.add(pragmaStart, start, start+1).hidden = true
	var words pragmaWords
	for at := body; at < end; {
		kind, length := cutToken(s.text[at:end])
		if kind == word || kind == number {
			words = append(words, s.text[at:at+length])
			s.add(kind, at, at+length).hidden = true
		}
		at += length
	}
	active := words.startWith("omp") && s.host.defines("_OPENMP") || words.startWith("acc") && s.host.defines("_OPENACC")
	// No macro tells whether -fopenmp-simd is on.
	simd := words.startWith("omp") && !words.standAlone() && (slices.Contains(words, "simd") || slices.Contains(words, "loop"))
	switch {
	case active || simd && slices.Contains(words, "collapse"):
		s.tokens[first+1].namesAttribute = true
		if words.standAlone() {
			s.add(terminator, end, min(end+1, len(s.text)))
		}
		if words.startWith("omp threadprivate") {
			s.pragmas.give("threadprivate", words[2:])
		}
	case simd || words.startWith("GCC ivdep", "GCC unroll", "GCC novector", "clang loop",
		"unroll", "nounroll", "unroll_and_jam", "nounroll_and_jam"):
		s.tokens = s.tokens[:first+1]
	case strings.TrimSpace(s.text[body:end]) == `GCC optimize("no-tree-loop-distribution")`:
		// It changes no result, and Heddle's own adjoints have it.
		s.tokens = s.tokens[:first]
	default:
		s.tokens = s.tokens[:first]
		s.pragmas.apply(words, start, len(s.open) > 0)
	}
}

// standAlone reports whether an OpenMP or OpenACC directive governs no statement.
func (w pragmaWords) standAlone() bool {
	if w.startWith("acc") {
		return w[1:].startWith("update", "wait", "enter", "exit", "declare", "routine", "init", "shutdown", "set", "cache")
	}
	return w[1:].startWith("barrier", "flush", "taskwait", "taskyield", "cancel", "cancellation", "depobj", "interop",
		"threadprivate", "declare", "begin", "end", "requires", "allocate", "assumes", "error", "nothing", "scan",
		"target update", "target enter", "target exit", "ordered depend", "ordered doacross")
}

// apply records a pragma that is not attached to a statement.
func (p *pragmas) apply(words pragmaWords, offset int, inBlock bool) {
	before := p.current()
	before.offset = offset
	m := before
	switch {
	case words.startWith("GCC optimize", "GCC target"):
		m.options = "#pragma GCC " + words[1]
	case words.startWith("clang optimize off"):
		m.options = "#pragma clang optimize"
	case words.startWith("GCC reset_options", "clang optimize on"):
		m.options = ""
	case words.startWith("GCC push_options"):
		p.savedOptions = append(p.savedOptions, m.options)
	case words.startWith("GCC pop_options"):
		m.options = pop(&p.savedOptions, m.options)
	case words.startWith("clang attribute") && slices.Contains(words, "pop"):
		m.attribute = pop(&p.savedAttributes, m.attribute)
	case words.startWith("clang attribute"):
		if slices.Contains(words, "push") {
			p.savedAttributes = append(p.savedAttributes, m.attribute)
		}
		m.attribute = "#pragma clang attribute"
	case words.startWith("float_control pop"):
		m.floating = pop(&p.savedFloating, m.floating)
	case words.startWith("float_control", "clang fp", "STDC FP_CONTRACT", "STDC FENV_ACCESS", "STDC FENV_ROUND", "STDC CX_LIMITED_RANGE"):
		if slices.Contains(words, "push") {
			p.savedFloating = append(p.savedFloating, m.floating)
		}
		m.floating = "#pragma " + strings.Join(words[:min(len(words), 2)], " ")
	case words.startWith("pack"):
		m.packed = p.pack(words[1:], m.packed)
	case words.startWith("scalar_storage_order", "ms_struct", "options align"):
		m.reordered = !slices.Contains(words, "default") && !slices.Contains(words, "off")
	case words.startWith("weak") && len(words) == 2:
		p.give("weak", words[1:])
	case words.startWith("weak", "redefine_extname"):
		p.give("alias", words[1:])
	}
	if m == before {
		return
	}
	p.modes = append(p.modes, m)
	if inBlock && m.floating != before.floating {
		// It lapses with its block, and freezes the whole function wherever in it that is.
		m.offset, m.floating = offset+1, before.floating
		p.modes = append(p.modes, m)
	}
}

// pack returns whether records are packed after a pack pragma with these arguments.
func (p *pragmas) pack(arguments pragmaWords, packed bool) bool {
	switch {
	case len(arguments) == 0:
		return false
	case arguments[0] == "push":
		p.savedPacked = append(p.savedPacked, packed)
		return packed || len(arguments) > 1
	case arguments[0] == "pop" && len(arguments) == 1:
		return pop(&p.savedPacked, packed)
	}
	return true
}
