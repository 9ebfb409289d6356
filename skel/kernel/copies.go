package kernel

import (
	"encoding/binary"
	"runtime"
	"unsafe"
)

// Copy is a function literal's text under a name, by which loops can call and inline it.
type Copy struct {
	// Twin has the text again. Two functions may be as far apart as two things that they refer to, but three cannot.
	Func, Twin Value
	Of         Lines
}

// StandIn returns the code that chains have for f: its own, or for a literal that of a copy with the same type and instructions.
// So a literal that has been edited since it was copied is itself called.
func StandIn(f Value) Code {
	own := f.Code()
	return remembered(&registry.standIns, own, func() Code {
		frame := own.Frame()
		for _, p := range registry.packages {
			for _, c := range p.Copies {
				if c.Of.hold(frame, p.dir) && c.Func.of == f.of && sameInstructions(own, c.Func.Code()) && sameInstructions(own, c.Twin.Code()) {
					return c.Func.Code()
				}
			}
		}
		return own
	})
}

// instructions returns those of a function, with the padding after them, on the systems that let a program read its own.
func (c Code) instructions() []byte {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" && runtime.GOOS != "windows" {
		return nil
	}
	const alignment = 16
	n := 0
	for f := runtime.FuncForPC(uintptr(c)); f != nil && f.Entry() == uintptr(c); f = runtime.FuncForPC(uintptr(c) + uintptr(n)) {
		n += alignment
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&c)), n)
}

// sameInstructions reports whether two functions differ in nothing but their distances from what they both refer to.
func sameInstructions(a, b Code) bool {
	x, y := a.instructions(), b.instructions()
	// The longer one has more padding, since all that the other's instructions can reach is within it.
	n := min(len(x), len(y))
	sameTarget := func(at int) bool {
		return runtime.GOARCH == "amd64" && at >= 0 && at+4 <= n && binary.LittleEndian.Uint32(x[at:])+uint32(a) == binary.LittleEndian.Uint32(y[at:])+uint32(b)
	}
	for i := 0; i < n; i++ {
		if x[i] == y[i] {
			continue
		}
		field := i
		for !sameTarget(field) {
			if field--; field <= i-4 {
				return false
			}
		}
		i = field + 3
	}
	return n > 0
}
