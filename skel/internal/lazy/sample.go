package lazy

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"unsafe"

	"heddle/skel/kernel"
)

// ErrStale says that a kernel does not do what its Go function does.
var ErrStale = errors.New("skel: generated code is out of date")

// errShunned sends a job to the CPU with no more said.
var errShunned = errors.New("the job is for the CPU")

const (
	// A chain is trusted once it has been right about so many elements. Until then, runs 1, 2, 4 and so on are sampled.
	trustedAfter = 256
	mostSampled  = 2048
	stretches    = 8
)

// trust is what samples have shown of one chain.
type trust struct {
	mutex         sync.Mutex
	sampled, runs int
	stale         bool
}

var trusts sync.Map

// compareOnSample runs a new chain over stretches of its real elements, on the devices and on the CPU.
func (j *job) compareOnSample(parts []part) error {
	if j.root.op.Kind == 0 {
		return nil
	} else if file := j.code.Edited(); file != "" {
		return fmt.Errorf("%w: %s has been edited; run go generate", ErrStale, file)
	}
	var key strings.Builder
	for t := range j.root.all() {
		if t.op != nil {
			fmt.Fprintf(&key, "%T %d %d", t.op.Algorithm, t.op.Kind, t.op.Func.Code())
		}
		key.WriteByte(',')
	}
	entry, _ := trusts.LoadOrStore(key.String(), new(trust))
	known, _ := entry.(*trust)
	known.mutex.Lock()
	defer known.mutex.Unlock()
	if known.stale {
		return errors.Join(ErrStale, fmt.Errorf("the kernel for %s has been wrong before", j))
	}
	if known.runs++; known.sampled >= trustedAfter || known.runs&(known.runs-1) != 0 {
		return nil
	}
	checks := []*job{j}
	if input := j.root.inputs[0]; j.root.op.Kind == kernel.Reduce && input.op != nil {
		// A sum can hide a wrong term, and may be far off if its terms round otherwise and cancel.
		if checks = append(checks, j.mapOf(input)); checks[1].isInexact() {
			checks = checks[1:]
		}
	}
	stretches, err := j.stretches(parts, rand.New(rand.NewPCG(uint64(known.runs), 0)))
	for _, p := range stretches {
		telling := true
		for _, check := range checks {
			if err == nil {
				var varies bool
				varies, err = check.compare(p)
				telling = telling && varies
			}
		}
		if err == nil && telling {
			known.sampled += p.len()
		}
	}
	known.stale = errors.Is(err, ErrStale)
	return err
}

// stretches returns the sample, scattered over the parts, whose data it first sends whole.
func (j *job) stretches(parts []part, random *rand.Rand) (sample []part, err error) {
	n := j.root.length
	length := min(max(trustedAfter, n/64), mostSampled) / stretches
	for _, p := range parts {
		for t := range j.root.all() {
			if t.store != nil {
				_, err = t.store.on(p)
			} else if t.whole != nil && t.op.Kind != kernel.Gather {
				_, err = t.whole.on(p)
			}
			if err != nil {
				return nil, err
			}
		}
		gap := max(n/stretches, length)
		for start := p.first; start < p.end; start += gap {
			first := start + random.IntN(max(min(gap, p.end-start)-length, 0)+1)
			sample = append(sample, part{span{first, min(first+length, p.end)}, p.device})
		}
	}
	return sample, nil
}

// compare also reports whether the results vary. Those of a field that is still all zeros say little.
func (j *job) compare(over part) (varies bool, err error) {
	if err := j.root.bring(over.span); err != nil {
		return false, err
	}
	want, err := j.algorithm.onCPU(j, over.span)
	if err != nil {
		// The CPU will find the first element that fails.
		return false, errShunned
	}
	stale := fmt.Errorf("%w: the kernel for %s disagrees with Go on elements %d to %d; run go generate", ErrStale, j, over.first, over.end-1)
	got, err := j.algorithm.onDevices(j, []part{over})
	if errors.Is(err, errPanic) {
		return false, stale
	} else if err != nil {
		return false, err
	}
	defer got.recycle()
	if _, _, err := got.whole(); err != nil {
		return false, err
	}
	if got.length != want.length || !j.agree(got, want) {
		return false, stale
	}
	all, size := bytesAt(want.elem, want.host, want.length), want.elem.size()
	return want.length < 2 || !bytes.Equal(all[size:], all[:len(all)-size]), nil
}

// isInexact reports whether a device may round otherwise than Go.
func (j *job) isInexact() bool {
	for t := range j.root.all() {
		if f := j.functionOf(t); f != nil && f.Inexact {
			return true
		}
	}
	return hostFuses()
}

// agree reports whether two results have the same bits, NaNs and padding aside. If rounding may differ, most must be close.
func (j *job) agree(got, want *Store) bool {
	inexact := j.isInexact()
	wrong := 0
	for i := range want.length {
		a, b, same := at(got.elem, got.host, i), at(want.elem, want.host, i), true
		numbers(want.elem.reflected(), 0, func(kind reflect.Kind, offset, size int) {
			x, y := unsafe.Add(a, offset), unsafe.Add(b, offset)
			switch {
			case bytes.Equal(unsafe.Slice((*byte)(x), size), unsafe.Slice((*byte)(y), size)):
			case kind == reflect.Float32:
				same = same && isClose(float64(*(*float32)(x)), float64(*(*float32)(y)), inexact, 0x1p-14)
			case kind == reflect.Float64:
				same = same && isClose(*(*float64)(x), *(*float64)(y), inexact, 0x1p-30)
			default:
				same = false
			}
		})
		if !same {
			wrong++
		}
	}
	return wrong == 0 || inexact && wrong <= want.length/8
}

func isClose(x, y float64, inexact bool, tolerance float64) bool {
	return math.IsNaN(x) && math.IsNaN(y) || inexact && math.Abs(x-y) <= tolerance*math.Abs(y)
}

var nearOne = 1 + 0x1p-30

// hostFuses reports whether Go's compiler fuses a multiplication and an addition, as on arm64. No kernel does.
func hostFuses() bool { return nearOne*nearOne-float64(nearOne*nearOne) != 0 }
