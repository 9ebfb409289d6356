package kernel

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

type chainEnd struct {
	kind Kind
	code Code
}

type line struct {
	path   string
	number int
	code   Code
}

type call struct {
	returnAddress uintptr
	code          Code
}

// index holds what has been registered, and what has been looked up in it.
type index struct {
	sync.RWMutex
	packages  []*Package
	loops     map[chainEnd][]Loop
	sites     map[line]Use
	functions map[Code][]*Function
	standIns  map[Code]Code
	uses      map[call]Use
}

var registry = index{loops: map[chainEnd][]Loop{}, sites: map[line]Use{}}

func (x *index) add(p *Package) {
	x.Lock()
	defer x.Unlock()
	x.packages, x.functions, x.standIns, x.uses = append(x.packages, p), nil, nil, nil
	for i := range p.Functions {
		p.Functions[i].in = p
	}
	for _, loop := range p.Loops {
		end := chainEnd{loop.Chain.Kind, loop.Chain.Code}
		loops := append(slices.Clip(x.loops[end]), loop)
		slices.SortStableFunc(loops, func(a, b Loop) int { return b.Chain.length() - a.Chain.length() })
		x.loops[end] = loops
	}
	for _, site := range p.Sites {
		x.sites[line{filepath.Join(p.dir, site.File), site.Line, site.Code}] = site.Use
	}
}

func (c *Chain) length() (n int) {
	if c == nil {
		return 0
	}
	for _, input := range c.Inputs {
		n += input.length()
	}
	return n + 1
}

// LoopsOf returns the loops whose chains end in a function, the longest first.
func LoopsOf(kind Kind, f Value) []Loop {
	end := chainEnd{kind, StandIn(f)}
	registry.RLock()
	defer registry.RUnlock()
	return registry.loops[end]
}

// remembered returns the entry for key in one of the registry's tables, which find makes if there is none.
func remembered[K comparable, V any](table *map[K]V, key K, find func() V) V {
	registry.RLock()
	value, known := (*table)[key]
	registry.RUnlock()
	if known {
		return value
	}
	registry.Lock()
	defer registry.Unlock()
	if *table == nil {
		*table = map[K]V{}
	}
	value = find()
	(*table)[key] = value
	return value
}

// FunctionsOf returns what the packages have for devices to run in place of the code.
func FunctionsOf(code Code) []*Function {
	return remembered(&registry.functions, code, func() (found []*Function) {
		frame := code.Frame()
		for _, p := range registry.packages {
			for i := range p.Functions {
				if f := &p.Functions[i]; f.Code == code || f.Lines.hold(frame, p.dir) {
					found = append(found, f)
				}
			}
		}
		return found
	})
}

func (l Lines) hold(frame runtime.Frame, dir string) bool {
	_, symbol, _ := strings.Cut(frame.Function[strings.LastIndexByte(frame.Function, '/')+1:], ".")
	return l.First <= frame.Line && frame.Line <= l.Last && filepath.Join(dir, l.File) == filepath.Clean(frame.File) && (l.Symbol == "" || l.Symbol == symbol)
}

// Frame returns the function's name and where it starts, though its first instruction may be from one that it has inlined.
func (c Code) Frame() runtime.Frame {
	// The callers of an inlined frame are given only if another address follows.
	frames := runtime.CallersFrames([]uintptr{uintptr(c) + 1, uintptr(c) + 1})
	for {
		if frame, more := frames.Next(); frame.Func != nil || !more {
			return frame
		}
	}
}

// UseAt returns how often a vector is used that the call before an address has returned. That was given the function f, unless it is nil.
func UseAt(returnAddress uintptr, f Value) Use {
	key := call{returnAddress: returnAddress}
	if !f.IsNil() {
		key.code = StandIn(f)
	}
	return remembered(&registry.uses, key, func() Use {
		frame, _ := runtime.CallersFrames([]uintptr{returnAddress}).Next()
		path := filepath.Clean(frame.File)
		if use, known := registry.sites[line{path, frame.Line, key.code}]; known {
			return use
		}
		return registry.sites[line{path, frame.Line, 0}]
	})
}
